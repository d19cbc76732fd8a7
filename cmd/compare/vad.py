"""Count the speech decisions of Silero VAD that packing changes, at equal bits and under a budget of the same size.

The speech is espeak-ng's, with pauses and noise. It needs that program, and silero-vad, onnx and onnxruntime.
"""

import argparse
import io
import subprocess
import tempfile
import wave
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import safetensors.numpy
import torch
from silero_vad.utils_vad import OnnxWrapper

import condense

RATE, STREAMS, SECONDS = 16_000, 16, 20
VOICES = ["en-us", "en-gb+f3", "en-us+m3", "en-gb-scotland+f2"]
# The modules of the weights' file, and those of the package's model.
MODULES = {f"conv{i + 1}": f"encoder.{i}.reparam_conv" for i in range(4)} | {
    "lstm_cell": "decoder.rnn",
    "final_conv": "decoder.decoder.2",
}


def spoken(text: str, voice: str) -> Any:
    sound = subprocess.run(["espeak-ng", "--stdout", "-v", voice], input=text.encode(), capture_output=True, check=True)
    with wave.open(io.BytesIO(sound.stdout)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
        times = np.arange(0, len(samples), file.getframerate() / RATE)
    return np.interp(times, np.arange(len(samples)), samples)


def recordings(text: str, seed: int) -> Any:
    random = np.random.default_rng(seed)
    sentences = [s for s in text.replace("<unk>", "").split(" . ") if 20 < len(s) < 70]
    streams = []
    for stream in range(STREAMS):
        sound = np.zeros(0)
        while len(sound) < RATE * SECONDS:
            speech = spoken(sentences[random.integers(len(sentences))], VOICES[stream % len(VOICES)])
            sound = np.concatenate([sound, np.zeros(random.integers(RATE // 4, 2 * RATE)), speech])
        noise = random.normal(size=RATE * SECONDS) * 0.002 * 1.3**stream
        streams.append(sound[: len(noise)] + noise)
    return torch.tensor(np.array(streams), dtype=torch.float32)


def probabilities(weights: dict[str, Any], sound: Any, folder: Path) -> Any:
    """Run the package's ONNX model with other weights."""
    model = onnx.load(str(files("silero_vad") / "data" / "silero_vad_16k_op15.onnx"))
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    for name, array in weights.items():
        module, leaf = name.split(".")
        key = "model." + ("stft.forward_basis_buffer" if module == "stft_conv" else f"{MODULES[module]}.{leaf}")
        stored[key].CopyFrom(onnx.numpy_helper.from_array(array, key))
    path = str(folder / "silero_vad_16k.onnx")
    onnx.save(model, path)
    return OnnxWrapper(path, force_onnx_cpu=True).audio_forward(sound, RATE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", type=Path, default=Path("../shared/data/wikitext/wikitext-2-test.txt"))
    parser.add_argument("--weights", default="../shared/data/weights/silero_vad_16k.safetensors")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    sound = recordings(args.text.read_text("utf-8"), args.seed)
    with tempfile.TemporaryDirectory() as folder:
        packed = Path(folder, "packed.safetensors")
        original = probabilities(safetensors.numpy.load_file(args.weights), sound, Path(folder))
        print(f"{original.numel():,} decisions, {(original > 0.5).float().mean():.0%} of them speech")
        print("| flags | bytes | decisions changed | mean change of probability |")

        def show(**options: Any) -> float:
            report = condense.pack(args.weights, packed, **options)
            now = probabilities(condense.load_packed(packed), sound, Path(folder))
            changed = ((now > 0.5) != (original > 0.5)).sum().item()
            title = " ".join(f"--{flag} {value}" for flag, value in options.items())
            print(f"| `{title}` | {report['output_bytes']:,} | {changed} | {(now - original).abs().mean():.4f} |")
            return float(report["bits_per_weight"])

        for bits in range(2, 7):
            for block in 32, 64:
                show(budget=(int(100 * show(bits=bits, block=block)) + 1) / 100)


if __name__ == "__main__":
    main()
