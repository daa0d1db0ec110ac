"""What a rule must say, besides `from` and `to`, to carry one field into another."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from semantic._util.yaml_lines import scalar
from semantic.errors import SemanticError
from semantic.gate import Spellings, UnitExplanation, loosely
from semantic.matching.background import Background, Link
from semantic.matching.words import opposite_words, phrase_key, split_words
from semantic.model import FieldUnit, Json, Kind, Scalar, UnitBasis, ValueType
from semantic.model.quantities import lists_units
from semantic.model.wording import describe_type, listing, show
from semantic.rules import TimeFormat
from semantic.rules.time_patterns import ISO_DATE, TimePattern
from semantic.rules.times import DATE_FORMATS
from semantic.units import conversion, guess_unit, hundredth_of, read_scale, unit_or_none
from semantic.units.guessing.layouts import date_layout

from .field_paths import FieldPath
from .flags import flag_values, opposite_sense

_TIME_WORDS = frozenset(["at", "date", "datetime", "epoch", "since", "time", "timestamp", "unix", "until"])
_CASTABLE = frozenset([Kind.TEXT, Kind.NUMBER])
_EPOCH = re.compile(r"epoch|unix|1970|posix", re.IGNORECASE)

BLANK = "?"
"""Stands in a drafted rule for what only a person can say."""
NO_ROW = "GAP: no row for"
# Each of these says what a number stands for, whatever its units.
_READINGS = ("scale", "offset", "values", "from_format", "to_format")


@dataclass(frozen=True, slots=True)
class Question:
    """What a rule between two fields must settle: a unit, a scale, a time format, a table or a flag's sense."""

    cause: str
    suggested: dict[str, Json]
    other_answers: tuple[str, ...] = _READINGS
    choices: dict[str, dict[str, Json]] = field(default_factory=dict)
    """Every answer, by what it means, where there are only a few."""

    def is_answered_by(self, keys: Collection[str]) -> bool:
        return any(each in keys for each in (*self.suggested, *self.other_answers))


@dataclass(slots=True)
class Proposal:
    keys: dict[str, Json] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    needed: bool = False
    """Whether the alignment alone could not carry the value."""
    open_question: bool = False
    """Whether a person must complete the rule before it is safe."""
    questions: list[Question] = field(default_factory=list)
    """Those that a bare move would leave open."""

    def require(self, note: str, **keys: Json) -> None:
        self.ask(note, **keys)
        self.questions.append(Question(note, keys))

    def ask(self, note: str, **keys: Json) -> None:
        self.keys |= keys
        self.notes.append(note)
        self.needed = self.open_question = True


def propose(start: FieldPath, end: FieldPath, units: UnitExplanation, background: Background) -> Proposal:
    proposal = Proposal()
    own, theirs = start.field.value.element, end.field.value.element
    if (
        _propose_sense(proposal, start, end)
        or _propose_layouts(proposal, start, end)
        or _propose_times(proposal, start, end)
    ):
        return proposal
    if lists_units(own) and lists_units(theirs):
        if own.choices != theirs.choices:
            proposal.require("these are units: drop it, and give the numbers that it measures from_unit and to_unit")
    elif theirs.choices is not None:
        _propose_table(proposal, own, theirs, background)
    elif extra := _kinds(own) - _kinds(theirs):
        # A move casts between text and numbers, which may make texts of identifiers.
        kinds = f"{describe_type(own)} here, {describe_type(theirs)} there"
        if extra & _CASTABLE and _kinds(theirs) & _CASTABLE:
            proposal.ask(f"{kinds}; the rule casts, so check that the meaning stays")
        else:
            proposal.ask(kinds, values={})
            if _kinds(own) | _kinds(theirs) <= {*_CASTABLE, Kind.BOOLEAN}:
                proposal.questions.append(Question(kinds, {"values": BLANK}))
    if units.refusal or not (start.field.names_unit or end.field.names_unit):
        _propose_units(proposal, start, end, units)
    if start.field.value.kind is Kind.LIST and end.field.value.kind not in (Kind.LIST, Kind.ANY, Kind.UNION):
        proposal.notes.append("a list is rejected there; `join` would make it one string")
    return proposal


