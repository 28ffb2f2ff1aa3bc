"""The public functions on language models, which take a name in the menu or a user's own transformers model."""

from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from lincore.base import require_one_of
from lincore.methods.language import lens, patching
from lincore.models.language_models import ADDED, TINY, add_language_model, is_empty
from lincore.networks.language.hugging_face import TransformersModel
from lincore.networks.language.protocol import LanguageModel, prompt_tokens
from lincore.networks.language.tiny import TinyModel


@cache
def language_model(name: str) -> LanguageModel:
    """A model of the menu. All visitors share it, since nothing changes it."""
    return TinyModel() if name == TINY else TransformersModel(ADDED[name].model, ADDED[name].tokenizer)


def logit_lens(model: Any, prompt: str, *, tokenizer: Any = None) -> pd.DataFrame:
    """Read the residual stream after each layer as if it were the last, at the prompt's last token.

    Parameters
    ----------
    model : str or transformers model
        "tiny" for the bundled model. Otherwise a GPT-2 or a Llama: as an object, in a pipeline, or by a name or folder
        that `add_language_model` takes.
    prompt : str
        At most 64 tokens.
    tokenizer : transformers tokenizer, optional
        For a model that is an object. By default, the one that was saved with it.

    Returns
    -------
    DataFrame
        One row a layer: the `top` next token, and its `probability`. The last row is the model's own output.

    Examples
    --------
    >>> import lincore
    >>> lincore.logit_lens("tiny", "lincore linc")["top"].iloc[-1]
    'o'
    """
    entered = _entered(model, tokenizer)
    return lens.by_layer(entered, lens.lens(entered, prompt_tokens(entered, prompt)))


def patch_activations(
    model: Any, clean: str, corrupted: str, *, answer: str, rival: str, part: str = "residual", tokenizer: Any = None
) -> patching.Patching:
    """Run `corrupted` with one activation from `clean`, for each activation in turn.

    Parameters
    ----------
    model, tokenizer
        As for `logit_lens`.
    clean, corrupted : str
        Two prompts of the same number of tokens, at most 64.
    answer, rival : str
        One token each, such as " Mary" with its space. The answer's logit minus the rival's is measured.
    part : {"residual", "heads"}
        The residual stream before a layer at one position, or one head's output at all positions.

    Returns
    -------
    Patching
        `.values` is layers × positions or heads: 0 is the corrupted run's logit difference, and 1 the clean run's.
        `.estimates` holds attribution patching's estimates of them, and `.to_frame()` has both.

    Examples
    --------
    >>> import lincore
    >>> result = lincore.patch_activations("tiny", "lincore linc", "linkore linc", answer="o", rival="e")
    >>> [result.clean_tokens[position] for position in result.values.argmax(axis=1)]
    ['c', 'o']
    """
    require_one_of("part", part, patching.PARTS)
    return patching.Pair(_entered(model, tokenizer), clean, corrupted, answer, rival).patch_all(part)


def _entered(model: Any, tokenizer: Any) -> LanguageModel:
    if isinstance(model, str | Path):
        if tokenizer is not None:
            raise ValueError("A model that is given by name brings its own tokenizer. Leave `tokenizer` out.")
        return language_model(str(model) if model in (TINY, *ADDED) else add_language_model(model))
    if hasattr(model, "task") and hasattr(model, "model"):  # a pipeline
        model, tokenizer = model.model, model.tokenizer if tokenizer is None else tokenizer
    if not hasattr(model, "config"):
        raise ValueError(f"Expected {TINY!r}, a model's name or a transformers model, not a {type(model).__name__}.")
    return TransformersModel(model, _saved_tokenizer(model) if tokenizer is None else tokenizer)


def _saved_tokenizer(model: Any) -> Any:
    """The tokenizer that lies on this machine beside the model's weights."""
    from transformers import AutoTokenizer

    missing = "This model's tokenizer is not on this machine. Pass it as `tokenizer`."
    try:
        tokenizer = AutoTokenizer.from_pretrained(model.name_or_path, local_files_only=True, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise ValueError(missing) from error
    if is_empty(tokenizer):
        raise ValueError(missing)
    return tokenizer
