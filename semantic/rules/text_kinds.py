"""The kinds of rule that put text together and take it apart. Only a lossy one gives two sets of parts one text."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations
from typing import Self

from semantic.errors import Code, SemanticError
from semantic.model import ANY, Json, Kind, ValueType
from semantic.model.pointers import NEW_LAST
from semantic.model.wording import listing, show

from .keys import ANY_TEXT, SOME_TEXT, TRUE, FileValue, KeyType, rule_key
from .operand import Operand
from .rule_kind import ABSENT, TEXT, RuleKind
from .templates import Template, outside_quotes, quoted, split_outside_quotes, unquoted

_TEXTS = ValueType(Kind.LIST, item=TEXT, demands_array=True)
_LEFT_OUT = "_"
_JOIN = "{from: [/owner, /repo], to: /project, join: /}"
_SPLIT = "{from: /project, to: [/owner, /repo], split: /}"
_OR_LOSSY = "; add `lossy: true` to the rule if nobody needs to tell the parts apart"
_ONE_EMPTY_TEXT = f"one empty text, which joins to the same as no item at all{_OR_LOSSY}"
_QUOTE_OR_NOT = "add `quote: true` to the rule to read it without them, or `quote: false` to keep them as text"


def _read_templates(templates: FileValue) -> tuple[Template, ...]:
    """Those with the most fixed text come first."""
    found = []
    for each in templates.one_or_more():
        try:
            found.append(Template.of(SOME_TEXT.read(replace(each, at=templates.at))))
        except SemanticError:
            raise
        except ValueError as error:
            raise each.error(f"the template {each} {error}") from None
    return tuple(sorted(found, key=lambda template: -sum(map(len, template.literals))))


def _read_quote(quote: FileValue) -> str:
    if isinstance(quote.value, bool):
        return '"' if quote.value else ""
    if not (quote.value and isinstance(quote.value, str)):
        raise quote.error(f"`quote` is true, false, or further characters that call for quotes, not {quote}")
    return f'"{quote.value}'


_TEMPLATES = KeyType(
    _read_templates, {"anyOf": [SOME_TEXT.schema, {"type": "array", "minItems": 1, "items": SOME_TEXT.schema}]}
)


@dataclass(frozen=True)
class _TextRule(RuleKind):
    quote: str | None = rule_key(
        KeyType(_read_quote, {"anyOf": [{"type": "boolean"}, SOME_TEXT.schema]}),
        "Writes or reads double quotes around a part that contains a separator. A string lists more characters that"
        " need quotes. With false, quotes are plain text.",
        '{from: /tags, to: /tag_list, join: ",", quote: true}',
    )
    """The characters that call for quotes, besides the separators. None where the rule does not say."""


@dataclass(frozen=True)
class _Composing(_TextRule):
    combines, converts_inputs, result_type = True, True, TEXT
    join: str | None = rule_key(ANY_TEXT, "Joins values or list items with this separator.", _JOIN)
    lossy: bool = rule_key(
        TRUE,
        "Accepts that the parts can't be told apart afterwards.",
        '{from: [/first, /last], to: /full_name, join: " ", lossy: true}',
        False,
    )
    parts: tuple[ValueType, ...] = field(default=(), compare=False)
    """The type of each part, or of all the items of a list."""

    def fitted(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Self:
        is_changed = self.converts or self.case
        return replace(self, parts=tuple(ANY if is_changed else source.type.element for source in sources))

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        yield from super().check(sources, targets)
        if self.quote and self.join == "":
            yield "`quote` needs a separator"

    def _ends_at_separator(self, part: str) -> bool:
        separator = self.join or ""
        searched = outside_quotes(part) if self.quote else part
        return (searched + separator).find(separator) == len(part) and not (self.quote and '"' in searched)

    def _ambiguity(self, part: str) -> str:
        if not self.join:
            return f"can't be joined without a separator, as nothing shows where {part} ends{_OR_LOSSY}"
        cause = f"{part} holds {show(self.join)}, as other parts would give the same text"
        return f"can't be joined where {cause}{_OR_LOSSY}"


@dataclass(frozen=True)
class JoinRule(_Composing):
    """
    >>> JoinRule(join="/").evaluate(["acme", "site"])
    ['acme/site']
    """

    title, marker, example = "a join", "join", _JOIN

    @property
    def input_type(self) -> ValueType:
        return _TEXTS if len(self.sources) == 1 else TEXT

    @property
    def may_gather(self) -> bool:
        return len(self.sources) == 1

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        if self.quote:
            inputs = [part if self._needs_no_quotes(part) else quoted(part) for part in inputs]
        if self.lossy:
            return [(self.join or "").join(inputs)]
        if len(self.sources) == 1 and inputs == [""]:
            raise SemanticError(Code.WRONG_TYPE, f"holds {_ONE_EMPTY_TEXT}")
        for position, part in enumerate(inputs):
            if not (self._ends_at_separator(part) or self._is_delimited(position, len(inputs))):
                raise SemanticError(Code.WRONG_TYPE, self._ambiguity(show(part)))
        return [(self.join or "").join(inputs)]

    def risks(self) -> Iterator[tuple[Code, str]]:
        if self.lossy:
            return
        count, separator = len(self.parts), self.join or ""
        for position, part in enumerate(self.parts):
            if not (self.quote or self._is_delimited(position, count) or _lacks(part, separator)):
                yield Code.WRONG_TYPE, self._ambiguity("a part")
        if count == 1 and not (self.parts[0].min_length or _lacks(self.parts[0], separator)):
            yield Code.WRONG_TYPE, f"may hold {_ONE_EMPTY_TEXT}"

    def _needs_no_quotes(self, part: str) -> bool:
        """One that has quotes of its own, as in `"Roe, Jo" <j@example.org>`, keeps them."""
        is_plain = set(outside_quotes(part)).isdisjoint(self.quote or "")
        return is_plain and self._ends_at_separator(part) and unquoted(part) == part

    def _is_delimited(self, position: int, count: int) -> bool:
        """Whether it is clear where a part ends, whatever it holds: by its own width, or by that of all after it."""
        widths = self._has_one_width or (False,) * count
        return widths[0] if len(self.sources) == 1 else widths[position] or all(widths[position + 1 :])

    @cached_property
    def _has_one_width(self) -> tuple[bool, ...]:
        return tuple(map(_has_one_width, self.parts))

    def describe(self, targets: str) -> str:
        return f"joined into {targets}"


@dataclass(frozen=True)
class TemplateRule(_Composing):
    title, marker, has_names, input_type = "a template", "template", True, TEXT
    example = '{from: [/name, /email], to: /From, template: ["{name} <{email}>", "{email}"], quote: ",;:()[]"}'
    template: tuple[Template, ...] = rule_key(
        _TEMPLATES, "Fills in a template. Of several, it uses the one with exactly the parts sent.", example
    )

    @property
    def may_gather(self) -> bool:
        return self.join is not None

    def is_optional(self, position: int) -> bool:
        return any(self.names[position] not in each.names for each in self.template)

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        yield from super().check(sources, targets)
        yield from _check_names(self.template, self.names, "from")
        if len({frozenset(each.names) for each in self.template}) < len(self.template):
            yield "two templates have the same parts; give each a rule with its own `when`"

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        counts = [len(each) for each in inputs if isinstance(each, list)]
        if not counts:
            return [self._filled(inputs)]
        rows = ([each[index] if isinstance(each, list) else each for each in inputs] for index in range(counts[0]))
        texts = list(map(self._filled, rows))
        for text in texts:
            if not (self.lossy or (text and self._ends_at_separator(text))):
                raise SemanticError(Code.WRONG_TYPE, self._ambiguity(show(text)))
        return [(self.join or "").join(texts)]

    def risks(self) -> Iterator[tuple[Code, str]]:
        types, (template, *others) = dict(zip(self.names, self.parts, strict=True)), self.template
        ends = zip(template.names[:-1], template.literals[1:], strict=False)
        if self.lossy:
            if others or (self.may_gather and len(types) > 1):
                yield Code.MISSING_FIELD, "passes only where it has exactly the parts of a template"
        elif others or self.may_gather or not (self.quote or all(_lacks(types[name], end) for name, end in ends)):
            yield (
                Code.WRONG_TYPE,
                f"passes only where it fills a template, and no other parts give that text{_OR_LOSSY}",
            )

    def _filled(self, inputs: list[Json]) -> str:
        sent = {name: part for name, part in zip(self.names, inputs, strict=True) if part is not ABSENT}
        template = next((each for each in self.template if sent.keys() == set(each.names)), None)
        if template is None:
            detail = f"has just {listing(sent)}, and the rule's templates are {listing(map(str, self.template))}"
            raise SemanticError(Code.MISSING_FIELD, detail)
        parts = [sent[name] for name in template.names]
        text = template.fill([part if self._special.isdisjoint(part) else quoted(part) for part in parts])
        if not self.lossy and _reading(self.template, text, has_quotes=bool(self.quote)) != (template, parts):
            detail = f"gives {show(text)}, as other values would too, since a part holds the template's own text"
            raise SemanticError(Code.WRONG_TYPE, detail + _OR_LOSSY)
        return text

    @cached_property
    def _special(self) -> set[str]:
        """The characters for which a part is quoted."""
        fixed = [*(literal for each in self.template for literal in each.literals), self.join or ""]
        return set(self.quote).union(*(each.strip() or each for each in fixed)) if self.quote else set()

    def describe(self, targets: str) -> str:
        return f"written into {targets}"


@dataclass(frozen=True)
class _Decomposing(_TextRule):
    distributes, input_type = True, TEXT
    split: str = rule_key(SOME_TEXT, "Splits a string into parts, or with one `to` into a list.", _SPLIT)

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        text = inputs[0]
        if self.quote is None and '"' in text and self._quotes_matter(text):
            raise SemanticError(Code.WRONG_TYPE, f"has a part in double quotes, in {show(text)}; {_QUOTE_OR_NOT}")
        return self._results(text, has_quotes=bool(self.quote))

    def _results(self, text: str, *, has_quotes: bool) -> list[Json]:
        raise NotImplementedError

    def _pieces(self, text: str, *, has_quotes: bool) -> list[str]:
        return split_outside_quotes(text, self.split) if has_quotes else text.split(self.split)

    def _quotes_matter(self, text: str) -> bool:
        """Whether `quote: true` would give other parts. A quote inside a word, as in `5" nail`, opens none."""
        readings = {}
        for has_quotes in True, False:
            with suppress(SemanticError):
                readings[has_quotes] = self._results(text, has_quotes=has_quotes)
        if True not in readings or readings[True] == readings.get(False):
            return False
        parts = (part for each in readings.get(False, ()) for part in (each if isinstance(each, list) else [each]))
        return False not in readings or any(part is not ABSENT and part.lstrip().startswith('"') for part in parts)


@dataclass(frozen=True)
class SplitRule(_Decomposing):
    """
    >>> SplitRule(targets=(("owner",), ("name",)), split="/").evaluate(["acme/site"])
    ['acme', 'site']
    >>> SplitRule(targets=(("labels",),), split=",").evaluate(["bug,ui"])
    [['bug', 'ui']]
    """

    title, marker, example = "a split", "split", _SPLIT
    whole: ValueType = field(default=ANY, compare=False)
    """The type of the text that it splits."""

    @property
    def result_type(self) -> ValueType:
        return _TEXTS if len(self.targets) == 1 else TEXT

    @property
    def pads_parts(self) -> bool:
        # The 05 of 12.05 is not the 5 of 12.5.
        return len(self.targets) > (2 if self.split in (".", ",") else 1)

    def fitted(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Self:
        return replace(self, whole=sources[0].type.element)

    def _results(self, text: str, *, has_quotes: bool) -> list[Json]:
        pieces = self._pieces(text, has_quotes=has_quotes) if text else []
        parts: list[Json] = [unquoted(piece) if has_quotes else piece for piece in pieces]
        if len(self.targets) == 1:
            return [parts]
        if len(parts) != len(self.targets):
            wanted = f"{len(self.targets)} parts with {show(self.split)} between them"
            raise SemanticError(Code.WRONG_TYPE, f"must have {wanted}, and has {len(parts)}")
        return parts

    def risks(self) -> Iterator[tuple[Code, str]]:
        if len(self.targets) > 1:
            yield Code.WRONG_TYPE, f"passes only with {len(self.targets)} parts"
        if self.quote is None and not _lacks(self.whole, '"'):
            yield Code.WRONG_TYPE, f"may have a part in double quotes; {_QUOTE_OR_NOT}"

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        yield from super().check(sources, targets)
        if len(targets) == 1 and targets[0].type.kind not in (Kind.LIST, Kind.ANY, Kind.UNION):
            yield f"split gives a list, and {targets[0].name} takes one value; give a `to` for each part"

    def describe(self, targets: str) -> str:
        return f"split into {targets}"


@dataclass(frozen=True)
class ParseRule(_Decomposing):
    title, marker, has_names, result_type = "a parse", "parse", True, TEXT
    example = '{from: /From, to: [/name, /email], parse: ["{name} <{email}>", "{email}"], quote: true}'
    parse: tuple[Template, ...] = rule_key(
        _TEMPLATES, "Parses a string by a template. Of several, it uses the match with most literal text.", example
    )

    @property
    def pads_parts(self) -> bool:
        return all(len(each.names) > (2 if {".", ","} & set(each.literals) else 1) for each in self.parse)

    @property
    def makes_items(self) -> bool:
        return bool(self.split)

    def is_optional(self, position: int) -> bool:
        return any(self.names[position] not in each.names for each in self.parse)

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        yield from super().check(sources, targets)
        yield from _check_names(self.parse, self.names, "to", _LEFT_OUT)
        for template in self.parse:
            if twice := [name for name in self.names if template.names.count(name) > 1]:
                yield f"{template} has {twice[0]} twice"
        if self.split and not all(NEW_LAST in target for target in self.targets):
            yield "with `split`, each piece is a new item, so each `to` needs a -, as in /cc/-/email"

    def _results(self, text: str, *, has_quotes: bool) -> list[Json]:
        results = []
        for piece in self._pieces(text, has_quotes=has_quotes) if self.split else [text]:
            reading = _reading(self.parse, piece, has_quotes=has_quotes) if piece or not self.split else None
            if reading is None:
                raise SemanticError(Code.WRONG_TYPE, f"must be {self._forms}, not {show(piece)}")
            template, parts = reading
            if template.parts_of(piece, has_quotes=has_quotes, from_right=True) != parts:
                raise SemanticError(Code.WRONG_TYPE, f"has {show(piece)}, which fits {template} in several ways")
            found = dict(zip(template.names, parts, strict=True))
            results += [found.get(name, ABSENT) for name in self.names]
        return results

    def risks(self) -> Iterator[tuple[Code, str]]:
        yield Code.WRONG_TYPE, f"passes only where it is {self._forms}"

    @property
    def _forms(self) -> str:
        return f"of the form {' or '.join(map(str, self.parse))}"

    def describe(self, targets: str) -> str:
        return f"parsed into {targets}"


def _reading(templates: Sequence[Template], text: str, *, has_quotes: bool) -> tuple[Template, list[str]] | None:
    readings = ((each, each.parts_of(text, has_quotes=has_quotes)) for each in templates)
    return next(((template, parts) for template, parts in readings if parts), None)


def _check_names(templates: Sequence[Template], names: Sequence[str], end: str, *unused: str) -> Iterator[str]:
    used = {name for each in templates for name in each.names}.difference(unused)
    if used != set(names):
        yield f"the template has the parts {listing(sorted(used))}, and `{end}` gives {listing(names)}"


def _has_one_width(part: ValueType) -> bool:
    """Or else its values are listed, and none starts or ends another."""
    if part.choices is None:
        return part.kind is Kind.TEXT and (part.min_length == part.max_length or part.format in ("date", "uuid"))
    texts = [str(choice.value) for choice in part.choices]
    return not any(one.startswith(other) or one.endswith(other) for one, other in permutations(texts, 2))


def _lacks(part: ValueType, separator: str) -> bool:
    """Whether no value of the type is empty, or holds any of the separator."""
    if part.choices is not None:
        texts = [str(choice.value) for choice in part.choices]
    elif part.is_numeric:
        texts = ["0123456789" + "." * (part.kind is Kind.NUMBER) + "-" * (part.interval[0] < 0)]
    else:
        return False
    return bool(separator) and all(text and set(text).isdisjoint(separator) for text in texts)
