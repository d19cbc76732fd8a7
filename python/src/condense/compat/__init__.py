"""Drop-ins for other libraries. Each is a module of its own, and imports only what it needs.

from condense.compat import kmeans1d, jenkspy, ckwrap
from condense.compat.sklearn import KMeans, KBinsDiscretizer
from condense.compat.mapclassify import FisherJenks
from condense.compat.coremltools import lut_function
"""
