"""Puts the gate in front of other frameworks. Each bridge needs an extra of its name, and is imported on use."""

from importlib.util import find_spec

from semantic._util.installation import command_to_install
from semantic.errors import Code, SemanticError


def require_extra(extra: str, module: str) -> None:
    if find_spec(module) is None:
        detail = f"the {extra} bridge is not installed; run: {command_to_install(extra)}"
        raise SemanticError(Code.MISSING_EXTRA, detail)
