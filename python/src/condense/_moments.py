"""Watches a torch model's layers as it runs.

An error E in a layer's weights, with a row e for each output, moves the model's output by about the sum of
sensitivity × eᵀ·moments·e. That is the Kronecker factoring of the Fisher information (Martens and Grosse), of
which the outputs' factor is kept as its diagonal. It takes tokens as independent, which is three times off for
attention. So the last batches also measure each layer's loss under noise, whole, and that sets its scale.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch

_TINY = torch.finfo(torch.float32).tiny
# Tokens further apart than this are taken as independent.
_LONGEST_RUN = 1024


class Layer:
    """The sums of one module that multiplies by its weight, or looks rows up in it."""

    def __init__(self, module: Any, transposed: bool) -> None:
        self.weight = module.weight
        self.transposed = transposed
        self.is_embedding = isinstance(module, torch.nn.Embedding)
        outputs, inputs = reversed(self.weight.shape) if transposed else self.weight.shape
        self.moments = torch.zeros(inputs, inputs, device=self.weight.device)
        self.sensitivity = torch.zeros(outputs, device=self.weight.device)
        self.samples = 0
        self.whitening: Any = None
        self.measured = 0.0

    def start_measuring(self) -> None:
        """Fix the noise. Packing steers its errors away from strong inputs, so their covariance is H⁻¹, damped."""
        damped = self.moments / max(self.samples, 1)
        diagonal = damped.diagonal()
        diagonal += 0.002 * diagonal + 0.3 * diagonal.median().clamp(min=1e-3 * diagonal.mean())
        factor, failed = torch.linalg.cholesky_ex(damped)
        self.whitening = None if failed else factor

    def _measure(self, inputs: Any, gradients: Any) -> None:
        """Add the mean square of the weights' whole gradient, along that noise."""
        if self.whitening is None:
            return
        for x, g in zip(inputs.split(_LONGEST_RUN), gradients.split(_LONGEST_RUN), strict=True):
            white = torch.linalg.solve_triangular(self.whitening, x.T, upper=False)
            overlaps = g[:, None] == g if self.is_embedding else g @ g.T
            self.measured += ((white.T @ white) * overlaps).sum().item() / len(white)

    def finish(self, answers: int, measured_answers: int) -> None:
        self.whitening = None
        self.moments /= max(self.samples, 1)
        self.sensitivity /= 2 * answers
        if self.measured > 0:
            self.sensitivity *= self.measured / (2 * measured_answers) / self.sensitivity.sum()

    def watch(self, given: Any, output: Any) -> None:
        if not self.is_embedding:
            inputs = given.detach().reshape(-1, len(self.moments)).to(torch.float32, copy=True)
            output.register_hook(lambda gradient: self._add_multiplied(inputs, gradient))
        elif torch.is_tensor(given) and not given.is_floating_point() and given.shape == output.shape[:-1]:
            output.register_hook(lambda gradient: self._add_looked_up(given.reshape(-1).long(), gradient))

    def _add_moments(self, rows: Any) -> None:
        self.moments.addmm_(rows.T, rows)
        self.samples += len(rows)

    def _add_multiplied(self, inputs: Any, gradient: Any) -> None:
        """An input counts by how much the output depends on it: the first token's can be most of a layer's loss.

        Half the weight is spread evenly, since one random gradient is a noisy measure.
        """
        gradients = gradient.reshape(-1, len(self.sensitivity)).float()
        self._measure(inputs, gradients)
        squares = gradients.square()
        self.sensitivity += squares.sum(0)
        sizes = squares.sum(1, keepdim=True)
        weights = 0.5 + 0.5 * sizes / sizes.mean().clamp(min=_TINY)
        self._add_moments(inputs * weights.sqrt())

    def _add_looked_up(self, indices: Any, gradient: Any) -> None:
        """A row's error goes straight into the output. So the gradients give the moments, and a row counts by use."""
        gradients = gradient.reshape(-1, len(self.moments)).float()
        self._measure(gradients, indices)
        self._add_moments(gradients)
        self.sensitivity.index_add_(0, indices, torch.ones(len(indices), device=indices.device))


def _layer_of(module: Any) -> Layer | None:
    if isinstance(module, (torch.nn.Linear, torch.nn.Embedding)):
        transposed = False
    elif any(base.__name__ == "Conv1D" for base in type(module).__mro__):  # GPT-2's, whose rows are its inputs
        transposed = True
    else:
        return None
    return Layer(module, transposed) if module.weight.dim() == 2 and module.weight.is_floating_point() else None


