"""A mapping as every alignment format spells it, and the status that such a row has."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum

from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Alignment, Mapping, Method, Relation, Status, Temperature
from semantic.model.alignment import DEMOTED

from .checksums import Checksum
from .predicates import CLOSE_MATCH, METHODS, NO_TERM, PREDICATES, PUT_ON_HOLD, RELATIONS, is_other_relation, local_name
from .spreadsheets import read_date

EXTENSIONS = ("operation", "likely", "in_bulk", "temperature", "fingerprints", "checksum")
"""What every format keeps under these very names. Where the checksum no longer fits, a person has changed the row."""

_STATUSES = {
    **{status.value: status for status in Status},
    "accept": Status.ACCEPTED,
    "reject": Status.REJECTED,
}
_FINGERPRINTS = re.compile(r"f([0-9a-f]{8})-([0-9a-f]{8})")
_YES, _NO = ("yes", "y", "true", "1"), ("", "no", "n", "false", "0")
WAITING = "for review, unused by the gate"
"""Part of the warning about guesses."""
_NOTES_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Row:
    """A mapping as a file spells it. Empty text is an absent value."""

    source: str
    target: str
    predicate: str
    negated: bool = False
    confidence: str = ""
    status: str = ""
    agreement: str = ""
    """How far its reviewer agrees with it."""
    method: str = ""
    evidence: tuple[str, ...] = ()
    source_label: str = ""
    target_label: str = ""
    decided_by: str = ""
    decided_at: str = ""
    extensions: dict[str, str] = field(default_factory=lambda: dict.fromkeys(EXTENSIONS, ""))
    """By their names in `EXTENSIONS`."""
    from_first_release: bool = False
    """Whether its shape, though it has no checksum, shows that it was written when the matcher accepted rows."""
    line: int | None = None

    @property
    def is_disputed(self) -> bool:
        """SSSOM's agreement runs from -1 to 1, and 0 is unsure."""
        return not _fraction(self.agreement) > 0

    @property
    def is_mapping(self) -> bool:
        """Not if it says that a term has no match, or, with no status, relates two in a way that no message follows."""
        is_other = is_other_relation(self.predicate) and not (self.status or self.negated)
        return not (is_other or NO_TERM in (self.source, self.target))


class _Weight(IntEnum):
    """Of several rows for one pair of terms, only the heaviest count."""

    WAITING = 0
    IMPLIED = 1
    DECIDED = 2
    NEGATED = 3


def rows_of(alignment: Alignment) -> list[Row]:
    """Rows that stay safe in a tool that drops the status: no guess among them reads as a decision."""
    accepted = {each.key for each in alignment if each.status == Status.ACCEPTED}
    # A negated row beats every other for its pair, and so would undo the relation chosen in its place.
    kept = (each for each in alignment if each.status != Status.REJECTED or each.key not in accepted)
    return [_row_of(mapping) for mapping in kept]


def _row_of(mapping: Mapping) -> Row:
    method = METHODS.get(mapping.method.casefold(), Method.UNSPECIFIED)
    # Without our extensions, these would read as accepted everywhere.
    on_hold = mapping.status == Status.REVIEW and method == Method.MANUAL
    limited = mapping.operation and mapping.is_decision and method in (Method.MANUAL, Method.UNSPECIFIED)
    return Row(
        mapping.source,
        mapping.target,
        PREDICATES[Relation(mapping.relation)],
        negated=mapping.status == Status.REJECTED,
        confidence=str(written_confidence(mapping)),
        status=str(mapping.status),
        method=PUT_ON_HOLD if on_hold or limited else str(method),
        evidence=mapping.evidence,
        source_label=mapping.source_label,
        target_label=mapping.target_label,
        decided_by=mapping.decided_by or "",
        decided_at=mapping.decided_at or "",
        extensions=extensions_of(mapping),
    )


def extensions_of(mapping: Mapping) -> dict[str, str]:
    return {
        "operation": mapping.operation or "",
        # Not `true`, which a spreadsheet would translate.
        "likely": "yes" if mapping.likely else "",
        "in_bulk": "yes" if mapping.is_bulk_acceptance else "",
        "temperature": mapping.temperature or "",
        "fingerprints": "f{}-{}".format(*mapping.fingerprints) if mapping.fingerprints else "",
        "checksum": str(Checksum.of(mapping)),
    }


