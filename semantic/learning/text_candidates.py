"""Proposes templates and joins that put a wanted text together, and the templates that take it out of another."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from semantic._util.json_codec import write_json
from semantic.errors import SemanticError
from semantic.model import Json
from semantic.model.pointers import Pointer, field_names, format_pointer
from semantic.rules import ABSENT as NOT_SENT
from semantic.rules import RuleKind, load_rules
from semantic.rules.templates import split_outside_quotes

from .program import Candidate
from .scopes import Column, Input, Scope, View, mapped
from .values import ABSENT, is_number, is_telling

SEPARATORS = (", ", ",", "; ", ";", "\n\n", "\n", " | ", "|", " ", "/")
_MOST_FORMS = 4
_MOST_PARTS = 6
_LONGEST_LITERAL = 80
_QUOTES: tuple[dict[str, Json], ...] = ({}, {"quote": True}, {"quote": ","})
_WORDS = re.compile(r"\w(?:.*\w)?", re.DOTALL)

Form = tuple[str | Pointer, ...]
"""Fixed text, and the pointers of the values that stand between it."""


def rule_of(keys: dict[str, Json]) -> RuleKind | None:
    """As the gate would read it, if it is a rule."""
    try:
        rule = load_rules(write_json([{"from": "a", "to": "b", "rules": [keys]}]).encode()).entries[0].rules[0]
    except SemanticError:
        return None
    return rule if isinstance(rule, RuleKind) else None


def text_of(value: Json) -> str | None:
    """As a template writes it."""
    if is_number(value):
        return str(int(value)) if value == int(value) else str(value)
    return value if isinstance(value, str) else None


def form_of(text: str, values: Iterable[tuple[Pointer, Json]]) -> Form:
    """The text with a pointer in place of each of these values, the longest first. Quotes around one go with it."""
    form: list[str | Pointer] = [text]
    parts = [(pointer, part) for pointer, value in values if (part := text_of(value)) and part in text]
    longest = max(parts, key=lambda each: len(each[1]), default=((), ""))[0]
    # Of two fields with one value, the one beside the other parts is meant.
    for pointer, part in sorted(parts, key=lambda each: (-len(each[1]), each[0][:-1] != longest[:-1])):
        edges = r"(?<![^\W_])" * part[0].isalnum(), r"(?![^\W_])" * part[-1].isalnum()
        body = re.escape(part) if len(part) > 3 else re.escape(part).join(edges)
        for position, piece in enumerate(form):
            if isinstance(piece, str) and (found := re.search(f'"{body}"(?= )|{body}', piece)):
                form[position : position + 1] = [piece[: found.start()], pointer, piece[found.end() :]]
                break
    return tuple(piece for piece in form if piece)


def usual_forms(forms: Iterable[Form]) -> list[Form]:
    """The commonest for each set of parts."""
    every = [form for form in forms if 0 < len(parts_of(form)) <= _MOST_PARTS and _is_short(form)]
    # Words that only one example has may be that example's own.
    every = [form for form in every if every.count(form) > 1 or not _has_words(form)]
    by_parts: dict[frozenset[Pointer], Form] = {}
    for form in sorted(dict.fromkeys(every), key=lambda form: -every.count(form)):
        by_parts.setdefault(frozenset(parts_of(form)), form)
    return list(by_parts.values())[:_MOST_FORMS]


def parts_of(form: Form) -> list[Pointer]:
    return [piece for piece in form if not isinstance(piece, str)]


def named(pointers: Iterable[Pointer]) -> dict[Pointer, str]:
    names: dict[Pointer, str] = {}
    for pointer in dict.fromkeys(pointers):
        name = re.sub(r"\W", "", "".join(field_names(pointer)[-1:])).strip("_") or "part"
        names[pointer] = name if name not in names.values() and not name[0].isdigit() else f"part{len(names) + 1}"
    return names


def templates_of(forms: list[Form], names: dict[Pointer, str]) -> Json:
    texts = ["".join(_escaped(p) if isinstance(p, str) else f"{{{names[p]}}}" for p in form) for form in forms]
    return texts if texts[1:] else texts[0]


def template_candidates(scope: Scope, wanted: Column, rows: list[int]) -> Iterator[Candidate]:
    texts = [(row, wanted[row]) for row in rows if isinstance(wanted[row], str)]
    own = [[each for each in scope.rows[row].items() if scope.owns(each[0])] for row, _ in texts]
    for values in own, [scope.rows[row].items() for row, _ in texts]:
        forms = usual_forms(form_of(text, each) for (_, text), each in zip(texts, values, strict=True))
        for chosen in dict.fromkeys([tuple(forms), tuple(forms[:2]), tuple(forms[:1])]):
            if any(form[1:] for form in chosen):
                yield from _filled(list(chosen), [[row] for row in scope.rows], {})


def join_candidates(view: View, wanted: Column, rows: list[int]) -> Iterator[Candidate]:
    """A text from each item of a list."""
    texts = [(wanted[row], view.items[row]) for row in rows if isinstance(wanted[row], str) and view.items[row]]
    for separator in SEPARATORS:
        pieces = [(split_outside_quotes(text, separator), items) for text, items in texts]
        if not (texts and all(len(own) == len(items) for own, items in pieces)):
            continue
        pairs = (pair for own, items in pieces for pair in zip(own, items, strict=True))
        if forms := usual_forms(form_of(piece, item.items()) for piece, item in pairs):
            for candidate in _filled(forms, view.items, {"join": separator}):
                # Where no list had a second item, any separator would fit.
                if any(items[1:] for _, items in pieces):
                    candidate.when, candidate.cost = view.when, candidate.cost + 0.1 * len(view.when)
                    yield candidate
        return


def _filled(forms: list[Form], items: list[list[dict[Pointer, Json]]], join: dict[str, Json]) -> Iterator[Candidate]:
    names = named(pointer for form in forms for pointer in parts_of(form))
    sources = [*map(format_pointer, names)]
    is_plain = all(field_names(pointer)[-1:] == (name,) for pointer, name in names.items())
    keys = {"from": sources if is_plain else dict(zip(names.values(), sources, strict=True))}
    keys["template"] = templates_of(forms, names)
    inputs = [own if any(pointer in item for item in own for pointer in names) else ABSENT for own in items]
    for number, quote in enumerate(_QUOTES):
        if rule := rule_of({**keys, "to": "/text", **join, **quote}):
            outputs = mapped(inputs, partial(_evaluated, rule, list(names), bool(join)))
            written = {**join, **quote} if join and forms == [forms[0][:1]] else {**keys, **join, **quote}
            yield Candidate(tuple(names), written, outputs, 0.5 + 0.1 * (len(forms) + number), reads_text=True)


def _evaluated(rule: RuleKind, pointers: list[Pointer], joins: bool, items: list[dict[Pointer, Json]]) -> Json:
    parts = [[text_of(item[key]) if key in item else NOT_SENT for item in items] for key in pointers]
    return rule.evaluate(parts if joins else [each[0] for each in parts])[0]


def parse_candidates(source: Input, wanted: Column, rows: list[int]) -> Iterator[Candidate]:
    """The wanted value is a part of the source's text. Where none is wanted, the text has another form."""
    pairs = [(source.column[row], text_of(wanted[row])) for row in rows if isinstance(source.column[row], str)]
    is_numeric = any(map(is_number, wanted))
    cuts = [_cut(text, part, is_numeric) for text, part in pairs if part and part in text]
    if not any(before or after for before, _, after in cuts) or not any(
        is_telling(part) or cuts[2:] for _, part, _ in cuts
    ):
        return
    is_optional = any(
        isinstance(text, str) and each is ABSENT for text, each in zip(source.column, wanted, strict=True)
    )
    keeps_quotes = any(part.startswith('"') for _, part, _ in cuts)
    quotes: tuple[dict[str, Json], ...] = ({"quote": False} if keeps_quotes else {}, {"quote": True})
    for cost, around in enumerate((_escaped, _skipping, _skipping_each)):
        forms = list(dict.fromkeys(f"{around(before)}{{part}}{around(after)}" for before, _, after in cuts))
        is_fixed = around is not _escaped or all(_recurs(cut, cuts) for cut in cuts)
        for quote in quotes if is_fixed and len(forms) <= _MOST_FORMS else ():
            templates = [*forms, *["{_}"] * (is_optional and "{part}" not in forms)]
            keys = {"parse": templates if templates[1:] else templates[0], **quote}
            if rule := rule_of({"from": "/text", "to": {"part": "/part"}, **keys}):
                outputs = mapped(source.column, partial(_parsed, rule, is_numeric))
                keys |= {"cast": "number"} if is_numeric else {}
                total = 0.5 + 0.1 * len(templates) + 0.05 * (len(quote) + cost)
                yield Candidate((source.pointer,), keys, outputs, total, source.when, reads_text=True)


