"""The steps of compare.py that need numpy: sample, fit and score."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Array = Any  # of float64, one-dimensional


def sample(source: str, n: int) -> Array:
    """Return a file's values, or a seeded sample shaped like those of condense bench."""
    if source.endswith(".npy"):
        return np.load(source).astype(np.float64).ravel()
    r, i = np.random.default_rng(1), np.arange(n, dtype=np.float64)
    shapes: dict[str, Callable[[], Array]] = {
        "normal": lambda: r.normal(size=n),
        "lognormal": lambda: r.lognormal(size=n),
        "cauchy": lambda: r.standard_cauchy(n),
        "offset": lambda: r.normal(size=n) + 1e9,
        "even": lambda: r.permutation(i),
        "periodic": lambda: r.permutation(i % 171 + i // 171 / (2 * (n // 171 + 1))),
        "zeros": lambda: np.where(r.random(n) < 0.9, 0, r.normal(size=n)),
        "few": lambda: r.integers(1000, size=n) / 10,
        "sorted": lambda: np.sort(r.normal(size=n)),
        "groups": lambda: r.normal(size=n) + r.integers(2, size=n) * 1e9,
        "outlier": lambda: r.permutation(np.append(r.normal(size=n - 1), -1e9)),
        "octaves": lambda: np.ldexp(1 + r.random(n), r.integers(-40, 40, size=n)),
    }
    if source not in shapes:
        sys.exit(f"compare: {source!r} is neither a .npy file nor one of {', '.join(shapes)}")
    return shapes[source]()


def fit(x: Array, peer: str, k: int) -> dict[str, object]:
    # Only the peer in question is imported, so that no other counts in its memory.
    if peer == "kmeans1d":
        import kmeans1d

        start = time.perf_counter()
        levels = kmeans1d.cluster(x, k).centroids
    else:
        from sklearn.cluster import KMeans

        start = time.perf_counter()
        levels = KMeans(k, random_state=0).fit(x.reshape(-1, 1)).cluster_centers_.ravel().tolist()
    return {"seconds": time.perf_counter() - start, "levels": levels}


def score(x: Array, levels: list[float]) -> float:
    """Return the squared error of giving each value its nearest level."""
    wide = np.sort(np.array(levels, dtype=np.longdouble))
    wide = wide[np.isfinite(wide)]  # a peer may give an empty cluster NaN
    nearest = wide[np.searchsorted((wide[:-1] + wide[1:]) / 2, x)]
    return float(np.sum((x - nearest) ** 2))


def main() -> None:
    step, data, *args = sys.argv[1:]
    if step == "sample":
        x = sample(args[0], int(args[1]))
        np.save(data, x)
        print(len(x))
    elif step == "fit":
        print(json.dumps(fit(np.load(data), args[0], int(args[1]))))
    else:
        print(score(np.load(data), json.loads(Path(args[0]).read_text())["levels"]))


if __name__ == "__main__":
    main()
