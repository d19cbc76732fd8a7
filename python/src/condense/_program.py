"""Finds the bundled program, and gives it paths."""

import os
import sys
from pathlib import Path

StrPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]

_NAME = "condense.exe" if sys.platform == "win32" else "condense"


def find() -> str:
    """Return the program that was installed with this package. One on PATH could be of another release."""
    chosen = os.environ.get("CONDENSE_PROGRAM")
    if chosen:
        return os.path.abspath(chosen)
    from importlib import metadata  # slow to import

    packages = Path(__file__).parent.parent
    places = [packages / "bin" / _NAME]  # after pip install --target
    # An editable package lies apart from its record, which is then the first on the path.
    for folders in ([str(packages)], sys.path):
        for distribution in metadata.distributions(name="condense", path=folders):
            places += [Path(file.locate()) for file in distribution.files or [] if file.name == _NAME]
    for place in places:
        if place.is_file():
            return str(place.resolve())
    raise FileNotFoundError(f"the program {_NAME} is not installed: reinstall the package, or set CONDENSE_PROGRAM")


def path_for(path: StrPath) -> bytes:
    """Return an absolute path, since the program does not follow this process from folder to folder."""
    encoded = os.fsencode(path)
    if encoded and sys.platform == "win32":  # where a path may lack only its drive
        return os.path.abspath(encoded)
    if not encoded or os.path.isabs(encoded):
        return encoded
    return os.path.join(os.getcwdb(), encoded)
