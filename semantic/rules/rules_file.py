"""Reads a rules file, and gives the JSON Schema of one. The gate checks its pointers against the ontologies."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from semantic._util.document import Source, document_of
from semantic._util.yaml_reader import read_positions, read_yaml
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Json, RuleEntry, Rules
from semantic.model.pointers import EACH, NEW_LAST, Pointer, is_index

from .conditions import Condition
from .keys import POINTERS, SOME_TEXT, FileValue, declared_keys
from .kinds import KINDS
from .modifiers import Modifiers
from .rule_kind import RuleKind

_RULES = {"type": ["array", "null"], "items": {"$ref": "#/definitions/rule"}}
_ENTRY_KEYS = {
    "from": SOME_TEXT.described("The sender's concept.").schema,
    "to": SOME_TEXT.described("The receiver's concept. The entry itself maps the two.").schema,
    "rules": _RULES,
    "draft": {"type": "boolean", "description": "A draft does not act. Remove this key to approve the entry."},
}
_RULE_KEYS = {
    "from": POINTERS.described("A JSON Pointer into the sender's content, or several. `*` is each item of a list."),
    "to": POINTERS.described("A JSON Pointer into the receiver's content, or several. `-` is a new last item."),
    **{name: key_type for kind in KINDS for name, key_type in declared_keys(kind).items()},
}
_CONDITION_KEYS = ("when", "unless")
_GROUP_KEYS = (*_CONDITION_KEYS, "rules")
_ENTRY_EXAMPLE = "- {from: open_ticket, to: create_case, rules: [{from: /title, to: /subject}]}"
_GROUP_EXAMPLE = "{when: {/kind: card}, rules: [{from: /number, to: /card/pan}]}"
_FOR_EXAMPLE = " For example: "


def load_rules(source: Source) -> Rules:
    """Reads a rules file. It is a path or bytes.

    >>> load_rules(b"[{from: ocr, to: extract, rules: [{from: /token, drop: true}]}]").entries[0].rules[0].title
    'a drop'
    """
    document = document_of(source, "rules")
    tree = FileValue(read_yaml(document), (), document.name, read_positions(document))
    with _showing(_ENTRY_EXAMPLE):
        entries = tuple(map(_read_entry, _items(tree, "a rules file is a list of entries, each starting with `- `")))
    approved: dict[str, RuleEntry] = {}
    for entry in entries:
        if not entry.draft and (first := approved.setdefault(entry.source, entry)) is not entry:
            detail = f"{entry.source} already has an entry, on line {first.line}; put its rules there"
            raise SemanticError(Code.BAD_RULES, detail, document.name, entry.line)
    return Rules(entries, document.name, document.text())


def rules_schema() -> dict[str, Json]:
    entry = {"type": "object", "required": ["from", "to"], "additionalProperties": False, "properties": _ENTRY_KEYS}
    keys = {name: key_type.schema for name, key_type in _RULE_KEYS.items()}
    keys["rules"] = {**_RULES, "description": f"Rules that share conditions.{_FOR_EXAMPLE}{_GROUP_EXAMPLE}"}
    group = {"title": "a group", "required": ["rules"], "propertyNames": {"enum": list(_GROUP_KEYS)}}
    kinds = [*map(_schema_of, KINDS), group]
    rule = {"type": "object", "additionalProperties": False, "properties": keys, "oneOf": kinds}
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
        "properties": {end: {"type": _forms_of(kind, end)} for end in kind.ends},
    }


def _required_keys(kind: type[RuleKind]) -> list[str]:
    return [*kind.ends, kind.marker] if kind.marker else [*kind.ends]


def _allowed_keys(kind: type[RuleKind]) -> list[str]:
    always = (*_CONDITION_KEYS, "beside") if len(kind.ends) == 2 else _CONDITION_KEYS
    barred = () if kind.takes_modifiers else declared_keys(Modifiers).keys() - always
    return [*kind.ends, *(name for name in declared_keys(kind) if name not in barred)]


def _forms_of(kind: type[RuleKind], end: str) -> list[str]:
    """JSON Schema's types for one pointer, a list of them, and pointers by name."""
    takes_several = kind.combines if end == "from" else kind.distributes
    return ["string", "array", "object"][: 1 + takes_several + (takes_several and kind.has_names)]


def with_example(detail: str, example: str) -> str:
    if _FOR_EXAMPLE in detail or not example:
        return detail
    return f"{detail}{'' if detail.endswith('?') else '.'}{_FOR_EXAMPLE}{example}"


