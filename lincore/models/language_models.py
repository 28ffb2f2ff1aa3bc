"""The transformers models that whoever starts lincore has added. Settings only choose among them, and load nothing.

Only weights in safetensors files are read, since a pickle can run code, and a model's own code is never run.
"""

import json
import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lincore.networks.language.families import require_known_family

TINY = "tiny"  # the bundled model's name, which no other may take
MOST_WEIGHTS = 2_000_000_000  # 8 GB in float32
MODEL_MENUS = ("lm", "model", "rival")  # the settings that can name an added model
INSTALL = 'pip install ".[language]"'
_WEIGHTS = "model.safetensors"
_INDEX = "model.safetensors.index.json"
_TOKENIZER = ["tokenizer*", "vocab.*", "merges.txt", "special_tokens_map.json", "added_tokens.json", "*.model"]


@dataclass(frozen=True, eq=False)
class Added:
    name: str  # in menus and links
    title: str
    source: str  # the name on Hugging Face, or the folder
    is_classifier: bool
    model: Any
    tokenizer: Any

    @property
    def is_folder(self) -> bool:
        return Path(self.source).is_absolute()


ADDED: dict[str, Added] = {}


def classifiers() -> dict[str, Added]:
    return {name: added for name, added in ADDED.items() if added.is_classifier}


def generators() -> dict[str, Added]:
    """The models that predict the next token."""
    return {name: added for name, added in ADDED.items() if not added.is_classifier}


def add_language_model(name_or_folder: str | Path) -> str:
    """Add a transformers model to the menus, as `lincore --language-model` does.

    Parameters
    ----------
    name_or_folder : str or Path
        A folder that `save_pretrained` wrote, or a name on Hugging Face, which is downloaded once. The model is a
        GPT-2, a Llama or a text classifier, with its weights in safetensors files.

    Returns
    -------
    str
        Its name in the settings: `lm` takes a GPT-2's or a Llama's, and `model` a classifier's.

    Examples
    --------
    >>> import lincore
    >>> name = lincore.add_language_model("openai-community/gpt2")  # doctest: +SKIP
    >>> lens = lincore.draw_panel("logit-lens", lm=name)  # doctest: +SKIP
    """
    folder = Path(name_or_folder).expanduser()
    source = str(folder.resolve() if name_or_folder and folder.is_dir() else name_or_folder)
    if known := [name for name, added in ADDED.items() if added.source == source]:
        return known[0]
    if not (find_spec("transformers") and find_spec("torch")):
        raise ValueError(f"A language model needs transformers and PyTorch. In lincore's folder, run: {INSTALL}")
    try:
        added = _load(source)
    except Exception as error:  # each of the libraries has errors of its own for a damaged file
        cause = " ".join(str(error).split())[:400] or type(error).__name__
        raise ValueError(f"The language model {name_or_folder} cannot be used. {cause}") from error
    ADDED[added.name] = added
    return added.name


def _load(source: str) -> Added:
    folder = Path(source) if Path(source).is_dir() else _settings_from_hub(source)
    config, is_classifier = _checked_config(folder)

    import huggingface_hub
    import torch
    import transformers

    maker = transformers.AutoModelForSequenceClassification if is_classifier else transformers.AutoModelForCausalLM
    safely: dict[str, Any] = {"trust_remote_code": False, "attn_implementation": "eager"}
    with torch.device("meta"):  # which counts the weights before any is fetched
        count = maker.from_config(config, **safely).num_parameters()
    if count > MOST_WEIGHTS:
        raise ValueError(f"It has {count:,} weights, and the limit is {MOST_WEIGHTS:,}.")
    if not Path(source).is_dir() and not _has_weights(folder):
        # The tokenizer comes first, so that whole weights mean a whole download.
        for patterns in (_TOKENIZER, [_WEIGHTS, _INDEX, "model-*.safetensors"]):
            huggingface_hub.snapshot_download(source, revision=folder.name, allow_patterns=patterns)
    if not _has_weights(folder):
        raise ValueError(f"It has no {_WEIGHTS}. Other formats are pickles, which can run code, so they are not read.")

    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
    if is_empty(tokenizer):
        raise ValueError("It has no tokenizer. Save that in the same folder, with `tokenizer.save_pretrained`.")
    only_these_files = {"use_safetensors": True, "local_files_only": True, "output_loading_info": True}
    model, report = maker.from_pretrained(folder, dtype=torch.float32, **safely, **only_these_files)
    if report["missing_keys"]:  # transformers has filled them with random numbers
        raise ValueError(f"Its file lacks some weights, such as {min(report['missing_keys'])}.")
    title = Path(source).name
    return Added(_free_name(title), title, source, is_classifier, model.eval(), tokenizer)


def is_empty(tokenizer: Any) -> bool:
    """transformers makes an empty tokenizer where the files are missing."""
    return len(tokenizer) <= len(tokenizer.all_special_ids)


def _checked_config(folder: Path) -> tuple[Any, bool]:
    """The model's configuration, and whether it is a classifier's."""
    if not (folder / "config.json").is_file():
        raise ValueError("It has no config.json. Give the folder that `save_pretrained` wrote.")
    stated = json.loads((folder / "config.json").read_bytes())
    if "auto_map" in stated:
        raise ValueError("It comes with code of its own, which lincore never runs.")
    if "quantization_config" in stated or "transformers_weights" in stated or (folder / "adapter_config.json").exists():
        raise ValueError(f"Its weights are quantised, renamed or an adapter's. Save them whole, as {_WEIGHTS}.")
    architecture = (stated.get("architectures") or [str(stated.get("model_type"))])[0]
    is_classifier = architecture.endswith("ForSequenceClassification")
    if not is_classifier:
        require_known_family(architecture, ", and text classifiers")

    from transformers import AutoConfig

    return AutoConfig.from_pretrained(folder, trust_remote_code=False, local_files_only=True), is_classifier


def _has_weights(folder: Path) -> bool:
    if (folder / _WEIGHTS).is_file() or not (folder / _INDEX).is_file():
        return (folder / _WEIGHTS).is_file()
    parts = set(json.loads((folder / _INDEX).read_bytes())["weight_map"].values())
    return all(part.endswith(".safetensors") and (folder / part).is_file() for part in parts)


def _settings_from_hub(name: str) -> Path:
    """The model's folder in Hugging Face's cache, with at least its config.json. A cached model needs no network."""
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name) or Path(name).exists():
        raise ValueError("It is neither a folder nor a name on Hugging Face, such as openai-community/gpt2.")

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, "config.json")
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, "config.json")).parent
    except OSError as error:
        cause = str(error).strip().partition("\n")[0]
        raise ValueError(f"There is no such folder, and Hugging Face did not give it: {cause}") from error


def _free_name(title: str) -> str:
    name = first_choice = re.sub(r"[^\w.]+", "-", title.lower())
    count = 1
    while name == TINY or name in ADDED:
        count += 1
        name = f"{first_choice}-{count}"
    return name