def written_confidence(mapping: Mapping) -> float:
    return 0.99 if mapping.status == Status.REVIEW and mapping.confidence >= 1 else mapping.confidence


def alignment_of(
    rows: Iterable[Row], file: str, source_name: str = "", target_name: str = "", *, notes: Iterable[str] = ()
) -> Alignment:
    reader = _RowReader(file, notes)
    by_pair: dict[tuple[frozenset[str], str], list[tuple[_Weight, Mapping]]] = defaultdict(list)
    lines: dict[tuple[str, str, str | None], int] = {}
    for row in rows:
        if weighed := reader.read(row):
            lines |= {weighed[1].key: row.line} if row.line else {}
            by_pair[frozenset((row.source, row.target)), row.extensions["operation"]].append(weighed)
    mappings = tuple(mapping for rivals in by_pair.values() for mapping in _prevailing(rivals))
    warnings = (*reader.warnings(), *_waiting(mappings, file))
    return Alignment(mappings, source_name, target_name, warnings=warnings, lines=lines)


def _prevailing(rivals: list[tuple[_Weight, Mapping]]) -> Iterable[Mapping]:
    """One mapping for each relation among the heaviest rows. Where they disagree, the rejection stands."""
    heaviest, first = max(weight for weight, _ in rivals), rivals[0][1]
    kept = [mapping for weight, mapping in rivals if weight == heaviest]
    by_relation: dict[str, Mapping] = {}
    for mapping in sorted(kept, key=lambda each: (each.status != Status.REJECTED, -each.confidence)):
        turned = mapping if mapping.source == first.source else mapping.reversed()
        by_relation.setdefault(turned.relation, mapping)
    return by_relation.values()


def _waiting(mappings: tuple[Mapping, ...], file: str) -> list[str]:
    count = sum(mapping.status == Status.REVIEW for mapping in mappings)
    how = "confirm them with `semantic review`, or set a row's status (the column ext_status in SSSOM) to accepted"
    if demoted := len(Alignment(mappings).demoted):
        how = f"an earlier release accepted {demoted} of them without review, and `semantic review --likely` "
        how += "reassesses those and accepts the likely ones"
    waits = "waits" if count == 1 else "wait"
    return [f"{file}: {count} of {len(mappings)} rows {waits} {WAITING}; {how}"] if count else []


