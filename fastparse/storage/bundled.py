"""The models that come with the package, by their names."""

import errno
import os
from pathlib import Path

from fastparse.corpus.files import FilePath
from fastparse.errors import suggestion

NAMES = "en-fast", "en-accurate"
DEFAULT = NAMES[0]
_FOLDER = Path(__file__).parent.parent / "models"


def model_path(given: FilePath | None) -> FilePath:
    """A file of that name wins over a bundled model."""
    if given is None:
        return _FOLDER / f"{DEFAULT}.model"
    if os.path.exists(given) and not os.path.isdir(given):
        return given
    name = os.fsdecode(given).strip().lower().replace("_", "-")
    if name in NAMES:
        return _FOLDER / f"{name}.model"
    if name.startswith("en") and name.replace("-", "").isalpha() and not os.path.exists(given):
        cause = f"neither a file nor a bundled model; {suggestion(name, NAMES)}"
        raise FileNotFoundError(errno.ENOENT, cause, os.fspath(given))
    return given
