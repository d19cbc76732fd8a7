import copy
import json
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch
import tokenizers
import torch
import transformers

import condense
from condense._calibrate_command import main

WORDS = [f"w{i}" for i in range(99)]
SIZES = {"vocab_size": 100, "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
SIZES |= {"max_position_embeddings": 64, "initializer_range": 0.1, "bos_token_id": 0, "eos_token_id": 0}
ARCHITECTURES = {
    "gpt2": lambda: transformers.GPT2LMHeadModel(transformers.GPT2Config(**SIZES)),
    "llama": lambda: transformers.LlamaForCausalLM(transformers.LlamaConfig(**SIZES, intermediate_size=96)).bfloat16(),
    "bert": lambda: transformers.BertModel(transformers.BertConfig(**SIZES, intermediate_size=96)),
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def tokens_of(count):
    return (99 * torch.rand(count) ** 6).long()  # a few words are most of the text


def save_model(kind, folder):
    model = ARCHITECTURES[kind]().eval()
    model.save_pretrained(folder)
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({w: i for i, w in enumerate([*WORDS, "?"])}, "?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(folder)
    return model


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("\n".join(" ".join(WORDS[i] for i in tokens_of(20)) for _ in range(200)))
    return path


@pytest.mark.filterwarnings("ignore:.*without calibration")
@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_a_calibrated_folder_keeps_the_models_answers(kind, text, tmp_path):
    original = save_model(kind, tmp_path / "model")
    condense.calibrate(tmp_path / "model", text.read_text(), tmp_path / "calibration", tokens=2048)
    batch = tokens_of(512).reshape(8, 64)
    errors = []
    for calibration in None, tmp_path / "calibration":
        report = condense.pack(tmp_path / "model", f"{tmp_path}/packed/", bits=3, calibration=calibration)
        model = condense.transformers.load(tmp_path / "packed")
        assert (type(model), model.dtype, model.training) == (type(original), original.dtype, False)
        with torch.no_grad():
            errors.append((model(batch)[0] - original(batch)[0]).float().square().mean())
    assert errors[1] < 0.6 * errors[0]
    uncalibrated = [row["name"] for row in report["tensors"] if "bits" in row and not row.get("calibrated")]
    assert uncalibrated == (["pooler.dense.weight"] if kind == "bert" else [])

    condense.unpack(tmp_path / "packed", f"{tmp_path}/restored/")
    restored = type(original).from_pretrained(tmp_path / "restored")
    assert torch.equal(restored(batch)[0], model(batch)[0])
    assert transformers.AutoTokenizer.from_pretrained(tmp_path / "packed")("w3 w5")["input_ids"] == [3, 5]


def test_loading(tmp_path):
    original = save_model("gpt2", tmp_path / "model")
    original.generation_config.max_new_tokens = 3
    (tmp_path / "model/model.safetensors").unlink()
    original.save_pretrained(tmp_path / "model", max_shard_size="100KB")
    condense.pack(tmp_path / "model", f"{tmp_path}/packed/")
    model = condense.transformers.load(str(tmp_path / "packed"), dtype=torch.float16)
    assert model.lm_head.weight is model.transformer.wte.weight
    assert (model.dtype, model.generation_config.max_new_tokens) == (torch.float16, 3)
    assert model.generate(torch.tensor([[5, 6]]), min_new_tokens=3).shape == (1, 5)
    assert type(condense.transformers.load(tmp_path / "packed", transformers.AutoModel)) is transformers.GPT2Model
    with pytest.raises(FileNotFoundError, match="config.json"):
        condense.transformers.load(tmp_path)
    with pytest.raises(ValueError, match="not a packed file"):
        condense.transformers.load(tmp_path / "model")


def test_the_statistics_predict_the_loss(tmp_path):
    layers = torch.nn.Linear(48, 64), torch.nn.ReLU(inplace=True), torch.nn.Dropout(), torch.nn.Linear(64, 40)
    model = torch.nn.Sequential(*layers)
    layers[3].weight.data *= 30
    layers[0].bias.requires_grad_(False)
    batches = list(torch.randn(16, 256, 48))
    before = copy.deepcopy(model)
    with torch.no_grad():
        condense.calibrate(model, batches, tmp_path / "calibration")
    assert model.training
    assert [p.requires_grad for p in model.parameters()] == [True, False, True, True]
    assert all(
        p.grad is None and torch.equal(p, q) for p, q in zip(model.parameters(), before.parameters(), strict=True)
    )
    assert not layers[0]._forward_hooks

    saved, inputs = safetensors.torch.load_file(tmp_path / "calibration"), torch.cat(batches)
    torch.testing.assert_close(saved["0.weight:moments"], torch.eye(48), atol=0.15, rtol=0)
    for name in "0.weight", "3.weight":
        changed = copy.deepcopy(before).eval()
        error = 1e-3 * torch.randn_like(changed.get_parameter(name))
        changed.get_parameter(name).data += error
        loss = (changed(inputs) - before.eval()(inputs)).square().sum(1).mean().item() / 2
        predicted = ((error @ saved[f"{name}:moments"]) * error).sum(1) @ saved[f"{name}:sensitivity"]
        assert 0.5 < predicted / loss < 1.2  # the damping takes a share


def test_a_layer_without_input_falls_back(tmp_path):
    model = torch.nn.Linear(64, 64)
    model.spare = torch.nn.Linear(64, 64)
    with pytest.warns(UserWarning, match="fewer samples"):
        condense.calibrate(model, torch.randn(3, 64), tmp_path / "calibration")
    with pytest.warns(UserWarning, match='saw no input.*"spare.weight"'):
        report = condense.pack(model.state_dict(), tmp_path / "packed", calibration=tmp_path / "calibration")
    assert [row["name"] for row in report["tensors"] if row.get("calibrated")] == ["weight"]
    with pytest.raises(ValueError, match="for another model"):
        condense.pack({"weight": torch.randn(64, 64)}, tmp_path / "packed", calibration=tmp_path / "calibration")


@pytest.mark.parametrize(
    ("model", "samples", "message"),
    [
        (torch.nn.Linear(2, 2), [], "no samples"),
        (torch.nn.Linear(2, 2), "text", "tokenizer"),
        (torch.nn.Linear(2, 2), torch.full((5, 2), torch.nan), "weight: .*not finite"),
        (torch.nn.ReLU(), torch.ones(2), "no linear"),
    ],
)
def test_bad_input_writes_nothing(model, samples, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        condense.calibrate(model, samples, tmp_path / "calibration")
    assert list(tmp_path.iterdir()) == []


def test_the_command(text, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model("gpt2", "model")
    clean = text.read_text()
    saved = []
    for encoding, flags in ("utf-8", []), ("utf-8-sig", []), ("utf-16", ["--encoding", "utf-16"]):
        text.write_text(clean, encoding, newline="\r\n" if saved else "\n")
        capsys.readouterr()
        assert main(["model", text.name, "-o", "out", "--tokens", "512", "--json", *flags]) == 0
        assert json.loads(capsys.readouterr().out) == {"output": "out", "bytes": Path("out").stat().st_size}
        saved.append(safetensors.torch.load(Path("out").read_bytes()))
        torch.testing.assert_close(saved[-1], saved[0])
    assert stat.S_IMODE(Path("out").stat().st_mode) == stat.S_IMODE(text.stat().st_mode)

    Path("empty").write_text("\n")
    Path("clean").write_text(clean)
    for arguments, message in [
        ("model text.txt -o out", "text.txt: byte 0 is not utf-8; name the file's --encoding"),
        ("model empty -o out", "the text is empty"),
        ("model absent -o out", "absent"),
        ("model clean -o clean", "is an input"),
        ("model clean -o model/model.safetensors", "a file of the model"),
        ("model clean -o absent/out", "absent/out"),
        ("model clean -o out --context 65", "at most 64"),
    ]:
        assert main(arguments.split()) == 1
        assert message in capsys.readouterr().err
    installed = Path(sys.executable).with_name("condense-calibrate")
    assert "Examples:" in subprocess.run([installed, "--help"], capture_output=True, text=True, check=True).stdout
