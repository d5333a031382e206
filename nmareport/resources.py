"""Where the Stan programs and the templates are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel has them inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "stan").is_dir() else _PACKAGE.parent

STAN = _ROOT / "stan"
TEMPLATES = _ROOT / "templates"
