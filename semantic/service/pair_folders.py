"""Stores what a pair folder holds, and gives a stored pair as one."""

from dataclasses import dataclass, replace
from typing import Any

from semantic._util.argcheck import expect
from semantic._util.document import document_of
from semantic._util.phrases import command_line
from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Mapping, Ontology, Rules, Status
from semantic.model.operation_rows import rows_for_operations
from semantic.pair_files import Manifest, Side
from semantic.translator import Pair

from .registry.alignment_rows import StoredAlignment
from .registry.alignments import Alignments
from .registry.journal import Actor
from .registry.ontologies import Ontologies
from .registry.pair_rules import PairRules, refuse_environment


@dataclass(frozen=True, slots=True)
class PairFolders:
    _ontologies: Ontologies
    _alignments: Alignments
    _rules: PairRules

    def put(
        self, pair: Pair, *, by: str, reason: str | None = None, replace: bool = False, overwrite: bool = False
    ) -> StoredAlignment:
        """Stores the two sides with their corrections, the alignment and both rules files.

        Another ontology of a side's name needs `replace`, and the loss of a stored decision or rule `overwrite`.
        These are separate writes, so all that can be checked is checked before the first.
        """
        expect(pair, Pair, "pair must be what semantic.load_pair returns")
        signed: dict[str, Any] = {"by": by, "reason": reason, "overwrite": overwrite}
        manifest, names = pair.contents().manifest, (pair.source.name, pair.target.name)
        rules, reply_rules = pair.rules or Rules(), pair.reply_rules or Rules()
        pair.translator.check_fit()
        for each in (rules, reply_rules):
            refuse_environment(each)
        options: dict[str, Any] = signed | {"replace": replace}
        sides = [_arguments_for(side) | options for side in (manifest.source, manifest.target)]
        alignment = _with_replies_paired(pair)
        for side in sides:
            changes = self._ontologies.put(**side, dry_run=True).changes
            _raise_refusal(changes.refusal if changes else None)
        if all(name in self._ontologies for name in names):
            self._check_losses(pair, alignment, Actor(**signed))
        for side in sides:
            self._ontologies.put(**side)
        stored = self._alignments.put(*names, alignment, rules=rules, **signed)
        self._rules.put(pair.target.name, pair.source.name, reply_rules, **signed)
        return stored

    def _check_losses(self, pair: Pair, alignment: Alignment, actor: Actor) -> None:
        source, target = pair.source.name, pair.target.name
        if self._alignments.current(source, target) is not None:
            held = alignment.between(*map(self._ontologies.get, (source, target)))
            trial = self._alignments.put(source, target, held, by=actor.by, overwrite=actor.overwrite, dry_run=True)
            _raise_refusal(trial.refusal)
        for sender, receiver, rules in ((source, target, pair.rules), (target, source, pair.reply_rules)):
            try:
                written = self._rules.write(sender, receiver, rules or Rules(), actor, dry_run=True)
            except SemanticError:
                # They are for the new ontologies. Clearing the stored ones shows as well whose work they replace.
                written = self._rules.write(sender, receiver, Rules(), actor, dry_run=True)
            _raise_refusal(written.refusal)

    def get(self, source: str, target: str) -> Pair:
        """With the operations that have a confirmed counterpart, their rows, and every decision."""
        ours, theirs = self._ontologies.get(source), self._ontologies.get(target)
        alignment = self._alignments.current(source, target)
        rules, reply_rules = self._rules.get(source, target), self._rules.get(target, source)
        if alignment is None and rules is None:
            how = command_line("align", source, target)
            raise SemanticError(Code.UNKNOWN_ALIGNMENT, f"the pair has no alignment yet; run {how}")
        pair = Pair(ours, theirs, (alignment or Alignment()).between(ours, theirs), rules, reply_rules)
        routed = (each for each in pair.operations if pair.translator.calls.target_of(each.iri))
        names = tuple(each.name if ours.named(each.name) == [each] else each.iri for each in routed)
        manifest = Manifest(self.side(source), self.side(target), names)
        return replace(pair, alignment=_narrowed(pair.alignment, ours, theirs, names), manifest=manifest)

    def side(self, name: str) -> Side:
        info, (schema, *imports) = self._ontologies.info(name), self._ontologies.files(name)
        return Side(name, schema, tuple(imports), info.units, tuple(info.waivers))


def _arguments_for(side: Side) -> dict[str, Any]:
    if side.schema is None:
        detail = (
            f"{side.name} has no schema, and the service checks each message by its sender's; name one in pair.yaml"
        )
        raise SemanticError(Code.BAD_PAIR, detail)
    imports = [document_of(each, side.name) for each in side.imports]
    settings = {"name": side.name, "imports": imports, "units": side.units, "waive": side.waive}
    return {"source": side.document(), **settings, "reset": True}


def _raise_refusal(refusal: str | None) -> None:
    if refusal:
        raise SemanticError(
            Code.WOULD_OVERWRITE, f"{refusal}; export the stored pair first, or pass --overwrite (?overwrite=true)"
        )


def _with_replies_paired(pair: Pair) -> Alignment:
    """A pair knows which call a reply answers. The service does not, so it needs a row between the two replies."""
    rows = []
    for reply in filter(None, map(pair.translator.reply_gate, pair.operations)):
        ends = [] if pair.translator.replies.target_of(reply.sent.iri) else [(reply.delivered.iri, reply.sent.iri)]
        if reply.sent.wrapper and reply.delivered.wrapper:
            ends.append((reply.delivered.fields[0].iri, reply.sent.fields[0].iri))
        why = ("they are the replies of two operations that were confirmed",)
        rows += [Mapping(*terms, status=Status.ACCEPTED, evidence=why, in_bulk=True) for terms in ends]
    alignment = pair.alignment.fitted(pair.source, pair.target)
    return alignment.merged(dict.fromkeys(rows)).merged(alignment.decisions)


def _narrowed(alignment: Alignment, source: Ontology, target: Ontology, operations: tuple[str, ...]) -> Alignment:
    if not operations:
        return alignment
    needed = set(rows_for_operations(alignment, source, target, operations))
    return replace(
        alignment, mappings=tuple(row for row in alignment if row.is_decision or row in needed), suggestions=()
    )
