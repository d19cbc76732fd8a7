import geopandas
import mapclassify
import matplotlib.pyplot as plt
import numpy as np
import pytest
import shapely

from condense.compat.mapclassify import FisherJenks

pytestmark = pytest.mark.filterwarnings("ignore:Numba")
plt.switch_backend("agg")


@pytest.fixture
def frame(rng):
    return geopandas.GeoDataFrame(
        {"rate": rng.lognormal(size=60)}, geometry=[shapely.box(i, 0, i + 1, 1) for i in range(60)]
    )


def test_the_classes_are_the_originals(frame):
    theirs, ours = mapclassify.FisherJenks(frame.rate), FisherJenks(frame.rate)
    assert repr(ours) == repr(theirs)
    for name in "bins", "yb", "counts", "k", "tss", "adcm", "gadf":
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name), strict=True)
    assert ours.update([50, 60], k=3).counts.tolist() == theirs.update([50, 60], k=3).counts.tolist()
    assert FisherJenks.make(k=2)([1, 9, 2]).tolist() == [0, 1, 0]
    with pytest.raises(ValueError, match="unique"):
        FisherJenks([1, 1, 2], 3)


def picture(axes):
    axes.figure.canvas.draw()
    pixels = np.array(axes.figure.canvas.buffer_rgba())
    plt.close(axes.figure)
    return pixels


def test_geopandas_draws_the_same_map(frame):
    classes = FisherJenks(frame.rate, 4)
    ours = picture(frame.plot("rate", legend=True, **classes.scheme))
    assert np.array_equal(ours, picture(frame.plot("rate", legend=True, scheme="FisherJenks", k=4)))
    assert not np.array_equal(ours, picture(frame.plot("rate", legend=True, scheme="Quantiles", k=4)))
    theirs = mapclassify.UserDefined(frame.rate, mapclassify.FisherJenks(frame.rate, 4).bins)
    assert np.array_equal(picture(classes.plot(frame)[1]), picture(theirs.plot(frame)[1]))