class _RowReader:
    def __init__(self, file: str, notes: Iterable[str]) -> None:
        self._file = file
        self._notes = list(notes)

    def warnings(self) -> list[str]:
        more = len(self._notes) - _NOTES_SHOWN
        return self._notes[:_NOTES_SHOWN] + ([f"{self._file}: {more} more warnings of these kinds"] if more > 0 else [])

    def read(self, row: Row) -> tuple[_Weight, Mapping] | None:
        if not row.source or not row.target or not row.predicate:
            raise self._error(row, "a mapping needs a source term, a relation and a target term")
        if not row.is_mapping:
            if NO_TERM not in (row.source, row.target):
                self._note(row, f"left out, since {_no_relation(row)}")
            return None
        relation = RELATIONS.get(row.predicate.casefold(), Relation.EQUIVALENT if row.negated else None)
        if relation is None:
            raise self._error(row, _no_relation(row))
        named = local_name(row.method)
        fingerprints = _FINGERPRINTS.fullmatch(row.extensions["fingerprints"].lower())
        mapping = Mapping(
            row.source,
            row.target,
            relation,
            self._confidence(row),
            evidence=row.evidence,
            method=METHODS.get(named.casefold(), named or Method.UNSPECIFIED),
            source_label=row.source_label,
            target_label=row.target_label,
            decided_by=row.decided_by or None,
            decided_at=self._date(row),
            likely=row.extensions["likely"].casefold() in _YES,
            in_bulk=row.extensions["in_bulk"].casefold() not in _NO,
            temperature=self._temperature(row),
            operation=row.extensions["operation"] or None,
            fingerprints=(fingerprints[1], fingerprints[2]) if fingerprints else None,
        )
        return self._judge(row, mapping)

    def _judge(self, row: Row, mapping: Mapping) -> tuple[_Weight, Mapping]:
        stated = self._stated_status(row)
        mapping = replace(mapping, status=stated or _implied_status(row, mapping))
        written = Checksum.read(row.extensions["checksum"])
        edited = written is not None and not written.fits(mapping)
        is_matchers = not written.is_decision if written else row.from_first_release
        if stated and (
            edited or ((stated == Status.REVIEW or row.extensions["operation"]) and mapping.method == PUT_ON_HOLD)
        ):
            mapping = replace(mapping, method=Method.MANUAL)
        elif is_matchers and _is_accepted_unreviewed(row, mapping):
            mapping = replace(mapping.as_guess(), likely=False, evidence=(*mapping.evidence, DEMOTED))
        if written and edited:
            mapping = _as_edited(mapping, written)
        if row.is_disputed and mapping.status == Status.ACCEPTED:
            mapping = replace(mapping, status=Status.REVIEW)
        if row.negated:
            return _Weight.NEGATED, mapping
        if mapping.status == Status.REVIEW:
            return _Weight.WAITING, mapping
        is_explicit = mapping.is_decision and (stated or mapping.method == Method.MANUAL)
        return _Weight.DECIDED if is_explicit else _Weight.IMPLIED, mapping

    def _temperature(self, row: Row) -> Temperature | None:
        word = row.extensions["temperature"].casefold()
        if word not in ("", *Temperature):
            raise self._error(row, f"a temperature is a reading or a difference, not {word[:80]!r}")
        return Temperature(word) if word else None

    def _stated_status(self, row: Row) -> Status | None:
        status = _STATUSES.get(row.status.casefold())
        if row.status and status is None:
            hint = did_you_mean(row.status, Status)
            raise self._error(row, f"the status {row.status[:80]!r} is not accepted, review or rejected{hint}")
        if row.negated and status not in (None, Status.REJECTED):
            raise self._error(
                row, f"its status is {status}, but Not rejects it; change it, or clear predicate_modifier"
            )
        return Status.REJECTED if row.negated else status

    def _confidence(self, row: Row) -> float:
        confidence = _fraction(row.confidence)
        if not 0 <= confidence <= 1:
            raise self._error(row, f"the confidence {row.confidence[:80]!r} is not a number from 0 to 1")
        return confidence

    def _date(self, row: Row) -> str | None:
        date = read_date(row.decided_at) if row.decided_at else None
        if row.decided_at and date is None:
            self._note(row, f"the date {row.decided_at[:80]!r} is ambiguous and is left out; write YYYY-MM-DD")
        return date

    def _error(self, row: Row, detail: str) -> SemanticError:
        which = "" if row.line else f" (the mapping of {row.source[:200] or row.target[:200] or 'no term'})"
        return SemanticError(Code.BAD_ALIGNMENT, detail + which, self._file, row.line)

    def _note(self, row: Row, detail: str) -> None:
        self._notes.append(str(self._error(row, detail)))


def _fraction(cell: str) -> float:
    """1 if the cell is empty, and NaN if it is no number. A comma is the decimal one: no fraction has thousands."""
    text = cell.replace(",", ".")
    try:
        return float(text.removesuffix("%").strip() + "e-2" if text.endswith("%") else text or 1)
    except ValueError:
        return math.nan


def _no_relation(row: Row) -> str:
    name = local_name(row.predicate)
    hint = did_you_mean(name, map(local_name, PREDICATES.values()))
    return f"{name[:80]} says neither equal, narrower nor broader{hint}"


def _as_edited(mapping: Mapping, written: Checksum) -> Mapping:
    """Neither the matcher nor the last reviewer has judged what someone has made of their row."""
    if written.is_signed_by(mapping.decided_by):
        seen = mapping.decided_by, mapping.decided_at
        mapping = replace(mapping, method=Method.MANUAL, decided_by=None, decided_at=None, edited_from=seen)
    return replace(mapping, likely=False, in_bulk=False, fingerprints=None)


def _implied_status(row: Row, mapping: Mapping) -> Status:
    asserted = mapping.method == Method.MANUAL or (mapping.method == Method.UNSPECIFIED and mapping.confidence == 1)
    return Status.ACCEPTED if asserted and row.predicate.casefold() != CLOSE_MATCH.casefold() else Status.REVIEW


def _is_accepted_unreviewed(row: Row, mapping: Mapping) -> bool:
    """Only in the first release did the matcher accept rows of its own."""
    unsigned = (mapping.method == Method.COMPOSITE or not row.method) and mapping.decided_by is None
    return unsigned and mapping.status == Status.ACCEPTED and mapping.is_decision
