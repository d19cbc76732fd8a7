"""Watches a torch model's layers as it runs.

An error E in a layer's weights, with a row e for each output, moves the model's output by about the sum of
sensitivity × eᵀ·moments·e. That is the Kronecker factoring of the Fisher information (Martens and Grosse), of
which the outputs' factor is kept as its diagonal.
"""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import torch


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

    def add_moments(self, vectors: Any) -> None:
        rows = vectors.detach().reshape(-1, len(self.moments)).float()
        self.moments.addmm_(rows.T, rows)
        self.samples += len(rows)

    def watch(self, given: Any, output: Any) -> None:
        if self.is_embedding:
            if torch.is_tensor(given) and not given.is_floating_point() and given.shape == output.shape[:-1]:
                output.register_hook(lambda gradient: self._add_looked_up(given.reshape(-1).long(), gradient))
        else:
            self.add_moments(given)
            output.register_hook(self._add_gradient)

    def _add_gradient(self, gradient: Any) -> None:
        self.sensitivity += gradient.reshape(-1, len(self.sensitivity)).float().square().sum(0)

    def _add_looked_up(self, indices: Any, gradient: Any) -> None:
        """A row's error goes straight into the output. So the gradients give the moments, and a row counts by use."""
        self.add_moments(gradient)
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


def measure(model: Any, batches: Iterable[Any]) -> dict[str, Layer]:
    """Return each weight's mean moments and sensitivities, under the name of the first module that has it."""
    layers: dict[str, Layer] = {}
    anchor = torch.zeros((), requires_grad=True)
    random = torch.Generator().manual_seed(0)
    answers = 0
    with _watching(model, layers, anchor):
        if not layers:
            raise ValueError("the model has no linear or embedding layer")
        for batch in batches:
            if isinstance(batch, Mapping):
                output = model(**batch)
            else:
                output = model(*batch) if isinstance(batch, (tuple, list)) else model(batch)
            result, gradient = _probe(output, random)
            if result.requires_grad:
                torch.autograd.grad(result, anchor, gradient.to(result.dtype), allow_unused=True)
            answers += result.shape[:-1].numel()
    if not answers:
        raise ValueError("there are no samples")

    for layer in layers.values():
        layer.moments /= max(layer.samples, 1)
        layer.sensitivity /= 2 * answers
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
    tiny = torch.finfo(torch.float32).tiny
    for layer in first, second:
        size = layer.moments.diagonal().mean().clamp(min=tiny)
        layer.moments /= size
        layer.sensitivity *= size
    share = second.sensitivity.sum() / (first.sensitivity.sum() + second.sensitivity.sum()).clamp(min=tiny)
    first.moments.lerp_(second.moments, share)
    first.sensitivity += second.sensitivity
    first.samples += second.samples
