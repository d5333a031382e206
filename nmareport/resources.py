"""Where the package's own files are."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel has them inside the package; a checkout has them beside it.
_ROOT = PACKAGE if (PACKAGE / "stan").is_dir() else PACKAGE.parent

STAN = _ROOT / "stan"
TEMPLATES = _ROOT / "templates"
EXAMPLES = _ROOT / "examples"


def fingerprint(files: Iterable[Path]) -> str:
    """Of these text files' content, whatever their order, their place and their line endings."""
    texts = sorted(file.read_text(encoding="utf-8") for file in files)
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()
