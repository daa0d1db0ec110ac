"""Stores what a pair folder holds, and gives a stored pair as one."""

from dataclasses import dataclass, replace

from semantic._util.argcheck import expect
from semantic._util.document import document_of
from semantic._util.phrases import command_line
from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Mapping, Ontology, Rules, Status
from semantic.model.operation_rows import rows_for_operations
from semantic.pair_files import Manifest, Side
from semantic.store import Store
from semantic.translator import Pair

from .registry.alignment_rows import StoredAlignment, current_row
from .registry.alignments import Alignments
from .registry.importing import ReviewedFile, imported
from .registry.journal import Actor, Journal
from .registry.ontologies import Ontologies
from .registry.ontology_revisions import Sources
from .registry.pair_rules import PairRules, put_rules
from .stored_values import check_name


@dataclass(frozen=True, slots=True)
class PairFolders:
    _store: Store
    _ontologies: Ontologies
    _alignments: Alignments
    _rules: PairRules

    def put(
        self, pair: Pair, *, by: str, reason: str | None = None, replace: bool = False, overwrite: bool = False
    ) -> StoredAlignment:
        """Stores the two sides with their corrections, the alignment and both rules files.

        Another ontology of a side's name needs `replace`, and the loss of a stored decision or rule `overwrite`.
        It stores all or nothing. Rules on terms that it changes wait, as after any new version.
        """
        expect(pair, Pair, "pair must be what semantic.load_pair returns")
        actor, manifest = Actor(by, reason, overwrite=overwrite), pair.contents().manifest
        source, target = pair.source.name, pair.target.name
        pair.translator.check_fit()
        if pair.meanings and pair.waiting_rules:
            raise SemanticError(
                Code.STALE_RULES, f"in the store they would apply unchecked, but {pair.waiting_rules[0]}"
            )
        sides = {side.name: _sources_of(side) for side in (manifest.source, manifest.target)}
        alignment = _with_replies_paired(pair)
        while True:
            with self._store.read() as connection:
                new = {name: self._ontologies.prepare(connection, name, sides[name], replace=replace) for name in sides}
            file = ReviewedFile(alignment, new[source].ontology, new[target].ontology)
            with self._store.write() as transaction:
                if any(each.is_overtaken(transaction.connection) for each in new.values()):
                    continue
                # The history undoes each side's version, and the pair's part, by itself.
                for revision in new.values():
                    revision.write(Journal(transaction, actor))
                journal = Journal(transaction, actor)
                stored = file.write(journal, current_row(transaction.connection, source, target))
                put_rules(journal, source, target, pair.rules or Rules(), confirms=False)
                put_rules(journal, target, source, pair.reply_rules or Rules(), confirms=False)
            return imported(stored, journal)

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


def _sources_of(side: Side) -> Sources:
    if side.schema is None:
        detail = (
            f"{side.name} has no schema, and the service checks each message by its sender's; name one in pair.yaml"
        )
        raise SemanticError(Code.BAD_PAIR, detail)
    check_name(side.name, "an ontology")
    files = [side.document(), *(document_of(each, side.name) for each in side.imports)]
    return Sources(files, dict(side.units), sorted(set(side.waive)))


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
    paired = alignment.merged(dict.fromkeys(rows)).merged(alignment.decisions)
    return paired.with_strays_of(pair.alignment, pair.source, pair.target)


def _narrowed(alignment: Alignment, source: Ontology, target: Ontology, operations: tuple[str, ...]) -> Alignment:
    if not operations:
        return alignment
    needed = set(rows_for_operations(alignment, source, target, operations))
    return replace(
        alignment, mappings=tuple(row for row in alignment if row.is_decision or row in needed), suggestions=()
    )
