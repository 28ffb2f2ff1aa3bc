"""A PyTorch module as a network: outputs, gradients and layers come from its own forward pass and from autograd."""

import re
import sys
import threading
import zlib
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from lincore.base import Array, NotApplicable, as_array, refusing, torch
from lincore.networks.layout import Layout
from lincore.networks.network import softmax
from lincore.networks.protocols import Stage
from lincore.networks.torch_calls import steps_behind
from lincore.networks.torch_export import batch_limits, require_evaluation_mode, unfused
from lincore.networks.torch_layers import BLOCK, Seen, watching
from lincore.networks.torch_outputs import Ending, choose, last_endings, parts_of
from lincore.runtime.progress import track

LOGITS = "logits"
_NUMBERS_AT_ONCE = 4_000_000  # in the widest layer
_NUMBERS_KEPT = 64_000_000  # in all layers together, which a backward pass needs
_turn = threading.RLock()  # a module's mode and hooks are shared by every thread that draws it


def is_module(model: Any) -> bool:
    return "torch" in sys.modules and isinstance(model, torch.nn.Module | torch.export.ExportedProgram)


def require_visible_layers(network: Any) -> None:
    """Call it where a layer seems to be missing, since that may be the true reason."""
    parts = network.module.modules() if isinstance(network, TorchNetwork) else ()
    if any(isinstance(part, torch.jit.ScriptModule) for part in parts):
        raise NotApplicable("TorchScript hides your module's layers. Pass it as it was before scripting or tracing.")


def fingerprint(model: Any) -> int:
    """A checksum of a module's layers and weights. PyTorch's own version counters miss an update through `.data`."""
    if not is_module(model):
        return 0
    found = zlib.crc32(repr(model).encode()) if isinstance(model, torch.nn.Module) else 0
    for tensor in chain(model.parameters(), model.buffers()):
        found = zlib.crc32(np.ascontiguousarray(as_array(tensor.detach().to_dense())).data, found)
    return found


