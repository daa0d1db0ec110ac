"""What depends on how the package is installed."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path

from semantic.errors import Code, SemanticError

from .platforms import shell_line

_PACKAGE = Path(__file__).parents[1]
# As package-dir in pyproject.toml: a wheel has these folders inside the package, and a clone beside it.
_FOLDERS = {"semantic.api": "api", "semantic._data": "data", "semantic._ontologies": "ontologies"}


class _Siblings:
    def find_spec(self, name: str, _path: object = None, _target: object = None, /) -> ModuleSpec | None:
        if name not in _FOLDERS:
            return None
        return spec_from_file_location(name, _PACKAGE.parent / _FOLDERS[name] / "__init__.py")


def find_sibling_folders() -> None:
    """Makes the package whole where it is imported from a clone, as by any Python started in the clone's root."""
    if not (_PACKAGE / "_data").is_dir() and (_PACKAGE.parent / "pyproject.toml").is_file():
        sys.meta_path.insert(0, _Siblings())


def command_to_install(extra: str) -> str:
    """Names this Python, whose pip reads the extra from the installed package. Another would search an index for it."""
    return shell_line([sys.executable, "-m", "pip", "install", f"semantic-interop[{extra}]"])


def require_extra(extra: str, module: str, feature: str, file: str | None = None) -> None:
    if find_spec(module) is None:
        raise SemanticError(Code.MISSING_EXTRA, f"{feature} is not installed; run: {command_to_install(extra)}", file)