def way_to_reshape(start: FieldPath, end: FieldPath) -> str:
    """For a move that can't deliver, the keys that might."""
    is_object, wants_object = (each.field.value.element.kind is Kind.OBJECT for each in (start, end))
    ways = []
    if start.is_list and not end.is_list:
        if is_object and wants_object:
            ways.append("add from_pairs=[KEY, VALUE] to make one object of the list")
        elif not is_object:
            ways.append("add join=SEPARATOR to make one text of the list")
        ways.append(f"move one item, {start.pointer()}/0")
    if is_object != wants_object:
        holder = start if is_object else end
        ways.append(f"name a field inside {holder.pointer()}{'/*' * holder.is_list}")
        ways.append("add encode=json to send it as JSON text" if is_object else "add decode=json if it is JSON text")
    advice = f"You could {'; or '.join(ways)}. " if ways else ""
    return f"{advice}`semantic rules-schema` describes every key of a rule"


def _kinds(value: ValueType) -> set[Kind]:
    """Of single values, in any option."""
    element = value.element
    if element.kind is Kind.UNION:
        return {kind for option in element.options for kind in _kinds(option)}
    if element.kind is Kind.ANY:
        return {Kind.TEXT, Kind.NUMBER, Kind.BOOLEAN, Kind.OBJECT}
    return {Kind.NUMBER if element.is_numeric else element.kind}


def _propose_sense(proposal: Proposal, start: FieldPath, end: FieldPath) -> bool:
    if not ((cause := opposite_sense(start, end)) and (flags := flag_values(start, end))):
        return False
    (yes, no), (their_yes, their_no) = flags
    tables: dict[str, Json] = {"inverted": {yes: their_no, no: their_yes}, "the same": {yes: their_yes, no: their_no}}
    either = " or ".join(f"{scalar(table)} if {meaning}" for meaning, table in tables.items())
    proposal.ask(f"{cause}; values is {either}", values=BLANK)
    choices = {meaning: {"values": table} for meaning, table in tables.items()}
    proposal.questions.append(Question(cause, {"values": BLANK}, (), choices))
    return True


def _is_epoch(place: FieldPath) -> bool:
    return bool(_EPOCH.search(f"{place.field.name} {place.description}"))


def _time_format(place: FieldPath, other: FieldPath) -> TimeFormat | None:
    value, words = place.field.value.element, split_words(f"{place.field.name} {place.description}")
    if value.kind is Kind.TEXT:
        beside_an_epoch = _is_epoch(other) and other.field.value.element.is_numeric and not _is_epoch(place)
        is_iso = value.format in ("date-time", "local-date-time") or "8601" in words
        return TimeFormat.ISO8601 if is_iso or (beside_an_epoch and not value.format) else None
    beside_a_time = other.field.value.element.format in ("date-time", "local-date-time")
    named_a_time = not _TIME_WORDS.isdisjoint(split_words(place.field.name))
    if not value.is_numeric or not (_is_epoch(place) or beside_a_time or named_a_time):
        return None
    in_milliseconds = any(word == "ms" or word.startswith("milli") for word in words)
    return TimeFormat.EPOCH_MS if in_milliseconds else TimeFormat.EPOCH_S


def _words(place: FieldPath) -> str:
    return f"{place.description}. {place.field.remarks}"


def _described_pattern(place: FieldPath) -> TimePattern | None:
    value = place.field.value.element
    is_plain_text = value.kind is Kind.TEXT and not value.format and value.choices is None
    return TimePattern.of_layout(date_layout(_words(place))) if is_plain_text else None