@contextlib.contextmanager
def _watching(model: Any, layers: dict[str, Layer], anchor: Any) -> Iterator[None]:
    """Hook every layer, and leave the model as it was afterwards."""

    def hook_for(layer: Layer) -> Any:
        def hook(module: Any, args: Any, kwargs: Any, output: Any) -> Any:
            # Gradients flow back to the anchor, past weights that need none.
            output = output + anchor.to(output.device, output.dtype)
            layer.watch([*args, *kwargs.values()][0], output)
            return output

        return hook

    with contextlib.ExitStack() as undo:
        for module in model.modules():
            undo.callback(setattr, module, "training", module.training)
        for parameter in model.parameters():
            undo.callback(parameter.requires_grad_, parameter.requires_grad)
        model.eval().requires_grad_(False)
        for name, module in model.named_modules():
            layer = _layer_of(module)
            if layer is not None:
                layers[f"{name}.weight".removeprefix(".")] = layer
                undo.enter_context(module.register_forward_hook(hook_for(layer), with_kwargs=True))
        undo.enter_context(torch.inference_mode(False))
        undo.enter_context(torch.enable_grad())
        yield


def _probe(output: Any, random: Any) -> tuple[Any, Any]:
    """Return the model's result, and a random gradient whose second moments are the curvature of its loss.

    That loss is the KL divergence for logits, and otherwise the squared error.
    """
    logits = output.get("logits") if isinstance(output, Mapping) else None
    if logits is not None and logits.shape[-1] > 1:
        gradient = logits.detach().float().softmax(-1).reshape(-1, logits.shape[-1])
        cumulative = gradient.nan_to_num().cumsum(-1)
        draws = torch.rand(len(gradient), 1, generator=random).to(gradient.device) * cumulative[:, -1:]
        drawn = torch.searchsorted(cumulative, draws).squeeze(1)
        gradient[torch.arange(len(drawn)), drawn] -= 1
        return logits, gradient.reshape(logits.shape)
    while not torch.is_tensor(output):
        if not isinstance(output, (Mapping, tuple, list)) or not output:
            raise ValueError(f"the model returns {type(output).__name__}, and not a tensor")
        output = next(iter(output.values() if isinstance(output, Mapping) else output))
    return output, (2.0 * torch.randint(2, output.shape, generator=random) - 1).to(output.device)


def measure(model: Any, batches: Sequence[Any], progress: Callable[[int, int], None] | None) -> dict[str, Layer]:
    """Return each weight's mean moments and sensitivities, under the name of the first module that has it."""
    layers: dict[str, Layer] = {}
    anchor = torch.zeros((), requires_grad=True)
    random = torch.Generator().manual_seed(0)
    # Every fourth batch is kept for last. With fewer, the first serves again.
    building = [batch for i, batch in enumerate(batches) if i % 4 != 3]
    measuring = list(batches[3::4] or batches[:1])
    answers: list[int] = []
    with _watching(model, layers, anchor):
        if not layers:
            raise ValueError("the model has no linear or embedding layer")
        for done, batch in enumerate(building + measuring):
            if progress:
                progress(done, len(building) + len(measuring))
            if done == len(building):
                for watched in layers.values():
                    watched.start_measuring()
            if isinstance(batch, Mapping):
                output = model(**batch)
            else:
                output = model(*batch) if isinstance(batch, (tuple, list)) else model(batch)
            result, gradient = _probe(output, random)
            if result.requires_grad:
                torch.autograd.grad(result, anchor, gradient.to(result.dtype), allow_unused=True)
            answers.append(result.shape[:-1].numel())
    if not any(answers):
        raise ValueError("there are no samples")

    for layer in layers.values():
        layer.finish(sum(answers), sum(answers[len(building) :]))
    first_users: dict[int, str] = {}
    for name, layer in list(layers.items()):
        first = layers[first_users.setdefault(id(layer.weight), name)]
        if first is not layer:
            _merge(first, layers.pop(name))
    return layers


def _merge(first: Layer, second: Layer) -> None:
    """Add another use of one weight, as of an embedding that is also the output layer. Each counts by its loss."""
    if first.transposed != second.transposed:
        return
    for layer in first, second:
        size = layer.moments.diagonal().mean().clamp(min=_TINY)
        layer.moments /= size
        layer.sensitivity *= size
    share = second.sensitivity.sum() / (first.sensitivity.sum() + second.sensitivity.sum()).clamp(min=_TINY)
    first.moments.lerp_(second.moments, share)
    first.sensitivity += second.sensitivity
    first.samples += second.samples
