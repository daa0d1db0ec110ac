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
    # JSON's own escapes write a rare character as two halves, which YAML refuses.
    return "".join(
        each if each.isprintable() else f"\\U{ord(each):08x}" for each in json.dumps(value, ensure_ascii=False)
    )


def comment(text: str) -> str:
    return "# " + "".join(character if character.isprintable() else " " for character in text)


def rule_line(keys: dict[str, Any], notes: Sequence[str] = ()) -> str:
    return f"- {scalar(keys)}" + (f"  {comment('; '.join(notes))}" if notes else "")
