import doctest
import itertools
import json

import numpy as np
import pytest

import condense

KEYS = ["levels", "thresholds", "counts", "min", "max", "sse", "cost", "skipped", "objective"]


def fields(book):
    return {key: np.asarray(getattr(book, key)).tolist() for key in KEYS}


def test_the_packages_example():
    assert doctest.testmod(condense) == (0, 4)


@pytest.mark.parametrize(
    ("arguments", "flags"),
    [
        ({}, []),
        ({"k": 300}, ["-k", 300]),
        ({"k": np.int8(5), "zero": True}, ["-k", 5, "--zero"]),
        ({"k": 7, "symmetric": True}, ["-k", 7, "--symmetric"]),
        ({"k": 4, "objective": "median"}, ["-k", 4, "--centre", "median"]),
        ({"k": 4, "objective": "stochastic"}, ["-k", 4, "--stochastic"]),
        ({"k": 9, "method": "bisection"}, ["-k", 9, "--method", "bisection"]),
        ({"k": 3, "method": "quadratic", "threads": 1}, ["-k", 3, "--method", "quadratic"]),
        ({"k": (1, 9)}, ["-k", "1..9"]),
        ({"k": range(1, 3)}, ["-k", "1..2"]),
        ({"k": [5, 9]}, ["-k", "5..9"]),
        ({"max_error": 20}, ["--max-error", 20]),
        ({"explain": 0.999}, ["--explain", 0.999]),
        ({"explain": 0.1, "k": (4, 9)}, ["--explain", 0.1, "-k", "4..9"]),
    ],
)
def test_options_give_the_commands_bits(arguments, flags, rng, fitted_by_command):
    x = rng.normal(size=3000) + 7 * rng.integers(3, size=3000)
    expected = fitted_by_command(x, *flags)
    assert fields(condense.fit(x, **arguments)) == {key: expected[key] for key in KEYS}


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2"])
@pytest.mark.parametrize("weights_dtype", ["f8", "f4", "f2", "i4"])
def test_large_weighted_fits_give_the_commands_bits(dtype, weights_dtype, rng, fitted_by_command, tmp_path):
    x = rng.standard_t(4, 300_000).astype(dtype)
    x[5] = np.nan
    weights = (9 * rng.random(len(x))).astype(weights_dtype)
    np.save(tmp_path / "w.npy", weights)
    expected = fitted_by_command(x, "--weights", tmp_path / "w.npy", "--skip-non-finite")
    book = condense.fit(x, weights=weights, skip_non_finite=True)
    assert fields(book) == {key: expected[key] for key in KEYS}
    assert book.skipped == 1


def test_the_error_is_the_least_of_all_partitions(rng):
    for _ in range(30):
        x = rng.normal(size=9)
        partitions = (np.split(np.sort(x), cuts) for cuts in itertools.combinations(range(1, 9), 2))
        least = min(sum(part.var() * len(part) for part in parts) for parts in partitions)
        assert condense.fit(x, 3).sse == pytest.approx(least, rel=1e-9)


def test_curve(rng, fitted_by_command):
    x = rng.normal(size=500)
    assert [score._asdict() for score in condense.curve(x, (2, 6))] == fitted_by_command(x, "-k", "2..6")["curve"]


@pytest.mark.parametrize("group", [1, 3, 50])
def test_rows_and_columns_are_single_fits(group, rng):
    x = rng.normal(size=(7, 40)).astype("f4")
    x[2] = 1  # its codebook is shorter than the others
    weights = rng.random(x.shape)
    rows = [np.s_[at : at + group] for at in range(0, 7, group)]
    columns = [np.s_[:, at : at + group] for at in range(0, 40, group)]
    for function, parts in (condense.fit_rows, rows), (condense.fit_columns, columns):
        expected = [condense.fit(x[part], 5, weights=weights[part], zero=True) for part in parts]
        assert function(np.asfortranarray(x), 5, group=group, weights=weights, zero=True) == expected


def test_rows_whose_codebooks_outgrow_the_input(rng):
    x = rng.normal(size=(2000, 4, 16)).astype("f2")
    books = condense.fit_rows(x, 64)
    assert [book.levels.tolist() for book in books] == [np.unique(row).tolist() for row in x]


@pytest.mark.parametrize(
    ("x", "arguments", "message"),
    [
        ([], {}, "no value"),
        ([1, 2, np.nan], {}, "index 2"),
        (np.asfortranarray([[1, np.inf], [3, 4]]), {}, "index 1"),
        ([1, 2], {"k": 0}, "levels"),
        ([1, 2], {"k": 65537}, "65536"),
        ([1, 2], {"k": 10**30}, "k"),
        ([1, 2], {"k": 2.5}, "whole number"),
        ([1, 2], {"k": (0, 3)}, "levels"),
        ([1, 2], {"k": (3, 2)}, "levels"),
        ([1, 2], {"k": (1, 2, 3)}, "least and greatest"),
        ([1, 2], {"k": range(1, 9, 2)}, "steps of 1"),
        ([1, 2], {"k": range(0)}, "steps of 1"),
        ([1, 2], {"weights": [1, -1]}, "index 1.*weight"),
        ([1, 2], {"weights": [1]}, "shape"),
        ([1, 2], {"objective": "mode"}, "mode"),
        ([1, 2], {"method": "lloyd"}, "lloyd"),
        ([1, 2], {"k": 2, "zero": True, "symmetric": True}, "odd"),
        ([1, 2], {"max_error": 1, "explain": 0.5}, "only one"),
        ([1, 2], {"max_error": float("nan")}, "NaN"),
        ([1, 2], {"explain": 95}, "from 0 to 1"),
        ([1, 2, 9], {"k": 2, "max_error": 0}, "levels"),
        (np.arange(1e5), {"k": 50_000, "memory_limit": 1000}, "memory"),
    ],
)
def test_bad_input(x, arguments, message):
    with pytest.raises(ValueError, match=message):
        condense.fit(x, **arguments)
    assert condense.fit([1, 3], 1).levels.tolist() == [2]


def test_bad_rows():
    with pytest.raises(ValueError, match="matrix"):
        condense.fit_rows([1, 2, 3], 2)
    with pytest.raises(ValueError, match="no value"):
        condense.fit_rows(np.zeros((3, 0)), 2)
    with pytest.raises(ValueError, match="index 3"):
        condense.fit_rows([[1, 2], [3, np.nan]], 2)
    with pytest.raises(TypeError, match="zeros"):
        condense.fit_rows([[1, 2]], 2, zeros=True)


def test_extremes():
    assert len(condense.fit([1, 2, 9], max_error=float("inf"))) == 1
    book = condense.fit([-1e308, 1e308], 1)
    assert book.sse == np.inf
    assert json.loads(book.to_json())["sse"] == "Infinity"
    assert condense.Codebook.from_json(book.to_json()) == book
