import inspect

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
import sklearn.preprocessing
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator, parametrize_with_checks

from condense.compat.sklearn import KBinsDiscretizer, KMeans


class OnFirstFeature(KMeans):
    """Most checks happen to give several features. This lets them test everything else."""

    def _only_feature(self, matrix):
        return matrix[:, 0]


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([OnFirstFeature(), KBinsDiscretizer(), KBinsDiscretizer(encode="ordinal")])
def test_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore")
def test_the_clusterer_fails_checks_only_for_their_features():
    for result in check_estimator(KMeans(), on_fail=None):
        error = result["exception"]
        while error is not None and (error.__cause__ or error.__context__):
            error = error.__cause__ or error.__context__
        assert result["status"] != "failed" or "takes one feature" in str(error), result["check_name"]


def test_arguments():
    for ours, theirs in (KMeans, sklearn.cluster.KMeans), (KBinsDiscretizer, sklearn.preprocessing.KBinsDiscretizer):
        assert list(inspect.signature(ours).parameters) == list(inspect.signature(theirs).parameters)


@pytest.fixture
def parted(rng):
    """Groups so far apart that scikit-learn finds the optimum too."""
    return rng.normal(size=(200, 2)) + 30 * rng.integers(3, size=(200, 2))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_kmeans(parted, dtype, rng):
    X, weights = parted[:, :1].astype(dtype), rng.random(200)
    theirs = sklearn.cluster.KMeans(3, init=[[0], [30], [60]]).fit(X, sample_weight=weights)
    ours = KMeans(3).fit(X, sample_weight=weights)
    for result in (
        lambda model: model.cluster_centers_,
        lambda model: model.labels_,
        lambda model: model.inertia_,
        lambda model: model.predict(X + 9),
        lambda model: model.transform(X[:5] + 9),
        lambda model: model.score(X + 9, sample_weight=weights),
    ):
        np.testing.assert_allclose(result(ours), result(theirs), rtol=1e-4, atol=1e-4, strict=True)
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


def test_kmeans_beats_lloyd(rng):
    X = rng.lognormal(size=(2000, 1))
    assert KMeans(16).fit(X).inertia_ < 0.999 * sklearn.cluster.KMeans(16, random_state=0).fit(X).inertia_


def test_few_distinct_values():
    X = [[1], [1], [5]]
    with pytest.warns(ConvergenceWarning, match="only 2 distinct"):
        assert KMeans(3).fit(X).cluster_centers_.tolist() == [[1], [5], [5]]
    with pytest.raises(ValueError, match="n_samples=3"):
        KMeans(4).fit(X)
    with pytest.warns(UserWarning, match="distinct"):
        bins = KBinsDiscretizer(3, encode="ordinal").fit([[1, 7], [np.nextafter(1, 2), 7]])
    assert bins.transform([[1, 7], [np.nextafter(1, 2), 9]]).tolist() == [[0, 0], [1, 0]]


@pytest.mark.parametrize("encode", ["onehot", "onehot-dense", "ordinal"])
def test_discretizer(parted, encode):
    X = pd.DataFrame(parted, columns=["a", "b"])
    theirs = sklearn.preprocessing.KBinsDiscretizer([3, 3], encode=encode, strategy="kmeans").fit(X)
    ours = KBinsDiscretizer([3, 3], encode=encode).fit(X)
    np.testing.assert_allclose(np.stack(ours.bin_edges_), np.stack(theirs.bin_edges_), strict=True)
    np.testing.assert_array_equal(ours.n_bins_, theirs.n_bins_, strict=True)
    expected, actual = theirs.transform(X + 9), ours.transform(X + 9)
    assert (type(actual), actual.dtype, abs(actual - expected).sum()) == (type(expected), expected.dtype, 0)
    np.testing.assert_allclose(ours.inverse_transform(actual), theirs.inverse_transform(expected))
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


@pytest.mark.parametrize(
    "bad", [{"n_bins": 1}, {"n_bins": [2]}, {"n_bins": 2.5}, {"strategy": "uniform"}, {"encode": "x"}]
)
def test_bad_arguments(bad, parted):
    with pytest.raises(ValueError, match=next(iter(bad))):
        KBinsDiscretizer(**bad).fit(parted)
