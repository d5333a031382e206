"""The declared dependencies are the imported ones."""

import ast
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DISTRIBUTIONS = {"PIL": "pillow", "yaml": "pyyaml", "rattler": "py-rattler", "docx": "python-docx"}
LOADED_BY_NAME = {"weasyprint", "noto_cjk_sans_jp_regular"}


def name_of(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def imported_modules():
    for file in (ROOT / "nmareport").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_every_import_is_declared_and_every_dependency_is_used():
    modules = {name.partition(".")[0] for name in imported_modules()} - sys.stdlib_module_names - {"nmareport"}
    used = {name_of(DISTRIBUTIONS.get(module, module)) for module in modules | LOADED_BY_NAME}
    assert used - {"distributed", "dask"} == set(map(name_of, PROJECT["dependencies"]))  # those two are an extra


def test_every_dependency_has_a_floor():
    assert [each for each in PROJECT["dependencies"] if not re.search("[>=]=", each)] == []