def _propose_layouts(proposal: Proposal, start: FieldPath, end: FieldPath) -> bool:
    """Where a description gives a layout that is not ISO 8601's, such as DD/MM/YYYY."""
    patterns = _described_pattern(start), _described_pattern(end)
    if patterns[0] == patterns[1] or all(each.text.startswith(ISO_DATE.text) for each in patterns if each):
        return False
    keys: dict[str, Json] = {}
    for side, pattern, place, other in zip(("from", "to"), patterns, (start, end), (end, start), strict=True):
        if pattern:
            keys[f"{side}_format"] = pattern.text
        elif place.field.value.element.format not in DATE_FORMATS:
            if not (format := _time_format(place, other)):
                return False
            keys |= {f"{side}_format": format, "to_zone" if side == "from" else "from_zone": BLANK}
    proposal.keys |= keys
    proposal.needed = True
    proposal.questions.append(Question("the two write a date differently", keys))
    if BLANK in keys.values():
        proposal.ask("say in which zone the date is, such as Europe/Berlin")
    return True


def _propose_times(proposal: Proposal, start: FieldPath, end: FieldPath) -> bool:
    formats = _time_format(start, end), _time_format(end, start)
    both_epochs = _is_epoch(start) and _is_epoch(end)
    if None in formats or formats[0] == formats[1] or not (TimeFormat.ISO8601 in formats or both_epochs):
        return False
    proposal.keys |= {"from_format": formats[0], "to_format": formats[1]}
    proposal.needed = True
    proposal.questions.append(Question("the two write a time differently", dict(proposal.keys), (*_READINGS, "cast")))
    for place, format in zip((start, end), formats, strict=True):
        if format is TimeFormat.EPOCH_S and "second" not in place.description.casefold():
            proposal.ask(f"check that {place.field.name} counts seconds, and not milliseconds")
        if format is TimeFormat.ISO8601 and not place.field.value.element.format:
            proposal.notes.append(f"check that {place.field.name} is ISO 8601")
    return True


def _propose_table(proposal: Proposal, own: ValueType, theirs: ValueType, background: Background) -> None:
    options = [choice.value for choice in theirs.choices or ()]
    if own.choices is None and own.kind is not Kind.BOOLEAN:
        proposal.notes.append(f"only {listing(map(show, options))} pass")
        return
    values: list[Scalar] = [choice.value for choice in own.choices or () if choice.value is not None] or [True, False]
    spellings = Spellings(values, options)
    spelt = {value: _spelt_alike(value, options, spellings) for value in values}
    if all(len(found) == 1 for found in spelt.values()):
        return
    spare = [each for each in options if not any(each in found for found in spelt.values())]
    meant = {
        value: spelt[value] or [each for each in spare if _mean_alike(value, each, background)] for value in values
    }
    table = {value: found[0] for value, found in meant.items() if len(found) == 1}
    proposal.keys["values"], proposal.needed = table, True
    cause = f"the receiver takes only {listing(map(show, options))}"
    proposal.questions.append(Question(cause, {"values": table or BLANK}, (*_READINGS, "case")))
    if guessed := [value for value in table if not spelt[value]]:
        proposal.notes.append(f"GUESS: the row for {listing(map(show, guessed))}")
    if len(table) < len(values):
        unused = listing(show(each) for each in options if each not in table.values()) or "none"
        lacking = listing(show(value) for value in values if value not in table)
        proposal.notes.append(f"{NO_ROW} {lacking}; the receiver's unused values: {unused}")
        proposal.open_question = not table


def _spelt_alike(value: Scalar, options: list[Scalar], spellings: Spellings) -> list[Scalar]:
    identical = [each for each in options if show(each) == show(value)]
    return identical if identical or not isinstance(value, str) else [*spellings.of(value)]


def _mean_alike(value: Scalar, other: Scalar, background: Background) -> bool:
    if not (isinstance(value, str) and isinstance(other, str)) or opposite_words(value, other):
        return False
    if loosely(value) == loosely(other):
        return False  # Their case may be the meaning.
    one, another = phrase_key(value), phrase_key(other)
    shorter, longer = sorted((one, another), key=len)
    # CREATED_AT and created: one is the other with a word to spare.
    extends = longer[: len(shorter)] == shorter and len(longer) <= len(shorter) + 1
    return bool(shorter) and (extends or background.link(one, another) is Link.SAME)


