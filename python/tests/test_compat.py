"""The drop-ins for kmeans1d, jenkspy and ckwrap, each beside its original."""

import inspect

import ckwrap
import jenkspy
import kmeans1d
import numpy as np
import pandas as pd
import pytest

from condense.compat import ckwrap as our_ckwrap
from condense.compat import jenkspy as our_jenkspy
from condense.compat import kmeans1d as our_kmeans1d


@pytest.fixture(params=range(8))
def x(request):
    rng = np.random.default_rng(request.param)
    size = int(rng.integers(20, 300))
    return rng.normal(size=size) + 6 * rng.integers(4, size=size) ** 1.5


def arguments(function):
    return [(p.name, p.default) for p in inspect.signature(function).parameters.values()]


def test_arguments():
    for theirs, ours in (kmeans1d, our_kmeans1d), (jenkspy, our_jenkspy), (ckwrap, our_ckwrap):
        for name in set(ours.__all__) - {"CkwrapResult"}:
            assert arguments(getattr(ours, name)) == arguments(getattr(theirs, name))
    for name, method in inspect.getmembers(jenkspy.JenksNaturalBreaks, inspect.isfunction):
        if not name.startswith("_"):
            assert arguments(getattr(our_jenkspy.JenksNaturalBreaks, name)) == arguments(method)


@pytest.mark.parametrize("k", [1, 2, 7, 100_000])
def test_kmeans1d(x, k):
    expected, actual = kmeans1d.cluster(x, k), our_kmeans1d.cluster(list(x), k)
    assert actual.clusters == expected.clusters
    assert actual.centroids == pytest.approx(expected.centroids, rel=1e-12)
    assert [type(v) for v in (*actual, actual[0][0], actual[1][0])] == [list, list, int, float]


def test_kmeans1d_with_few_values():
    assert our_kmeans1d.cluster([2, 1, 2], 3) == ([1, 0, 1], [1, 2])
    for x, k in ([], 2), ([1], 0), ([[1]], 1), ([np.nan], 1):
        with pytest.raises(ValueError, match="value|levels|dimension"):
            our_kmeans1d.cluster(x, k)


@pytest.mark.parametrize("convert", [list, pd.Series, np.float32, lambda x: (1e6 * x).astype(int).tolist()])
@pytest.mark.parametrize("k", [1, 2, 5.0])
def test_jenkspy(x, k, convert):
    values = convert(x)
    expected, actual = jenkspy.JenksNaturalBreaks(k), our_jenkspy.JenksNaturalBreaks(k)
    expected.fit(values)
    actual.fit(values)
    assert repr(actual) == repr(expected)
    assert repr(actual.breaks_) == repr(expected.breaks_) == repr(our_jenkspy.jenks_breaks(values, k))
    assert actual.inner_breaks_ == expected.inner_breaks_
    for ours, theirs in zip([actual.labels_, *actual.groups_], [expected.labels_, *expected.groups_], strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
    for new in 3.0, [-1e9, np.nan, 1e9], expected.breaks_, range(3):
        np.testing.assert_array_equal(actual.predict(new), expected.predict(new), strict=True)
    assert actual.get_label_(9) == expected.get_label_(9)
    assert actual.goodness_of_variance_fit(values) == pytest.approx(expected.goodness_of_variance_fit(values), abs=1e-5)


def test_jenkspy_keeps_large_integers():
    values = [2**60 + 1, 3, 2**62 + 1, 1]
    assert our_jenkspy.jenks_breaks(values, 3) == [1, 3, 2**60 + 1, 2**62 + 1]


@pytest.mark.parametrize(
    ("values", "k"),
    [
        ("123", 2),
        (5, 1),
        ([1, 2], "2"),
        ([1, 2], 1.5),
        ([1, 2], 0),
        ([1, 1, 2], 3),
        ([1, np.inf], 1),
        (["a"], 1),
        ([], 1),
    ],
)
def test_jenkspy_refuses_the_same(values, k):
    with pytest.raises((TypeError, ValueError)) as theirs:
        jenkspy.jenks_breaks(values, k)
    with pytest.raises(theirs.type):
        our_jenkspy.jenks_breaks(values, k)


def assert_same_result(actual, expected):
    assert actual.k == expected.k
    np.testing.assert_array_equal(actual.labels, expected.labels, strict=True)
    for name in "centers", "sizes", "withinss", "totss", "betweenss", "BIC":
        theirs = np.asarray(getattr(expected, name))
        np.testing.assert_allclose(getattr(actual, name), theirs, rtol=1e-8, atol=1e-9, strict=True, err_msg=name)


@pytest.mark.parametrize("k", [(1, 9), (2, 3), 1, 15])
@pytest.mark.parametrize("total_weight", [None, 1, 1000])
def test_ckmeans(x, k, total_weight, rng):
    weights = total_weight and total_weight * rng.dirichlet(np.ones(len(x)))
    assert_same_result(our_ckwrap.ckmeans(x, k, weights), ckwrap.ckmeans(x, k, weights))


def test_ckmeans_with_repeats():
    x = np.array([1, 1, 1, 5, 9.5, 9.5, 20, 22.5])
    for weights in None, np.arange(1.0, 9):
        assert_same_result(our_ckwrap.ckmeans(x, (1, 5), weights), ckwrap.ckmeans(x, (1, 5), weights))


def test_ckmedians(x):
    # Ties are common under absolute error, so only well-parted clusters must be the same.
    assert_same_result(our_ckwrap.ckmedians(x, (1, 2)), ckwrap.ckmedians(x, (1, 2)))
    assert our_ckwrap.ckmedians(x, 9).withinss.sum() == pytest.approx(ckwrap.ckmedians(x, 9).withinss.sum())


@pytest.mark.parametrize(
    "bad", [{"k": 0}, {"k": 4}, {"k": (1, 9)}, {"k": 2, "method": "fast"}, {"x": [[1, 2]], "k": 1}]
)
def test_ckwrap_refuses_the_same(bad):
    for module in ckwrap, our_ckwrap:
        with pytest.raises(ValueError, match="k|ethod|dimension"):
            module.ckmeans(**{"x": [1, 2, 2, 3]} | bad)
