"""Reads a rules file, and gives the JSON Schema of one. The gate checks its pointers against the ontologies."""

from collections.abc import Collection

from semantic._util.document import Source, document_of
from semantic._util.yaml_reader import read_positions, read_yaml
from semantic.errors import SemanticError, did_you_mean
from semantic.model import Json, RuleEntry, Rules

from .keys import POINTERS, SOME_TEXT, FileValue, declared_keys
from .kinds import KINDS, RuleKind
from .modifiers import Modifiers

_ENTRY_KEYS = {
    "from": SOME_TEXT.described("The sender's concept.").schema,
    "to": SOME_TEXT.described("The receiver's concept. The entry itself maps the two.").schema,
    "rules": {"type": ["array", "null"], "items": {"$ref": "#/definitions/rule"}},
    "draft": {"type": "boolean", "description": "A draft does not act. Remove this key to approve the entry."},
}
_RULE_KEYS = {
    "from": POINTERS.described("A JSON Pointer into the sender's content, or several. `*` is each item of a list."),
    "to": POINTERS.described("A JSON Pointer into the receiver's content, or several. `-` is a new last item."),
    **{name: key_type for kind in KINDS for name, key_type in declared_keys(kind).items()},
}


def load_rules(source: Source) -> Rules:
    """Reads a rules file, given as a path or as bytes.

    >>> load_rules(b"[{from: ocr, to: extract, rules: [{from: /token, drop: true}]}]").entries[0].rules[0].title
    'a drop'
    """
    document = document_of(source, "rules")
    tree = FileValue(read_yaml(document), (), document.name, read_positions(document))
    entries = tuple(
        map(_read_entry, _items(tree, "a rules file is a list of entries, each starting with `- from: CONCEPT`"))
    )
    approved: dict[str, RuleEntry] = {}
    for entry in entries:
        if not entry.draft and (first := approved.setdefault(entry.source, entry)) is not entry:
            detail = f"{entry.source} already has an entry, on line {first.line}; put its rules there"
            raise SemanticError("bad-rules", detail, document.name, entry.line)
    return Rules(entries, document.name, document.text())


def rules_schema() -> dict[str, Json]:
    entry = {"type": "object", "required": ["from", "to"], "additionalProperties": False, "properties": _ENTRY_KEYS}
    keys = {name: key_type.schema for name, key_type in _RULE_KEYS.items()}
    rule = {"type": "object", "additionalProperties": False, "properties": keys, "oneOf": [*map(_schema_of, KINDS)]}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "semantic-interop rules",
        "description": "Reshapes messages from one vendor's concepts into another's, with an entry for each concept.",
        "type": ["array", "null"],
        "items": entry,
        "definitions": {"rule": rule},
    }


def _schema_of(kind: type[RuleKind]) -> dict[str, Json]:
    return {
        "title": kind.title,
        "required": _required_keys(kind),
        "propertyNames": {"enum": _allowed_keys(kind)},
        "properties": {end: {"type": "string"} for end in kind.ends if not _takes_several(kind, end)},
    }


def _required_keys(kind: type[RuleKind]) -> list[str]:
    return [*kind.ends, kind.marker] if kind.marker else [*kind.ends]


def _allowed_keys(kind: type[RuleKind]) -> list[str]:
    barred = () if len(kind.ends) == 2 else declared_keys(Modifiers).keys() - {"when"}
    return [*kind.ends, *(name for name in declared_keys(kind) if name not in barred)]


def _takes_several(kind: type[RuleKind], end: str) -> bool:
    return kind.combines if end == "from" else kind.distributes


def _read_entry(entry: FileValue) -> RuleEntry:
    _check_keys(entry, "an entry", _ENTRY_KEYS)
    if not entry.value.keys() >= {"from", "to"}:
        raise entry.error("an entry needs `from` and `to`")
    rules = _items(entry["rules"], "`rules` is a list; start each rule with `- `") if "rules" in entry.value else []
    draft = entry.value.get("draft", False)
    if not isinstance(draft, bool):
        raise entry["draft"].error("`draft` is true or false; remove it to approve the entry")
    source, target = SOME_TEXT.read(entry["from"]), SOME_TEXT.read(entry["to"])
    return RuleEntry(source, target, tuple(map(_read_rule, rules)), draft, entry.line)


def _read_rule(rule: FileValue) -> RuleKind:
    _check_keys(rule, "a rule", _RULE_KEYS)
    kind = next(kind for kind in KINDS if kind.marker is None or kind.marker in rule.value)
    allowed = _allowed_keys(kind)
    for key in rule.value:
        if key not in allowed:
            hint = "; a table is `values`" if isinstance(rule.value.get(kind.marker), dict) else ""
            raise rule[key].error(f"a rule with `{kind.marker}` can't have `{key}`{hint}")
    if not rule.value.keys() >= set(kind.ends):
        hint = "" if kind.marker else "; to leave a value out add `drop: true`, and to set one add `value`"
        raise rule.error(f"{kind.title} needs {' and '.join(f'`{end}`' for end in kind.ends)}{hint}")
    for end in kind.ends:
        if isinstance(rule.value[end], list) and not _takes_several(kind, end):
            markers = " or ".join(f"`{other.marker}`" for other in KINDS if _takes_several(other, end))
            raise rule[end].error(f"`{end}` is a list only with {markers}; else write a rule for each")
    keys = {key: _RULE_KEYS[key].read(rule[key]) for key in rule.value}
    return kind(sources=keys.pop("from", ()), targets=keys.pop("to", ()), line=rule.line, **keys)


def _items(items: FileValue, otherwise: str) -> list[FileValue]:
    if not isinstance(items.value, list | None):
        raise items.error(otherwise)
    return [items[index] for index in range(len(items.value or ()))]


def _check_keys(members: FileValue, what: str, known: Collection[str]) -> None:
    if not isinstance(members.value, dict):
        raise members.error(f"{what} has keys such as `from` and `to`, but this is {members}")
    for key in members.value:
        if key not in known:
            hint = did_you_mean(key, known) or f"; its keys are {', '.join(known)}"
            raise members[key].error(f"{what} has no key {key[:80]!r}{hint}")
