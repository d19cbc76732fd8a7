import functools

import numpy as np
import pytest

import condense
from condense.compat.coremltools import lut_function

ct = pytest.importorskip("coremltools", reason="coremltools does not install on Windows")


def palettized(weight, precision, **config):
    """Return a one-layer model's weight after coremltools has palettized and restored it."""
    builder, optimize = ct.converters.mil.Builder, ct.optimize.coreml

    @builder.program([builder.TensorSpec((1, weight.shape[1]))], opset_version=ct.target.iOS18)
    def program(x):
        return builder.linear(x=x, weight=weight)

    model = ct.convert(
        program, minimum_deployment_target=ct.target.iOS18, compute_precision=precision, skip_model_load=True
    )
    model = optimize.palettize_weights(model, optimize.OptimizationConfig(optimize.OpPalettizerConfig(**config)))
    weights = optimize.get_weights_metadata(optimize.decompress_weights(model))
    return next(iter(weights.values())).val


@pytest.mark.parametrize(("dtype", "precision"), [("f4", ct.precision.FLOAT32), ("f2", ct.precision.FLOAT16)])
def test_palettizing_a_model(dtype, precision, rng):
    weight = rng.standard_t(4, (64, 80)).astype(dtype).astype("f4")
    ours = palettized(weight, precision, mode="custom", lut_function=lut_function)
    book = condense.fit(weight, 16)
    np.testing.assert_array_equal(ours, book.decode(book.encode(weight), dtype), strict=True)


def test_groups_of_channels(rng):
    weight = rng.normal(size=(64, 80)).astype("f4")
    weight[:16] = 1  # this group's table is padded
    function = functools.partial(lut_function, nbits=2, zero=True)
    grouping = {"granularity": "per_grouped_channel", "group_size": 16}
    ours = palettized(weight, ct.precision.FLOAT32, mode="custom", lut_function=function, **grouping)
    for book, group, restored in zip(
        condense.fit_rows(weight, 4, group=16, zero=True), np.split(weight, 4), np.split(ours, 4), strict=True
    ):
        np.testing.assert_array_equal(restored, book.decode(book.encode(group), "f4"))
    with pytest.raises(ValueError, match="nbits"):
        lut_function(weight, 5)