def _propose_units(proposal: Proposal, start: FieldPath, end: FieldPath, units: UnitExplanation) -> None:
    """An approved rule lets a number through where only one side hints at a unit, so that leaves the rule open."""
    if proposal.keys.get("values") or not (units.refusal or units.assumption):
        return
    own, theirs = start.field.unit, end.field.unit
    sure = [unit and unit.basis is not UnitBasis.HINTED for unit in (own, theirs)]
    if all(sure):
        proposal.ask(units.lines[-1])
        proposal.questions.append(Question(units.lines[-1], {}, (*_READINGS, "from_unit", "to_unit")))
        return
    if not (own or theirs) or _is_fraction(start) or _is_fraction(end):
        proposal.ask(cause := "; ".join(units.lines[:2]), scale=BLANK)
        proposal.questions.append(Question(cause, {"scale": BLANK}, (*_READINGS, "from_unit", "to_unit")))
        return
    texts = _usable_unit(start), _usable_unit(end)
    clash = _clash(*texts)
    ends = zip(("from_unit", "to_unit"), (own, theirs), sure, texts, reversed(texts), strict=True)
    for key, unit, is_sure, text, other_text in ends:
        if not is_sure:
            side = "sender" if key == "from_unit" else "receiver"
            cause = f"state the {side}'s unit: {_guess_in_words(unit, other_text)}{clash and f', but {clash}'}"
            proposal.require(cause, **{key: text if text and not clash else BLANK})


def unit_questions(start: FieldPath, end: FieldPath, keys: dict[str, Json]) -> list[Question]:
    """For a move that names a unit which does not convert to the other side's. No further key answers that."""
    declared = start.field.unit, end.field.unit
    known = (each.text if each and each.basis is not UnitBasis.HINTED else None for each in declared)
    texts = (keys.get(key, text) for key, text in zip(("from_unit", "to_unit"), known, strict=True))
    clash = not keys.keys().isdisjoint(("from_unit", "to_unit")) and _clash(*texts)
    return [Question(clash, {}, ())] if clash else []


def _is_fraction(place: FieldPath) -> bool:
    """Whether its words hint at a percentage, and yet say that it runs from 0 to 1."""
    unit = place.field.unit
    return bool(unit and unit.basis is UnitBasis.HINTED and read_scale(place.field.name, _words(place)).is_fraction)


def _usable_unit(place: FieldPath) -> str | None:
    """None for a hint that is not the whole unit, such as the USD of "USD millions", or cents of no currency."""
    unit = place.field.unit
    if unit and unit.basis is UnitBasis.HINTED:
        guess = guess_unit(place.field.name, _words(place))
        return None if (guess and guess.is_partial) or not unit_or_none(unit.text) else unit.text
    return unit.text if unit else None


def _clash(own: str | None, theirs: str | None) -> str:
    """Why the two units do not convert. Only the gate knows whether a field holds differences, or gauge pressures."""
    one, other = (unit_or_none(text) if text else None for text in (own, theirs))
    try:
        if one and other:
            conversion(one.read_for(other), other.read_for(one))
    except SemanticError as error:
        return error.detail
    return ""


def _guess_in_words(unit: FieldUnit | None, other_text: str | None) -> str:
    if unit is None:
        return "it declares none"
    if unit_or_none(unit.text):
        return f"{unit.clue} suggests {unit.text}"
    other = unit_or_none(other_text) if other_text else None
    is_currency = other and other.is_money and other.scale == 1
    example = (
        f"for cents of {other}, write {hundredth_of(other)}" if other and is_currency else "write euro_cent or the like"
    )
    return f"{unit.clue} names no currency; {example}"
