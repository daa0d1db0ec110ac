"""A package's names, each imported on first use, so that a command starts quickly."""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def lazy_exports(package: str, names_by_module: Mapping[str, str]) -> Callable[[str], Any]:
    """A package's `__getattr__`, which imports each name from its module. Spaces separate the names.

    The package also imports them under `TYPE_CHECKING`, for mypy and import-linter.
    """
    homes = {name: module for module, names in names_by_module.items() for name in names.split()}

    def exported(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(import_module(f".{homes[name]}", package), name)
        setattr(sys.modules[package], name, value)
        return value

    return exported
