"""Lines of YAML in which a vendor's words can never become structure."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

_PLAIN = re.compile(r"(?:[A-Za-z_/]|\.\.?/|\$\.)[\w/*.\-]*", re.ASCII)
_RESERVED = frozenset(["true", "false", "null", "yes", "no", "on", "off"])


def scalar(value: Any) -> str:
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.casefold() not in _RESERVED:
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{scalar(key)}: {scalar(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(scalar, value))}]"
    if isinstance(value, Decimal):
        return str(value)
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def comment(text: str) -> str:
    return "# " + "".join(character if character.isprintable() else " " for character in text)


def rule_line(keys: dict[str, Any], notes: Sequence[str] = ()) -> str:
    return f"- {scalar(keys)}" + (f"  {comment('; '.join(notes))}" if notes else "")
