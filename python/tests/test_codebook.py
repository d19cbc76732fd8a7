import copy
import json
import pickle

import numpy as np
import pytest

import condense
from condense import Codebook


@pytest.fixture
def book():
    return condense.fit([2, 3, 7, 8, 19], 2)


def test_fields(book):
    assert (len(book), book.sse, book.breaks) == (2, 26, None)
    assert repr(book) == "Codebook(levels=[ 5., 19.], sse=26)"
    assert book.round_breaks().tolist() == [10]
    assert book.explained([2, 3, 7, 8, 19]) == pytest.approx(1 - 26 / 182.8)
    with pytest.raises(ValueError, match="read-only"):
        book.levels[0] = 1


def test_results_outlast_later_calls(book):
    codes = book.encode([1, 30])
    book.encode([30, 1])
    condense.fit([100, 200], 2)
    assert (codes.tolist(), book.levels.tolist()) == ([0, 1], [5, 19])
    assert codes.flags.writeable


@pytest.mark.parametrize(("k", "dtype"), [(1, np.uint8), (256, np.uint8), (257, np.uint16)])
def test_encode_and_decode(k, dtype, rng):
    book = condense.fit(rng.normal(size=1000), k)
    x = rng.normal(size=(700, 600))
    codes = book.encode(x)
    assert codes.dtype == dtype
    np.testing.assert_array_equal(codes, np.searchsorted(book.thresholds, x))
    for float_type in np.float64, np.float32, np.float16:
        decoded = book.decode(codes.T.astype(int), float_type)
        np.testing.assert_array_equal(decoded, book.levels.astype(float_type)[codes.T], strict=True)
    assert book.encode([]).shape == book.decode([]).shape == (0,)


@pytest.mark.parametrize("codes", [[0, 2], [0, -1], [0, 256], np.array([0, 2], np.uint8), np.array([0, 2**63], "u8")])
def test_codes_without_a_level(book, codes):
    with pytest.raises(ValueError, match="index 1: code"):
        book.decode(codes)


def test_bad_arguments(book):
    with pytest.raises(ValueError, match="integers"):
        book.decode([0.5])
    with pytest.raises(ValueError, match="float64"):
        book.decode([0], int)
    with pytest.raises(ValueError, match="seed"):
        book.encode([0], seed=-1)


def test_stochastic_rounding(book):
    x = np.full(10_000, 8.5)
    codes = book.encode(x, seed=0)
    assert book.decode(codes).mean() == pytest.approx(8.5, abs=0.2)
    assert np.array_equal(codes, book.encode(x, seed=0))
    assert not np.array_equal(codes, book.encode(x, seed=2**64 - 1))


def test_describe(book):
    other = book.describe([4, 21, np.nan], weights=[3, 1, 1], skip_non_finite=True)
    assert (other.levels.tolist(), other.max.tolist(), other.sse, other.skipped) == ([5, 19], [4, 21], 7, 1)


def test_pickles(rng):
    book = condense.fit(rng.normal(size=500), 9, objective="median")
    assert {pickle.loads(pickle.dumps(book)), copy.deepcopy(book), copy.copy(book)} == {book}
    assert book != condense.fit(rng.normal(size=500), 9)


def test_a_pickle_of_this_release_stays_readable():
    text = b'{"version":1,"levels":[5,19],"thresholds":[12]}'
    stored = b"c__builtin__\ngetattr\n(ccondense\nCodebook\nVfrom_json\ntR(V" + text + b"\ntR."
    book = pickle.loads(stored)
    assert (book.levels.tolist(), book.counts.tolist()) == ([5, 19], [])
    assert b"condense\nCodebook" in pickle.dumps(book, 0)


def test_the_command_reads_what_is_saved(book, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # after the worker has started
    book.save("böok.json")
    applied = json.loads(command("fit", "--codebook", "böok.json", "--json", stdin="4 21 22"))
    assert (applied["levels"], applied["counts"]) == ([5, 19], [1, 2])
    assert Codebook.load(tmp_path / "böok.json") == book


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_tables_codebook_goes_by_its_breaks(encoding, command, tmp_path):
    text = command("fit", "--column", "v", "-k", 2, "--json", stdin="n,v\na,2\nb,3\nc,7\nd,8\ne,19\n")
    (tmp_path / "book.json").write_text(text, encoding, newline="\r\n")
    book = pickle.loads(pickle.dumps(Codebook.load(tmp_path / "book.json")))
    assert (book.breaks.tolist(), book.thresholds.tolist()) == ([10], [12])
    assert book.encode([10, 11]).tolist() == book.describe([5]).encode([10, 11]).tolist() == [0, 1]
    assert book.describe([10, 11]).counts.tolist() == [1, 1]
    assert json.loads(book.to_json()) == json.loads(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a codebook"),
        ("null", "no levels"),
        ('{"version":2}', "version 2"),
        ('{"version":1,"levels":[2,1],"thresholds":[1.5]}', "threshold 0"),
    ],
)
def test_bad_json(text, message):
    with pytest.raises(ValueError, match=message):
        Codebook.from_json(text)


def test_missing_files(book, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.json"):
        Codebook.load(tmp_path / "absent.json")
    with pytest.raises(FileNotFoundError, match="absent"):
        book.save(tmp_path / "absent" / "book.json")
