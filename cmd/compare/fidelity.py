"""Pack models by condense and by ggml, and measure how far their answers move.

Both quantize the same tensors: every matrix of the model, the embeddings too. Sizes are those of whole files.
ggml's importance is the diagonal of the moments that condense calibrates with.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import transformers
from ggml import Ggml, gguf_bytes
from judges import Neighbours, NextToken

import condense

MODELS = {
    "gpt2": "openai-community/gpt2",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
}


class Trial:
    """A model, whose weights are replaced by one packing after another."""

    def __init__(self, name: str, calibration_text: str, text: str, tokens: int, folder: Path) -> None:
        is_encoder = name == MODELS["minilm"]
        loader = transformers.AutoModel if is_encoder else transformers.AutoModelForCausalLM
        self.model = loader.from_pretrained(name, dtype="auto")
        self.weights = {key: value.detach().clone() for key, value in self.model.named_parameters()}
        self.model.float()
        self.packed = folder / "packed.safetensors"
        self.calibration = folder / f"{Path(name).name}.calibration"
        if not self.calibration.exists():
            condense.calibrate(self.model, calibration_text, self.calibration)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.judge = (
            Neighbours(self.model, tokenizer, text) if is_encoder else NextToken(self.model, tokenizer, text, tokens)
        )
        self.matrices = [key for key, value in self.weights.items() if value.dim() == 2 and value.numel() >= 2048]
        self.count = sum(self.weights[key].numel() for key in self.matrices)

    def show(self, title: str, weights: dict[str, Any], size: int, seconds: float = 0) -> None:
        for key, parameter in self.model.named_parameters():
            parameter.data.copy_(weights[key])
        cells = [title, f"{size:,}", f"{seconds:.1f}", *self.judge.score()]
        print("|", " | ".join(cells), "|", flush=True)

    def by_ggml(self, ggml: Ggml, kind: str, with_importance: bool) -> int:
        """Return the size. As in llama.cpp, GPT-2's transposed matrices are turned first."""
        start = time.perf_counter()
        restored = dict(self.weights)
        sizes = {key: (value.dim(), value.nbytes) for key, value in self.weights.items()}
        with safetensors.safe_open(self.calibration, "numpy") as file:
            transposed = {
                layer["name"]: layer["transposed"] for layer in json.loads(file.metadata()["condense.layers"])
            }
            for key in self.matrices:
                matrix = self.weights[key].float().numpy()
                importance = file.get_tensor(f"{key}:moments").diagonal() if with_importance else None
                matrix, size = ggml.round_trip(kind, matrix.T if transposed[key] else matrix, importance)
                # Both sides restore the original type.
                restored[key] = torch.from_numpy(matrix.T if transposed[key] else matrix).to(self.weights[key].dtype)
                sizes[key] = (2, size)
        size = gguf_bytes(sizes)
        self.show(kind + ", importance" * with_importance, restored, size, time.perf_counter() - start)
        return size

    def by_condense(self, calibrated: bool, **options: Any) -> None:
        start = time.perf_counter()
        calibration = self.calibration if calibrated else None
        report = condense.pack(self.weights, self.packed, calibration=calibration, **options)
        seconds = time.perf_counter() - start
        title = " ".join(f"--{flag} {value}" for flag, value in options.items()) + " --calibration" * calibrated
        self.show(f"`{title}`", condense.load_packed(self.packed, "torch"), report["output_bytes"], seconds)

    def budget_within(self, size: int) -> float:
        """Return the budget at which a packed file takes no more bytes."""
        report = condense.pack(self.weights, self.packed)
        budget: float = report["bits_per_weight"] + 8 * (size - report["output_bytes"]) / self.count
        return int(1000 * budget) / 1000


def compare(trial: Trial, ggml: Ggml, fewer_bits: bool) -> None:
    print("|", " | ".join(["format", "bytes", "seconds", *trial.judge.columns]), "|")
    trial.show("original", trial.weights, len(safetensors.torch.save(trial.weights)))
    groups = [(4, ["Q4_0", "IQ4_NL", "Q4_K"]), (3, ["Q3_K"]), (2, ["Q2_K"])]
    for bits, kinds in groups if fewer_bits else groups[:1]:
        sizes = [trial.by_ggml(ggml, kind, weighted) for kind in kinds for weighted in (False, True)]
        budget = trial.budget_within(sizes[-1])
        for calibrated in False, True:
            trial.by_condense(calibrated, bits=bits)
            trial.by_condense(calibrated, budget=budget)
    if fewer_bits:
        trial.by_condense(True, budget=3.75)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ggml", type=Path, required=True, help="the folder of conda-forge's llama.cpp")
    parser.add_argument("--data", type=Path, default=Path("../shared/data/wikitext"), help="WikiText-2's folder")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--tokens", type=int, default=4096, help="how many to score")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the calibrations for the next run")
    args = parser.parse_args()
    ggml = Ggml(args.ggml)
    valid, test = ((args.data / f"wikitext-2-{part}.txt").read_text("utf-8") for part in ("valid", "test"))
    transformers.logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as scratch:
        for key in args.models:
            print(f"\n{MODELS[key]}\n")
            compare(Trial(MODELS[key], valid, test, args.tokens, args.keep or Path(scratch)), ggml, key == "gpt2")


if __name__ == "__main__":
    main()
