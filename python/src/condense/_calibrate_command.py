"""The command condense-calibrate."""

import argparse
import json
import sys
import warnings
from pathlib import Path

from ._calibrate import DEFAULT_TOKENS, calibrate
from ._hub import require

_EXAMPLES = """Examples:

  condense-calibrate gpt2/ sample.txt -o gpt2.calibration
  condense pack gpt2/ -o packed/ --calibration gpt2.calibration --budget 4"""


def _read(path: str, encoding: str) -> str:
    data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: byte {error.start} is not {error.encoding}; name the file's --encoding") from None
    if "\0" in text:
        raise ValueError(f"{path}: it holds a zero byte; if it is text, name its --encoding")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _show(done: int, total: int) -> None:
    print(f"\rcalibrating: {done} of {total}", end="", file=sys.stderr, flush=True)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="condense-calibrate",
        description="Run a transformers model on sample text, and save what condense pack --calibration needs.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("model", help="its folder, or its name on the Hugging Face hub")
    parser.add_argument("text", nargs="+", help='files of text like that which it will meet; "-" reads stdin')
    parser.add_argument("-o", "--output", required=True, help="the file to write")
    parser.add_argument("--tokens", type=int, default=DEFAULT_TOKENS, help="how many to take (default: %(default)s)")
    parser.add_argument("--context", type=int, help="the tokens in a window (default: the model's most, up to 512)")
    parser.add_argument("--encoding", default="utf-8-sig", help="that of the text (default: UTF-8)")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    args = parser.parse_args(arguments)
    output = Path(args.output)
    on_terminal = sys.stderr.isatty()
    erase = "\r\033[K" if on_terminal else ""
    try:
        if output.exists() and any(path != "-" and output.samefile(path) for path in args.text):
            raise ValueError(f"the output {output} is an input")
        texts = [_read(path, args.encoding) for path in args.text]
        if not on_terminal:
            require("transformers").logging.disable_progress_bar()
        with warnings.catch_warnings(record=True) as notes:
            progress = _show if on_terminal else None
            calibrate(args.model, texts, output, tokens=args.tokens, context=args.context, progress=progress)
    except KeyboardInterrupt:
        print(f"{erase}condense-calibrate: interrupted", file=sys.stderr)
        return 130
    except (ImportError, LookupError, OSError, ValueError) as error:
        print(f"{erase}condense-calibrate: {error}", file=sys.stderr)
        return 1
    print(erase, *(f"condense-calibrate: {note.message}\n" for note in notes), sep="", end="", file=sys.stderr)
    size = output.stat().st_size
    print(json.dumps({"output": args.output, "bytes": size}) if args.json else f"wrote {size:,} bytes to {output}")
    return 0
