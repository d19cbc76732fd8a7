"""The steps of compare.py that need numpy: sample, fit and score."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Array = Any  # of float64, or of labels


def sample(source: str, rows: int, n: int) -> Array:
    """Return a matrix: a file's values in equal rows, or a seeded sample for each row."""
    if not source.endswith(".npy"):
        return np.stack([draw(source, n, seed) for seed in range(1, rows + 1)])
    x = np.load(source).astype(np.float64).ravel()
    if len(x) % rows:
        sys.exit(f"compare: the {len(x):,} values of {source} do not make {rows:,} equal rows")
    return x.reshape(rows, -1)


def draw(source: str, n: int, seed: int) -> Array:
    """Return a sample shaped like those of condense bench."""
    r, i = np.random.default_rng(seed), np.arange(n, dtype=np.float64)
    shapes: dict[str, Callable[[], Array]] = {
        "normal": lambda: r.normal(size=n),
        "lognormal": lambda: r.lognormal(size=n),
        "cauchy": lambda: r.standard_cauchy(n),
        "student": lambda: r.standard_t(4, n),
        "uniform": lambda: r.random(n),
        "offset": lambda: r.normal(size=n) + 1e9,
        "even": lambda: r.permutation(i),
        "periodic": lambda: r.permutation(i % 171 + i // 171 / (2 * (n // 171 + 1))),
        "zeros": lambda: np.where(r.random(n) < 0.9, 0, r.normal(size=n)),
        "few": lambda: r.integers(1000, size=n) / 10,
        "sorted": lambda: np.sort(r.normal(size=n)),
        "reversed": lambda: np.sort(r.normal(size=n))[::-1],
        "groups": lambda: r.normal(size=n) + r.integers(2, size=n) * 1e9,
        "outlier": lambda: r.permutation(np.append(r.normal(size=n - 1), -1e9)),
        "octaves": lambda: np.ldexp(1 + r.random(n), r.integers(-40, 40, size=n)),
    }
    if source not in shapes:
        sys.exit(f"compare: {source!r} is neither a .npy file nor one of {', '.join(shapes)}")
    return shapes[source]()


def load_peer(peer: str, k: int) -> Callable[[Array], Array]:
    """Return a peer's fit. Only that peer is imported, so that no other counts in its memory."""
    if peer == "kmeans1d":
        import kmeans1d

        return lambda x: kmeans1d.cluster(x, k).centroids
    if peer == "fast1dkmeans":
        import fast1dkmeans

        # Its other methods go through a penalty, and can crash or return more than k clusters.
        return lambda x: fast1dkmeans.cluster(x, k, method="dynamic-programming-kn")  # labels, not levels
    if peer == "flash1dkmeans":
        from flash1dkmeans import kmeans_1d

        # This is its quickest way to the levels. By default it takes two argsorts, to label the values.
        return lambda x: kmeans_1d(np.sort(x), k, is_sorted=True, return_cluster_borders=True, random_state=0)[0]
    if peer == "numpy.sort":
        return lambda x: np.sort(x)[:0].copy()  # no levels, and no sorted row is kept
    from sklearn.cluster import KMeans

    return lambda x: KMeans(k, random_state=0).fit(x.reshape(-1, 1)).cluster_centers_.ravel()


def fit(matrix: Array, peer: str, k: int) -> dict[str, object]:
    """Time a fit of each row, after a small one that compiles and loads whatever the peer needs."""
    fit_row = load_peer(peer, k)
    fit_row(np.sqrt(np.arange(2.0 * k)))
    start = time.perf_counter()
    answers = [fit_row(x) for x in matrix]
    seconds = time.perf_counter() - start
    if peer == "fast1dkmeans":
        answers = [means(x, labels) for x, labels in zip(matrix, answers, strict=True)]
    most = max(len(levels) for levels in answers)
    if most > k:  # its SSE would beat the optimum
        sys.exit(f"returned {most} levels")
    return {"seconds": seconds, "levels": [[float(level) for level in levels] for levels in answers]}


def means(x: Array, labels: Array) -> Array:
    return [x[labels == label].mean(dtype=np.longdouble) for label in np.flatnonzero(np.bincount(labels))]


def score(x: Array, levels: list[float]) -> float:
    """Return the squared error of giving each value its nearest level."""
    wide = np.sort(np.array(levels, dtype=np.longdouble))
    wide = wide[np.isfinite(wide)]  # a peer may give an empty cluster NaN
    nearest = wide[np.searchsorted((wide[:-1] + wide[1:]) / 2, x)]
    return float(np.sum((x - nearest) ** 2))


def main() -> None:
    step, data, *args = sys.argv[1:]
    if step == "sample":
        matrix = sample(args[0], int(args[1]), int(args[2]))
        np.save(data, matrix)
        print(matrix.shape[1])
    elif step == "fit":
        print(json.dumps(fit(np.load(data), args[0], int(args[1]))))
    else:
        matrix, levels = np.load(data), json.loads(Path(args[0]).read_text())["levels"]
        if not isinstance(levels[0], list):  # condense fit prints a single codebook
            levels = [levels]
        print(np.mean([score(x, row_levels) for x, row_levels in zip(matrix, levels, strict=True)]))


if __name__ == "__main__":
    main()
