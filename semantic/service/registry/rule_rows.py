"""A direction's rules as the store keeps them, with the entries that wait because terms which they use changed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from semantic._util.document import Document
from semantic._util.phrases import command_line
from semantic.errors import SemanticError
from semantic.model import Json, Ontology
from semantic.ontology.changes import TermChange, difference_in_words
from semantic.registry_responses import Action, Subject
from semantic.store import tables

from .comparisons import Comparisons
from .entry_states import Basis
from .journal import Edit, Journal, Scope, latest_revision

if TYPE_CHECKING:
    from semantic.model import RuleEntry, Rules

_COLUMNS = tables.rules.c


@dataclass(frozen=True, slots=True)
class StoredRules:
    source: str
    target: str
    text: str = ""
    revision: int = 0
    """0 where there have never been any."""
    waiting: list[Json] = field(default_factory=list)
    """For each entry that waits: its `concept`, the `terms` that changed, and the `basis` that it was written for."""

    def parsed(self) -> Rules:
        from semantic.rules import load_rules

        rules = load_rules(Document(f"the stored rules from {self.source} to {self.target}", self.text.encode()))
        causes = {each["concept"]: self._cause(each) for each in self.waiting}
        return replace(rules, entries=tuple(replace(each, waits=causes.get(each.source, "")) for each in rules.entries))

    def state(self, basis: Basis) -> Json:
        return {"text": self.text, "waiting": self.waiting, "basis": basis} if self.text else None

    def _cause(self, waiting: Json) -> str:
        cause = " and ".join(difference_in_words(TermChange(**each)) for each in waiting["terms"]) or "a term changed"
        command = command_line("adopt", self.source, self.target, "--rules", "FILE")
        rules = f"the rules for {waiting['concept']} from {self.source} to {self.target}"
        return f"{rules} are suspended, since {cause}; check them and store them again, as with `{command}`"


def read_stored_rules(connection: Connection, source: str, target: str) -> StoredRules:
    row = connection.execute(select(tables.rules).where(_COLUMNS.source == source, _COLUMNS.target == target)).first()
    return StoredRules(**row._asdict()) if row else StoredRules(source, target)


def read_rules(connection: Connection, source: str, target: str) -> Rules | None:
    stored = read_stored_rules(connection, source, target)
    return stored.parsed() if stored.text else None


def write_rules(
    journal: Journal, old: StoredRules, new: StoredRules, action: Action, bases: tuple[Basis, Basis]
) -> int:
    """Gives their revision. `bases` are those under which the old and the new stand."""
    if (old.text, old.waiting) == (new.text, new.waiting):
        return old.revision
    scope = Scope.of_pair(old.source, old.target)
    terms = {each["iri"]: TermChange(**each) for waiting in new.waiting for each in waiting["terms"]}
    edit = Edit(action, old.source, old.state(bases[0]), new.state(bases[1]), list(terms.values()))
    if old.text != new.text:
        journal.guard(scope, Subject.RULES, old.revision, [edit])
    revision = (old.revision or latest_revision(journal.connection, scope, Subject.RULES, subject=old.source)) + 1
    journal.transaction.upsert(tables.rules, asdict(replace(new, revision=revision)))
    journal.transaction.change_registry()
    journal.append(scope, Subject.RULES, revision, [edit])
    return revision


def carried_rules(connection: Connection, comparisons: Comparisons, rules: StoredRules, basis: Basis) -> StoredRules:
    """Rules that stood under `basis`, as they can stand today."""
    earlier = {each["concept"]: each["basis"] for each in rules.waiting}
    try:
        entries = [entry for entry in rules.parsed().entries if not entry.draft] if rules.text else []
    except SemanticError:
        return rules  # Nothing passes by rules that this release can't read.
    waiting = []
    for entry in entries:
        written_for = earlier.get(entry.source, basis)
        names = rules.source, rules.target
        since = [comparisons.since(connection, name, written_for[name]) for name in names]
        if not any(since):
            continue
        pair = [comparisons.ontology(connection, name, written_for[name]) for name in names]
        try:
            used = list(dict.fromkeys(_terms_used(entry, *pair)))
        except SemanticError:
            # It did not fit even then, so what it was written for is unknown.
            waiting.append({"concept": entry.source, "terms": [], "basis": written_for})
            continue
        if terms := [each.describe(iri) for side, iri in used if (each := since[side]) and each.affects(iri)]:
            waiting.append({"concept": entry.source, "terms": list(map(asdict, terms)), "basis": written_for})
    return replace(rules, waiting=waiting)


def _terms_used(entry: RuleEntry, source: Ontology, target: Ontology) -> Iterator[tuple[int, str]]:
    """Each with its side: 0 for the sender's, 1 for the receiver's."""
    from semantic.gate.rule_binding import bind, terms_of
    from semantic.model import Rules

    [(concept, bound)] = bind(Rules((entry,)), source, target).items()
    return terms_of(concept, bound)