@dataclass(frozen=True, eq=False)
class TorchNetwork:
    module: Any
    layout: Layout
    probe: Array  # two rows that the module takes
    takes_codes: bool = False  # whole numbers, as `nn.Embedding` does
    allows_autograd: bool = True  # one that calls NumPy does not
    key: Hashable = None  # of the part of a tuple or dict that is explained
    column: int | None = None  # of that part, if only one is explained
    ending: Ending = Ending()  # noqa: RUF009
    is_classifier: bool = False  # a classifier's one column stands for the second class

    @classmethod
    def of(
        cls,
        module: Any,
        layout: Layout,
        rows: Array,
        *,
        binary: bool | None = None,
        class_count: int | None = None,
        model_output: Any = None,
    ) -> "TorchNetwork":
        """A trial on `rows` shows what the module takes and gives.

        `binary` says whether one column is a class or an amount. If it is None, only a sigmoid makes it a class.
        `class_count` is that of the labels, or 0 for amounts. It may settle which of several outputs is meant.
        """
        if isinstance(module, torch.export.ExportedProgram):
            module = module.module()
        module = getattr(module, "_orig_mod", module)  # `torch.compile` would compile again for each of our hooks
        require_evaluation_mode(module)
        network = cls(module, layout, rows[[0, -1]])
        try:
            return network._tried(binary, class_count, model_output)
        except NotApplicable as reason:
            wants_integers = re.search(r"\b(long|int64)", str(reason.__cause__), re.IGNORECASE)
            network = replace(network, takes_codes=True) if wants_integers else replace(network, allows_autograd=False)
        return network._tried(binary, class_count, model_output)

    def _tried(self, binary: bool | None, class_count: int | None, model_output: Any) -> "TorchNetwork":
        with self.evaluating(), torch.set_grad_enabled(self.allows_autograd):
            trial = replace(self, module=unfused(self.module))
            batch = self.batch(self.probe[: self._limits[1]])
            with last_endings(None) as calls:
                result = trial._call(batch)
            key, column = choose(result, batch, model_output, class_count)
            output = parts_of(result)[key].reshape(len(batch), -1)
        if not output.isfinite().all():
            raise ValueError("Your model's outputs contain NaN or infinity. Fill any blanks in X first.")
        ending = Ending.of(output, calls, max(self.precision, torch.finfo(output.dtype).eps))

        has_one_column = output.shape[1] == 1 or column is not None
        if ending.kind == "sigmoid" and not has_one_column:
            raise ValueError(
                f"Your module ends in {output.shape[1]} sigmoids, one for each label. Choose one label's column, as in "
                f"model_output={0 if key is None else (key, 0)!r}, and pass only that label as y."
            )
        if ending.kind == "softmax" and column is not None:
            raise ValueError("Your module ends in a softmax, so its columns are classes. Leave out model_output.")
        is_classifier = not has_one_column or (ending.kind == "sigmoid" if binary is None else binary)
        ending = ending if is_classifier else Ending()  # a regressor's value is what it returns
        return replace(self, key=key, column=column, ending=ending, is_classifier=is_classifier)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should know of how the module is read."""
        dtype = str(self._weight.dtype).removeprefix("torch.")
        found = (
            self.key not in (None, LOGITS) and f"Of your module's outputs, {self.key!r} is explained.",
            self.ending.is_worked_back and "Your module's logits are worked back from its probabilities.",
            self.precision > 1e-4 and f"Your module computes in {dtype}, whose rounding can hide a bend.",
        )
        return tuple(note for note in found if note)

    @property
    def inputs(self) -> int:
        return int(np.prod(self.layout.shape))

    @property
    def _weight(self) -> Any:
        """Any of the module's own tensors of floats, which tells its precision and its device."""
        own = chain(self.module.parameters(), self.module.buffers())
        return next((tensor for tensor in own if tensor.is_floating_point()), torch.zeros(()))

    @property
    def precision(self) -> float:
        return float(torch.finfo(self._weight.dtype).eps)

    @cached_property
    def _limits(self) -> tuple[int, int | None]:
        return batch_limits(self.module)

    @property
    def takes_pairs(self) -> bool:
        fewest, most = self._limits
        return fewest <= 2 and most != 1

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Turn off dropout and use batch normalisation's stored statistics. Each part then gets its mode back."""
        with _turn:
            modes = [(part, part.training) for part in self.module.modules()]
            with suppress(NotImplementedError):  # an exported module has no modes
                self.module.eval()
            try:
                yield
            finally:
                for part, mode in modes:
                    part.training = mode

    def batch(self, rows: Array) -> Any:
        """A tensor of these samples, for autograd to follow. The last repeats, if the module takes no fewer."""
        samples = self.layout.to_model(rows)
        samples = samples[np.arange(max(len(rows), self._limits[0])).clip(max=len(rows) - 1)]
        weight = self._weight
        if not self.takes_codes:
            return torch.tensor(samples, dtype=weight.dtype, device=weight.device).requires_grad_()
        if not np.allclose(samples, samples.round(), rtol=0, atol=1e-6):
            raise NotApplicable("Your module takes whole numbers as codes, and nothing lies between two codes.")
        return torch.tensor(samples.round(), dtype=torch.long, device=weight.device)

    def _call(self, batch: Any) -> Any:
        with refusing():
            return self.module(batch.clone())  # a module may change its input in place

    def forward(self, batch: Any) -> Any:
        """The logits, or a regressor's values, for a tensor of samples."""
        from_last = self.ending.from_last
        with last_endings(from_last) if from_last else nullcontext() as calls:
            result = self._call(batch)
        found = (calls[0][1] if calls else parts_of(result)[self.key]).reshape(len(batch), -1)
        if self.column is not None:
            found = found[:, [self.column]]
        if self.ending.is_worked_back:
            found = self.ending.work_back(found)
        if self.is_classifier and found.shape[1] == 1:
            return torch.cat([torch.zeros_like(found), found], dim=1)  # a sigmoid is a softmax of (0, logit)
        return found

    def _parts(self, rows: Array, size: int) -> Iterator[Array]:
        """Positions of at most `size` rows at a time."""
        size = int(np.clip(size, 1, self._limits[1]))
        for start in track(range(0, len(rows), size)):
            yield np.arange(start, min(start + size, len(rows)))

    def logits(self, rows: Array) -> Array:
        found = []
        for part in self._parts(rows, _NUMBERS_AT_ONCE // max(self._sizes)):
            with self.evaluating(), torch.no_grad():
                found.append(as_array(self.forward(self.batch(rows[part])))[: len(part)].astype(float))
        return np.concatenate(found)

    def outputs(self, rows: Array) -> Array:
        return softmax(self.logits(rows)) if self.is_classifier else self.logits(rows)

    def pull_back(self, rows: Array, at_logits: Array) -> Array:
        if self.takes_codes:
            raise NotApplicable("Your module takes whole numbers as codes, and a code has no gradient.")
        found = []
        for part in self._parts(rows, _NUMBERS_KEPT // sum(self._sizes)):
            with self.evaluating(), torch.enable_grad():
                batch = self.batch(rows[part])
                gradient = gradient_at(batch, self.forward(batch), at_logits[part])
            found.append(self.layout.gradient_from_model(gradient)[: len(part)])
        return np.concatenate(found).reshape(rows.shape)

    def _run(self, rows: Array, names: Collection[str] | None, block: Any = None) -> tuple[Any, dict[str, Seen]]:
        """The logits, and the outputs of the named stages or of them all."""
        found = {}

        def keep(seen: Seen) -> None:
            if names is None or seen.name in names:
                found[seen.name] = seen

        batch = self.batch(rows)
        with self.evaluating(), watching(self.module, len(batch), keep, block):
            return self.forward(batch), found

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        """The submodules, and functions such as `F.relu`, that lead to the logits, in their order. Last come those."""
        with torch.set_grad_enabled(self.allows_autograd):
            logits, found = self._run(self.probe[: self._limits[1]], None)
        steps = steps_behind(logits)
        leading = [seen for seen in found.values() if not steps or _leads_to(steps, seen)]
        stages = [Stage(seen.name, seen.arranged(seen.output).shape[1:], seen.bends, seen.pools) for seen in leading]
        if leading and torch.equal(leading[-1].output.flatten(), logits.flatten()):
            return tuple(stages)
        return (*stages, Stage("output" if LOGITS in found else LOGITS, (logits.shape[1],), bends=False))

    @cached_property
    def _sizes(self) -> list[int]:
        return [self.inputs, *(stage.size for stage in self.stages)]

    def _with_logits(self, logits: Any, found: dict[str, Seen]) -> dict[str, Seen]:
        name = self.stages[-1].name
        return found | {name: Seen(name, logits)}

    def activations(self, rows: Array, names: Collection[str] | None = None) -> Iterator[Array]:
        """The output of each stage in turn, or only of the named ones."""
        wanted = [stage.name for stage in self.stages if names is None or stage.name in names]
        parts = []
        for part in self._parts(rows, _NUMBERS_AT_ONCE // max(self._sizes)):
            with torch.no_grad():
                parts.append((len(part), self._with_logits(*self._run(rows[part], wanted))))
        for name in wanted:
            pieces = [(count, found.pop(name)) for count, found in parts]
            yield np.concatenate([seen.arranged(seen.output)[:count] for count, seen in pieces]).reshape(len(rows), -1)

    def at_layer(self, rows: Array, name: Any, at_logits: Array) -> tuple[Array, Array]:
        """`name` may also be a submodule or its name, such as a whole block. Of its several runs, the last counts."""
        names = [stage.name for stage in self.stages]
        block = None if name in names else dict(self.module.named_modules()).get(name, name)
        if block in self.module.modules():
            wanted = BLOCK
        else:
            wanted, block = Stage.named(self.stages, name).name, None
        with torch.enable_grad():
            logits, found = self._run(rows, [wanted], block)
            seen = self._with_logits(logits, found).get(wanted)
            if seen is None:
                raise ValueError(f"The layer {name!r} is never run, or gives no tensor.")
            gradient = gradient_at(seen.output, logits, at_logits)
        return seen.arranged(seen.output)[: len(rows)], seen.arranged(gradient)[: len(rows)]


def _leads_to(steps: set[Any], seen: Seen) -> bool:
    """A recurrent layer counts in any case, since often only its last state is used."""
    return seen.is_recurrent or seen.output.grad_fn is None or seen.output.grad_fn in steps


def gradient_at(source: Any, logits: Any, at_logits: Array) -> Array:
    """`autograd.grad`, unlike `backward`, leaves the parameters' own gradients alone."""
    at_logits = np.pad(at_logits, ((0, len(logits) - len(at_logits)), (0, 0)))  # repeated samples count for nothing
    largest = np.abs(at_logits).max(axis=1, keepdims=True)
    largest[largest == 0] = 1  # a sure model's gradient would underflow in single precision, so it goes back at size 1
    weights = torch.tensor(at_logits / largest, dtype=logits.dtype, device=logits.device)
    with refusing("Autograd cannot pass through your model"):
        (gradient,) = torch.autograd.grad(logits, source, weights)
    return as_array(gradient) * largest.reshape(-1, *[1] * (gradient.ndim - 1))