def _cut(text: str, part: str, is_numeric: bool) -> tuple[str, str, str]:
    """Where the part stands as a whole word, if it does. A number may have a leading zero."""
    found = re.search(rf"(?<![^\W_]){'0?' * is_numeric}{re.escape(part)}(?![^\W_])", text)
    return (text[: found.start()], found[0], text[found.end() :]) if found else text.partition(part)


def _recurs(cut: tuple[str, str, str], cuts: list[tuple[str, str, str]]) -> bool:
    """Words around a part must stand around another part too, or they are one example's own."""
    around = cut[0] + cut[2]
    is_shared = any(other[::2] == cut[::2] and other[1] != cut[1] for other in cuts)
    return len(around) <= _LONGEST_LITERAL and (is_shared or not _WORDS.search(around))


def _parsed(rule: RuleKind, is_numeric: bool, text: Json) -> Json:
    [part] = rule.evaluate([text + ""])
    return ABSENT if part is NOT_SENT else float(part) if is_numeric else part


def _skipping(text: str) -> str:
    """With `{_}` for all from its first word to its last, and the quotes around that."""
    pieces = re.split(r'"[^"]*"|' + _WORDS.pattern, text, maxsplit=1, flags=re.DOTALL)
    return "{_}".join(map(_escaped, pieces))


def _skipping_each(text: str) -> str:
    return "{_}".join(map(_escaped, re.split(r"[^\W_]+", text)))


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _is_short(form: Form) -> bool:
    return all(len(piece) <= _LONGEST_LITERAL for piece in form if isinstance(piece, str))


def _has_words(form: Form) -> bool:
    return any(isinstance(piece, str) and _WORDS.search(piece) for piece in form)
