"""The rules of each pair of ontologies, in each direction. They outlive a new alignment."""

from dataclasses import replace

from semantic._util.argcheck import expect
from semantic._util.phrases import ANONYMOUS
from semantic.errors import Code, SemanticError
from semantic.gate import Gate
from semantic.model import Alignment, Rule, Rules
from semantic.registry_responses import Action, Written
from semantic.rules import EnvironmentRule
from semantic.store import Store

from .alignment_rows import read_current
from .decision_rows import basis_of
from .journal import Actor, Journal, journaled
from .ontologies import Ontologies
from .ontology_revisions import check_unchanged
from .rule_rows import StoredRules, read_rules, read_stored_rules, write_rules


class PairRules:
    def __init__(self, store: Store, ontologies: Ontologies) -> None:
        self._store = store
        self._ontologies = ontologies

    def put(
        self,
        source: str,
        target: str,
        rules: Rules,
        *,
        by: str = ANONYMOUS,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> int:
        """Checks rules against both ontologies, stores their text and returns its revision. `Rules()` clears them.

        An entry that waits acts again once it is edited, or once the same text is stored again.
        """
        return self._put(source, target, rules, Actor(by, reason, if_revision, overwrite), dry_run=False)[0]

    def write(self, source: str, target: str, rules: Rules, actor: Actor, *, dry_run: bool) -> Written:
        """As `put`, giving what it changes."""
        return self._put(source, target, rules, actor, dry_run=dry_run)[1]

    def _put(self, source: str, target: str, rules: Rules, actor: Actor, *, dry_run: bool) -> tuple[int, Written]:
        expect(rules, Rules, "rules must be what semantic.load_rules returns")
        (ours, theirs), digests = self._ontologies.with_digests(source, target)
        with self._store.read() as connection:
            alignment = read_current(connection, source, target) or Alignment()
        Gate(ours, theirs, alignment, rules)
        with journaled(self._store, actor, dry_run) as journal:
            check_unchanged(journal.connection, digests)
            revision = put_rules(journal, source, target, rules)
        return revision, Written(journal.entries, dry_run, journal.refusal)

    def get(self, source: str, target: str) -> Rules | None:
        with self._store.read() as connection:
            return read_rules(connection, source, target)

    def stored(self, source: str, target: str) -> StoredRules:
        with self._store.read() as connection:
            return read_stored_rules(connection, source, target)


def put_rules(journal: Journal, source: str, target: str, rules: Rules, *, confirms: bool = True) -> int:
    """`confirms` says that storing the same text again is a person's word on the entries that wait."""
    refuse_environment(rules)
    old = read_stored_rules(journal.connection, source, target)
    waiting = old.waiting
    if old.text != rules.text:
        before, after = (_by_concept(each) for each in (old.parsed(), rules)) if waiting else ({}, {})
        waiting = [each for each in waiting if before[each["concept"]] == after.get(each["concept"])]
    elif confirms and journal.actor.seen_revision in (None, old.revision):
        waiting = []
    basis = basis_of(journal.connection, source, target)
    return write_rules(journal, old, replace(old, text=rules.text, waiting=waiting), Action.SET, (basis, basis))


def refuse_environment(rules: Rules) -> None:
    """An inbox would store the value, and whoever may put rules could read any of the service's variables."""
    for rule in (rule for entry in rules.entries for rule in entry.rules if isinstance(rule, EnvironmentRule)):
        detail = (
            f"stored rules can't read ${rule.env}, as the service stores the messages that it delivers;"
            " let the receiver add that value, or give these rules to a proxy as a file"
        )
        raise SemanticError(Code.BAD_RULES, detail, rules.file, rule.line)


def _by_concept(rules: Rules) -> dict[str, tuple[str, list[Rule]]]:
    acting = (entry for entry in rules.entries if not entry.draft)
    return {entry.source: (entry.target, [replace(rule, line=None) for rule in entry.rules]) for entry in acting}
