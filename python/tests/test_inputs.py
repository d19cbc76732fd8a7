import array
import decimal
import fractions

import ml_dtypes
import numpy as np
import pandas as pd
import pytest
import torch

import condense

VALUES = [2, 3, 7, 8, 20, 96, 4, 4, 0, 1, 64, 5]


@pytest.fixture
def expected():
    return condense.fit(np.array(VALUES, float), 3)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", np.typecodes["AllInteger"] + np.typecodes["Float"])
def test_every_real_type_and_layout(code, order, expected):
    x = np.array(VALUES, np.dtype(code).newbyteorder(order))
    unaligned = np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1)  # and read-only
    for given in x, x[::-1], np.repeat(x, 3)[::3], x.reshape(3, 4).T, x.reshape(2, 3, 2), unaligned:
        before = given.copy()
        assert condense.fit(given, 3) == expected
        np.testing.assert_array_equal(expected.encode(given), np.searchsorted(expected.thresholds, given.astype(float)))
        np.testing.assert_array_equal(given, before)


@pytest.mark.parametrize(
    "convert",
    [
        list,
        tuple,
        lambda x: array.array("h", x),
        lambda x: [decimal.Decimal(v) for v in x],
        lambda x: [fractions.Fraction(v) for v in x],
        lambda x: np.array(x, object),
        lambda x: np.array(x, ml_dtypes.bfloat16),
        lambda x: np.array(x, ml_dtypes.float8_e4m3fn),
        lambda x: np.ma.array(x),
        lambda x: pd.Series(x, index=x),
        lambda x: pd.Series(x, dtype="Int32"),
        lambda x: pd.Series(x, dtype="Float32"),
        lambda x: pd.Series(x, dtype="category"),
        lambda x: pd.DataFrame({"a": x}),
        torch.tensor,
        lambda x: torch.tensor(x, dtype=torch.float16),
        lambda x: torch.tensor(x, dtype=torch.bfloat16).reshape(3, 4).T,
        lambda x: torch.tensor(x).to(torch.float8_e4m3fn),
        lambda x: torch.nn.Parameter(torch.tensor(x, dtype=torch.bfloat16)),
        lambda x: torch.tensor(x, dtype=torch.float32, requires_grad=True) * 1,
        lambda x: torch.tensor(x).to_sparse(),
    ],
)
def test_containers(convert, expected):
    assert condense.fit(convert(VALUES), 3) == expected
    # As weights they give the mean of their squares over their mean.
    level = condense.fit(convert(VALUES), 1, weights=convert(VALUES)).levels[0]
    assert level == pytest.approx(np.average(VALUES, weights=VALUES), rel=1e-14)


def test_bfloat16_keeps_every_bit():
    x = torch.randn(200_000, generator=torch.Generator().manual_seed(1)).bfloat16()
    book = condense.fit(x, 16)
    np.testing.assert_allclose(book.levels, condense.fit(x.double().numpy(), 16).levels, rtol=1e-12)
    assert torch.equal(book.decode(np.arange(16), torch.bfloat16), torch.tensor(book.levels).bfloat16())


def test_booleans_and_broadcasts():
    assert condense.fit([True, False, True], 2).counts.tolist() == [1, 2]
    assert condense.fit(np.broadcast_to([1.0, 5.0], (4, 2)), 2).counts.tolist() == [4, 4]
    assert condense.fit(3, 2).levels.tolist() == [3]


@pytest.mark.parametrize(
    "x",
    [
        [1, None, 3],
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series([1, pd.NA, 3], dtype=object),
        np.ma.array([1, 2**62 + 1, 3], mask=[0, 1, 0]),
        np.ma.masked_equal([1.0, -9999, 3], -9999),
    ],
)
def test_missing_values(x):
    with pytest.raises(ValueError, match="index 1: value is NaN"):
        condense.fit(x, 2)
    book = condense.fit(x, 2, skip_non_finite=True)
    assert (book.levels.tolist(), book.skipped) == ([1, 3], 1)


@pytest.mark.parametrize(
    "x",
    [
        [0, 2**53 + 1],
        [0.5, 2**53 + 1],
        [0, 2**80 + 1],
        np.array([0, -(2**53) - 1]),
        np.array([0, 2**63 - 1]),
        np.array([0, 2**64 - 1], np.uint64),
        pd.Series([None, 2**53 + 1], dtype="Int64"),
        torch.tensor([0, 2**53 + 1]),
    ],
)
def test_no_integer_is_rounded(x):
    with pytest.raises(ValueError, match="index 1: float64 would round"):
        condense.fit(x, 2)


def test_large_numbers_that_float64_holds():
    for x in np.array([-(2**63), 2**62]), [0.5, 2**80], np.array([0, 2**63], np.uint64):
        assert condense.fit(x, 2).levels.tolist() == list(x)


@pytest.mark.skipif(np.finfo(np.longdouble).eps == np.finfo(float).eps, reason="long double is float64 here")
def test_no_long_double_is_rounded():
    with pytest.raises(ValueError, match="index 1: float64 would round"):
        condense.fit(np.array([3, 1], np.longdouble) / 3, 2)


@pytest.mark.parametrize(
    "x",
    [
        "123",
        ["1", "2"],
        [1, "2", None],
        [1j],
        [[1], [2, 3]],
        [10**400],
        {1, 2},
        None,
        np.array(["2020-01-01"], "M8[D]"),
        np.array([1], "m8[s]"),
        np.zeros(2, "f8,f8"),
        pd.Series(["1", "2"]),
        torch.tensor([1j]),
        torch.zeros(2, device="meta"),
    ],
)
def test_what_is_no_real_number(x):
    with pytest.raises(ValueError):  # noqa: PT011, as some messages are numpy's
        condense.fit(x, 1)
