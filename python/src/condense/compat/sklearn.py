"""Estimators for scikit-learn 1.6 and later.

They take the originals' arguments. Those that steer a search or a sample are ignored, as the optimum needs neither.
"""

import numbers
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .._codebook import Codebook
from .._fit import fit

__all__ = ["KBinsDiscretizer", "KMeans"]

Array = NDArray[Any]

_FLOATS = [np.float64, np.float32]


def _weights(sample_weight: Any, samples: int) -> Array | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, numbers.Real):
        sample_weight = np.full(samples, sample_weight)
    weights: Array = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if not weights.any():
        raise ValueError("every sample weight is zero")
    return weights


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Optimal k-means of one feature. The centres ascend, and `codebook_` has the whole fit."""

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: Any = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _column(self, X: Any, reset: bool) -> Array:
        if not reset:
            check_is_fitted(self)
        return self._only_feature(validate_data(self, X, dtype=_FLOATS, reset=reset))

    def _only_feature(self, matrix: Array) -> Array:
        if matrix.shape[1] != 1:
            raise ValueError(f"X has {matrix.shape[1]} features, but exact k-means takes one feature")
        return matrix[:, 0]

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "KMeans":
        x = self._column(X, reset=True)
        book = fit(x, self.n_clusters, weights=_weights(sample_weight, len(x)))
        if len(x) < self.n_clusters:
            raise ValueError(f"n_samples={len(x)} should be >= n_clusters={self.n_clusters}.")
        if len(book) < self.n_clusters:
            message = f"there are only {len(book)} distinct values, so the last centre is repeated"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.codebook_ = book
        centers = np.pad(book.levels, (0, self.n_clusters - len(book)), mode="edge")
        self.cluster_centers_ = centers.astype(x.dtype).reshape(-1, 1)
        self.labels_ = book.encode(x).astype(np.int32)
        self.inertia_ = book.sse
        self.n_iter_ = 1
        self._n_features_out = self.n_clusters
        return self

    def predict(self, X: Any) -> NDArray[np.int32]:
        x = self._column(X, reset=False)
        return self.codebook_.encode(x).astype(np.int32)

    def transform(self, X: Any) -> Array:
        """Return the distance of each sample from each centre."""
        x = self._column(X, reset=False)
        return np.asarray(abs(x[:, np.newaxis] - self.cluster_centers_.T), x.dtype)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the squared error of X about the centres, negated."""
        x = self._column(X, reset=False)
        return -self.codebook_.describe(x, weights=_weights(sample_weight, len(x))).sse


class KBinsDiscretizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Bins each feature by its optimal k-means: the original's strategy "kmeans", made exact."""

    def __init__(
        self,
        n_bins: Any = 5,
        *,
        encode: str = "onehot",
        strategy: str = "kmeans",
        quantile_method: str = "averaged_inverted_cdf",
        dtype: Any = None,
        subsample: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_bins = n_bins
        self.encode = encode
        self.strategy = strategy
        self.quantile_method = quantile_method
        self.dtype = dtype
        self.subsample = subsample
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _bins_asked(self, features: int) -> Array:
        if self.strategy != "kmeans":
            raise ValueError(f"strategy is {self.strategy!r}; use scikit-learn's own for any but 'kmeans'")
        if self.encode not in ("onehot", "onehot-dense", "ordinal"):
            raise ValueError(f"encode is {self.encode!r}, and must be 'onehot', 'onehot-dense' or 'ordinal'")
        if self.dtype not in (None, np.float64, np.float32):
            raise ValueError(f"dtype is {self.dtype!r}, and must be None, np.float64 or np.float32")
        asked = np.full(features, self.n_bins) if np.ndim(self.n_bins) == 0 else np.asarray(self.n_bins)
        if asked.shape != (features,) or asked.dtype.kind not in "iuf" or np.any((asked < 2) | (asked % 1 != 0)):
            raise ValueError("n_bins must be a whole number from 2, or one such for each feature")
        return asked.astype(int)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "KBinsDiscretizer":
        matrix = validate_data(self, X, dtype=_FLOATS)
        weights = _weights(sample_weight, len(matrix))
        self.bin_edges_ = np.empty(matrix.shape[1], object)
        for feature, asked in enumerate(self._bins_asked(matrix.shape[1])):
            x = matrix[:, feature]
            book = fit(x, asked, weights=weights)
            if len(book) < asked:
                message = f"feature {feature} has only {len(book)} distinct values, and gets as many bins"
                warnings.warn(message, stacklevel=2)
            self.bin_edges_[feature] = _edges(book, x if weights is None else x[weights > 0])
        self.n_bins_ = np.array([len(edges) - 1 for edges in self.bin_edges_])
        return self

    def _encoder(self, dtype: Any = np.float64) -> Any:
        categories = [np.arange(bins) for bins in self.n_bins_]
        encoder = OneHotEncoder(categories=categories, sparse_output=self.encode == "onehot", dtype=dtype)
        return encoder.set_output(transform="default").fit(np.zeros((1, len(categories))))

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        matrix = validate_data(self, X, dtype=_FLOATS, reset=False)
        bins = np.empty(matrix.shape, self.dtype or matrix.dtype)
        for feature, edges in enumerate(self.bin_edges_):
            bins[:, feature] = np.searchsorted(edges[1:-1], matrix[:, feature], side="right")
        return bins if self.encode == "ordinal" else self._encoder(bins.dtype).transform(bins)

    def inverse_transform(self, X: Any) -> Array:
        """Return the middle of each bin, as the original does."""
        check_is_fitted(self)
        bins = X if self.encode == "ordinal" else self._encoder().inverse_transform(X)
        values: Array = check_array(bins, copy=True, dtype=_FLOATS)
        if values.shape[1] != len(self.n_bins_):
            raise ValueError(f"X has {values.shape[1]} features, and the fit had {len(self.n_bins_)}")
        for feature, edges in enumerate(self.bin_edges_):
            values[:, feature] = ((edges[:-1] + edges[1:]) / 2)[values[:, feature].astype(np.intp)]
        return values

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return names if self.encode == "ordinal" else self._encoder().get_feature_names_out(names)


def _edges(book: Codebook, x: Array) -> NDArray[np.float64]:
    if len(book) == 1:
        return np.array([-np.inf, np.inf])
    # In scikit-learn a value on an edge is in the bin above, so no edge may be a cluster's greatest value.
    inner = np.maximum(book.thresholds, np.nextafter(book.max[:-1], np.inf))
    return np.concatenate([[x.min()], inner, [x.max()]])
