import json
import re

import numpy as np
import pytest
import safetensors.numpy
import safetensors.torch
import torch

import condense


@pytest.fixture
def model(rng):
    return {
        "mask": rng.random(7) < 0.5,
        "half": rng.normal(size=(64, 48)).astype("f2"),
        "weight": rng.normal(size=(96, 64)).astype("f4"),
        "bias": rng.normal(size=5),
        "step": np.array(3),
        "none": np.zeros((0, 4), "f4"),
    }


def assert_same(actual, expected):
    assert actual.keys() == expected.keys()
    for name in expected:
        np.testing.assert_array_equal(actual[name], expected[name], strict=True)


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, []),
        ({"bits": 3, "block": 64, "zero": True}, ["--bits", 3, "--block", 64, "--zero"]),
        ({"budget": 3.5, "threads": 1}, ["--budget", 3.5]),
        ({"one_table": True, "keep": "ha*"}, ["--one-table", "--keep", "ha*"]),
        ({"row_tables": np.int64(8), "keep": ["half"]}, ["--row-tables", 8, "--keep", "half"]),
    ],
)
def test_paths_and_dicts_give_the_commands_result(options, flags, model, command, tmp_path):
    original, theirs, ours, restored = (tmp_path / f"{name}.safetensors" for name in "abcd")
    safetensors.numpy.save_file(model, original)
    report = json.loads(command("pack", original, "-o", theirs, "--json", *flags))
    command("unpack", theirs, "-o", restored)
    expected = safetensors.numpy.load_file(restored)

    assert condense.pack(original, ours, **options) == report
    assert ours.read_bytes() == theirs.read_bytes()
    model["weight"] = np.asfortranarray(model["weight"]).astype(">f4")
    condense.pack(model, str(ours), **options)
    assert_same(condense.load_packed(ours), expected)
    condense.unpack(ours, tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as unpacked:
        assert_same(dict(unpacked), expected)


def test_importance_and_metadata(model, tmp_path):
    path = tmp_path / "packed.safetensors"
    importance = {"weight": np.where(np.arange(64) < 4, 1e4, 1)}
    np.savez(tmp_path / "importance.npz", **importance)
    errors = []
    for given in None, importance, tmp_path / "importance.npz":
        condense.pack(model, path, importance=given, metadata={"format": "pt"})
        errors.append(np.sum((condense.load_packed(path)["weight"] - model["weight"])[:, :4] ** 2))
    assert errors[1] == errors[2] < 0.7 * errors[0]
    condense.unpack(path, tmp_path / "out.safetensors")
    with safetensors.safe_open(tmp_path / "out.safetensors", "numpy") as file:
        assert file.metadata() == {"format": "pt"}


def test_a_torch_model(tmp_path):
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Linear(1024, 900), torch.nn.BatchNorm1d(900)).bfloat16()
    state = layers.state_dict() | {"fp8": torch.randn(3, 3).to(torch.float8_e4m3fn)}
    path = tmp_path / "packed.safetensors"
    assert condense.pack(state, path)["error"] < 0.005
    condense.unpack(path, tmp_path / "out.safetensors")
    loaded = condense.load_packed(path, "torch")
    for name, tensor in safetensors.torch.load_file(tmp_path / "out.safetensors").items():
        assert loaded[name].dtype == state[name].dtype
        assert torch.equal(loaded[name].float(), tensor.float())
    assert torch.equal(loaded.pop("fp8").float(), state["fp8"].float())
    layers.load_state_dict(loaded)
    with pytest.raises(ValueError, match="numpy lacks"):
        condense.load_packed(path)

    condense.pack(layers.state_dict(), path)
    widened = condense.load_packed(path)["0.weight"]
    np.testing.assert_array_equal(widened, condense.load_packed(path, "torch")["0.weight"].float().numpy(), strict=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bits": 9}, "^bits must be from 1 to 8"),
        ({"bits": 0}, "^bits"),
        ({"row_tables": -1}, "^row_tables must"),
        ({"keep": "typo"}, "matches no tensor"),
        ({"importance": {"weight": np.ones(3)}}, "shape"),
    ],
)
def test_a_failure_leaves_the_old_output(options, message, model, tmp_path):
    path = tmp_path / "packed.safetensors"
    path.write_text("old")
    with pytest.raises(ValueError, match=message):
        condense.pack(model, path, **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_bad_models(model, tmp_path):
    path = tmp_path / "model.safetensors"
    for bad in {"a": ["text"]}, {1: [1.0]}, {"__metadata__": [1.0]}, {"a": {"nested": [1.0]}}:
        with pytest.raises(ValueError, match="tensor"):
            condense.pack(bad, path)
    with pytest.raises(FileNotFoundError, match="model.safetensors"):
        condense.load_packed(path)
    safetensors.numpy.save_file(model, path)
    with pytest.raises(ValueError, match="not a packed file"):
        condense.load_packed(path)
    with pytest.raises(ValueError, match="input"):
        condense.pack(path, path)

    condense.pack(model, path)
    damaged = bytearray(path.read_bytes())
    damaged[-100] ^= 1
    path.write_bytes(damaged)
    with pytest.raises(ValueError, match="checksum"):
        condense.load_packed(path)


@pytest.mark.filterwarnings("ignore:rows of")
def test_the_documented_decoder(repository, rng, tmp_path):
    documented = {}
    exec(re.search(r"```python\n(.*?)```", (repository / "docs/packed-format.md").read_text(), re.S)[1], documented)
    built_in = (repository / "quant/packed/tables.bin").read_bytes()
    weights = {"w": rng.standard_t(3, (70, 150)).astype("f4"), "far": rng.normal(500, 1, (50, 9, 9)).astype("f4")}
    paths = sorted((repository / "quant/packed/testdata").glob("v*.safetensors"))
    for bits in range(1, 9):
        for layout in {}, {"block": 24}, {"one_table": True}, {"row_tables": 3}:
            paths.append(tmp_path / f"{len(paths)}.safetensors")
            condense.pack(weights | {"twin": weights["w"]}, paths[-1], bits=bits, **layout)
    for path in paths:
        expected = condense.load_packed(path)
        decoded = documented["load"](path, built_in)
        assert_same({name: array.astype(expected[name].dtype) for name, array in decoded.items()}, expected)
