"""What a new version of one side's schema does to each of a pair's operations."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from semantic._util.document import document_of, read_document
from semantic.changed_meanings import held_back, meanings_of
from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Concept, Json, Ontology, Rule, RuleEntry, Rules
from semantic.model.operation_rows import terms_used_by
from semantic.ontology import load
from semantic.pair_files import PairFolder, Side
from semantic.pair_files.corrections import corrected
from semantic.translator import Pair, Translator

from .operation_changes import Finding, OperationChanges

Role: TypeAlias = Literal["source", "target"]


@dataclass(frozen=True, slots=True)
class OperationReport:
    operation: str
    breaks: list[str]
    notes: list[str]
    """Changes that stop no message which passes today."""

    def to_dict(self) -> dict[str, Json]:
        return {"operation": self.operation, "breaks": bool(self.breaks), "reasons": self.breaks, "notes": self.notes}


def role_of(folder: PairFolder, old: Path, new: Path) -> Role:
    """The side whose schema is either file, or else the one with most of the old version's concepts."""
    sides: dict[Role, Side] = {role: side for role in get_args(Role) if (side := _side(folder, role)).schema}
    held: dict[Role, bytes] = {}
    for role, side in sides.items():
        with suppress(SemanticError):  # The file may have given way to the new version.
            held[role] = document_of(side.schema or b"", side.name).data
    for version in (old, new):
        data = read_document(version).data
        if len(same := [role for role in held if held[role] == data]) == 1:
            return same[0]
    names = {each.name for each in load(old).concepts.values()}
    terms = (*folder.manifest.operations, *(each.source for each in folder.rules.entries))
    used = {"source": set(terms), "target": {each.target for each in folder.rules.entries}}
    for role in held:
        used[role] |= {each.name for each in load(document_of(sides[role].schema or b"", "")).concepts.values()}
    if len(alike := [role for role in sides if 2 * len(used[role] & names) > len(used[role])]) == 1:
        return alike[0]
    detail = "it is not plainly a version of one of the pair's schemas; say which with --side source or --side target"
    raise SemanticError(Code.BAD_USAGE, detail, str(old))


def compare_versions(folder: PairFolder, role: Role, old: Path, new: Path) -> list[OperationReport]:
    """Each version takes the place of that side's schema, under its name and with its corrections."""
    other = folder.load_target() if role == "source" else folder.load_source()
    before, after = (_Version(folder, role, other, file) for file in (old, new))
    waiting = after.hold_back(folder, before) if folder.meanings else []
    routed = (each for each in before.pair.operations if before.pair.translator.calls.target_of(each.iri))
    reports: list[OperationReport] = []
    placed: set[_Misfit] = set()
    for name in folder.manifest.operations or [each.name for each in routed]:
        if not (named := before.pair.source.named(name)):
            # The folder may have been brought up to the new version already.
            is_new = bool(after.pair.source.named(name))
            findings = [Finding(f"{'only the new' if is_new else 'neither'} version has it", breaks=not is_new)]
        else:
            used = _concepts_used(before.pair, named[0])
            misfits = [each for each in after.misfits if each.concept in used]
            placed.update(misfits)
            findings = list(OperationChanges(before.pair, after.pair, named[0]).findings())
            if not any(each.is_final for each in findings):
                findings[:0] = (Finding(each.reason) for each in misfits)
                findings += (Finding(each.reason) for each in waiting if each.concept in used)
        breaks, notes = (
            [each.text for each in dict.fromkeys(findings) if each.breaks == kind] for kind in (True, False)
        )
        reports.append(OperationReport(name, breaks, notes))
    # What belongs to no one operation stops them all.
    faults = [*after.faults, *(each.reason for each in after.misfits if each not in placed)]
    stops = [f"the folder does not load: {each}" for each in faults]
    return [replace(each, breaks=[*each.breaks, *stops]) for each in reports]


def _side(folder: PairFolder, role: Role) -> Side:
    return folder.manifest.source if role == "source" else folder.manifest.target


def _concepts_used(pair: Pair, operation: Concept) -> set[tuple[str, str]]:
    """By their side's name and their own."""
    called = pair.translator.calls.target_of(operation.iri)
    return {
        (side.name, name)
        for side, start in ((pair.source, operation), (pair.target, called))
        for iri in terms_used_by(side, [start.iri] if start else [])
        if iri in side.concepts
        for name in (iri, side.concepts[iri].name)
    }


@dataclass(frozen=True, slots=True)
class _Misfit:
    concept: tuple[str, str]
    """The one whose entry it is in."""
    reason: str


class _Version:
    """The pair with one version of a schema, less whatever does not fit that version."""

    def __init__(self, folder: PairFolder, role: Role, other: Ontology, file: Path) -> None:
        self.faults: list[str] = []
        self.misfits: list[_Misfit] = []
        own = self._load(replace(_side(folder, role), schema=file))
        source, target = (own, other) if role == "source" else (other, own)
        rules = self._fitting(folder.rules, source, target), self._fitting(folder.reply_rules, target, source)
        self.pair = Pair(source, target, folder.alignment, *rules, examples=folder.examples)

    def hold_back(self, folder: PairFolder, before: _Version) -> list[_Misfit]:
        """Reopens rows as loading would. It only names the entries that would wait, which would hide all else."""
        pair = self.pair
        fitting = replace(folder, rules=pair.rules or Rules(), reply_rules=pair.reply_rules or Rules())
        meanings = meanings_of(folder, before.pair.source, before.pair.target)
        held = held_back(replace(fitting, meanings=meanings), pair.source, pair.target)
        self.pair = replace(pair, alignment=held.alignment)
        ways = (pair.source, held.rules), (pair.target, held.reply_rules)
        return [
            _Misfit((side.name, each.source), each.waits) for side, own in ways for each in own.entries if each.waits
        ]

    def _load(self, side: Side) -> Ontology:
        assert side.schema
        document = document_of(side.schema, side.name)
        if corrections := side.all_corrections():
            document = corrected(document, corrections, on_error=lambda error: self.faults.append(str(error)))
        side = replace(side, schema=document, overlay=None, corrections=())
        try:
            return side.load()
        except SemanticError as error:
            # If the file itself is at fault, this raises too.
            ontology = replace(side, units={}, waive=()).load()
            self.faults.append(f"the units or waivers in pair.yaml no longer fit: {error.detail}")
            return ontology

    def _fitting(self, rules: Rules, sender: Ontology, receiver: Ontology) -> Rules:
        def misfit(entry: RuleEntry) -> str | None:
            try:
                Translator(Pair(sender, receiver, Alignment(), replace(rules, entries=(entry,))))
            except SemanticError as error:
                return str(error)
            return None

        def fitting_rules(entry: RuleEntry) -> Iterator[Rule]:
            for rule in entry.rules:
                if reason := misfit(replace(entry, rules=(rule,))):
                    self.misfits.append(_Misfit((sender.name, entry.source), reason))
                else:
                    yield rule

        entries = []
        for entry in rules.entries:
            if reason := misfit(replace(entry, rules=())):
                self.misfits.append(_Misfit((sender.name, entry.source), reason))
            else:
                entries.append(replace(entry, rules=tuple(fitting_rules(entry))) if misfit(entry) else entry)
        return replace(rules, entries=tuple(entries))
