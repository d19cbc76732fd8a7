"""Exact one-dimensional k-means: the k levels that represent some numbers with least squared error.

>>> import condense
>>> book = condense.fit([2, 3, 7, 8, 19], 2)
>>> book.levels
array([ 5., 19.])
>>> book.encode([4, 30])
array([0, 1], dtype=uint8)

The work is done by the bundled program, in one process that the first call starts.
"""

from . import transformers as transformers  # not in __all__, where it would hide the real one
from ._calibrate import calibrate
from ._codebook import Codebook
from ._fit import Score, curve, fit, fit_columns, fit_rows
from ._models import Classifier, Model, load
from ._pack import load_packed, pack, unpack
from ._worker import WorkerError

__all__ = [
    "Classifier",
    "Codebook",
    "Model",
    "Score",
    "WorkerError",
    "calibrate",
    "curve",
    "fit",
    "fit_columns",
    "fit_rows",
    "load",
    "load_packed",
    "pack",
    "unpack",
]

# Pickles and tracebacks name these, and must not depend on a private module.
for _class in (Classifier, Codebook, Model, Score, WorkerError):
    _class.__module__ = __name__