@contextmanager
def _showing(example: str) -> Iterator[None]:
    """An error gets the example of the innermost thing that was being read."""
    try:
        yield
    except SemanticError as error:
        raise SemanticError(error.code, with_example(error.detail, example), error.file, error.line) from None


def _read_entry(entry: FileValue) -> RuleEntry:
    _check_keys(entry, "an entry", _ENTRY_KEYS)
    if not entry.value.keys() >= {"from", "to"}:
        raise entry.error("an entry needs `from` and `to`")
    draft = entry.value.get("draft", False)
    if not isinstance(draft, bool):
        raise entry["draft"].error("`draft` is true or false; remove it to approve the entry")
    source, target = SOME_TEXT.read(entry["from"]), SOME_TEXT.read(entry["to"])
    return RuleEntry(source, target, tuple(_read_rules(entry, ())), draft, entry.line)


def _read_rules(holder: FileValue, shared: tuple[Condition, ...]) -> Iterator[RuleKind]:
    """Of an entry, or of a group with the conditions that they share."""
    listed = _items(holder["rules"], "`rules` is a list; start each rule with `- `") if "rules" in holder.value else []
    for rule in listed:
        keys = rule.value if isinstance(rule.value, dict) else {}
        kind = next(kind for kind in KINDS if kind.marker is None or kind.marker in keys)
        if "rules" in keys:
            with _showing(_GROUP_EXAMPLE):
                _check_keys(rule, "a group of rules", _GROUP_KEYS)
                yield from _read_rules(rule, _conditions(_read_keys(rule, _CONDITION_KEYS), shared))
        else:
            with _showing(kind.example):
                yield _read_rule(rule, kind, shared)


def _read_rule(rule: FileValue, kind: type[RuleKind], shared: tuple[Condition, ...]) -> RuleKind:
    _check_keys(rule, "a rule", _RULE_KEYS)
    allowed = _allowed_keys(kind)
    for key in rule.value:
        if key not in allowed:
            hint = "; a table is `values`" if kind.marker == "value" and isinstance(rule.value["value"], dict) else ""
            raise rule[key].error(f"{kind.title} can't have `{key}`{hint}")
    if not rule.value.keys() >= set(kind.ends):
        hint = "" if kind.marker else "; to leave a value out add `drop: true`, and to set one add `value`"
        raise rule.error(f"{kind.title} needs {' and '.join(f'`{end}`' for end in kind.ends)}{hint}")
    for end in kind.ends:
        form, noun = ("array", "is a list") if isinstance(rule.value[end], list) else ("object", "has names")
        if isinstance(rule.value[end], list | dict) and form not in _forms_of(kind, end):
            others = [other for other in reversed(KINDS) if end in other.ends and form in _forms_of(other, end)]
            markers = " or ".join(f"`{other.marker}`" for other in others)
            detail = f"`{end}` {noun} only with {markers}; else write a rule for each"
            raise rule[end].error(with_example(detail, others[0].example))
    keys = _read_keys(rule, allowed)
    keys["when"] = _conditions(keys, shared)
    if kind.has_names:
        end = "from" if kind.combines else "to"
        keys["names"] = _names(rule[end], keys[end])
    return kind(sources=keys.pop("from", ()), targets=keys.pop("to", ()), line=rule.line, **keys)


def _read_keys(rule: FileValue, wanted: Collection[str]) -> dict[str, Json]:
    keys = {}
    for key in (key for key in rule.value if key in wanted):
        with _showing(_RULE_KEYS[key].example):
            keys[key] = _RULE_KEYS[key].read(rule[key])
    return keys


def _conditions(keys: dict[str, Json], shared: tuple[Condition, ...]) -> tuple[Condition, ...]:
    return (*shared, *keys.pop("when", ()), *keys.pop("unless", ()))


def _names(written: FileValue, pointers: tuple[Pointer, ...]) -> tuple[str, ...]:
    """Where the file gives none, each is called after its last field."""
    if isinstance(written.value, dict):
        return tuple(written.value)
    fields = ([key for key in each if key not in (EACH, NEW_LAST) and not is_index(key)] for each in pointers)
    names = tuple(each[-1] if each else "" for each in fields)
    if len(set(names) - {""}) < len(names):
        raise written.error(f"give each pointer a name of its own, as in {written.key}: {{a: /x/id, b: /y/id}}")
    return names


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
