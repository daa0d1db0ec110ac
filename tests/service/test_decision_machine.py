"""Two people decide, align, store versions, export, import and undo, in a seeded order, against a plain model.

No decision is lost or changed, unless the write says so; and one that undoes another person's unseen is refused.
"""

import json
import random
from collections import Counter
from dataclasses import dataclass, replace

import pytest

import semantic
from semantic import Alignment, Mapping, mapping_id
from semantic.alignment_files import dump_alignment

FIELDS, PEOPLE, STEPS = ("colour", "street", "phone", "title"), ("ann", "bob"), 120
# Distinct types, so that no field passes for another's new name.
LENGTHS = {name: 10 + position for position, name in enumerate(FIELDS)}


def schema(wordings):
    fields = {
        name: {"type": "string", "maxLength": LENGTHS[name], "description": f"The {name}, in wording {wording}."}
        for name, wording in wordings.items()
    }
    return json.dumps({"tools": [{"name": "ship", "inputSchema": {"properties": fields}}]}).encode()


def row(field):
    return Mapping(f"urn:semantic:shop#ship.{field}", f"urn:semantic:depot#ship.{field}")


def field_of(iri):
    return iri.rpartition(".")[2]


@dataclass(frozen=True)
class Decision:
    status: str
    by: str
    wording: int
    """Of its field, when it last stood."""
    writers: tuple[tuple[set[str], int], ...]
    """Each write that gave it this status since it had another: who made and who signed it, and its revision."""

    def is_known_to(self, person, revision):
        return all(person in people or at <= revision for people, at in self.writers)


class Machine:
    def __init__(self, hub, seed):
        self.hub, self.random, self.outcomes = hub, random.Random(seed), Counter()
        self.wordings = dict.fromkeys(FIELDS, 0)
        self.decisions, self.files, self.entries = {}, [], []
        for name in ("shop", "depot"):
            hub.ontologies.put(schema(self.wordings), name=name)
        hub.alignments.align("shop", "depot")
        self.seen = dict.fromkeys(PEOPLE, self.stored.revision)

    @property
    def stored(self):
        return self.hub.alignments.all()[0]

    def step(self):
        steps = [self.decide] * 4 + [self.look, self.align, self.new_version, self.export, self.undo, self.import_]
        self.random.choice(steps)(self.random.choice(PEOPLE))
        assert self.in_store() == {field: (each.status, each.by) for field, each in self.decisions.items()}
        aside = {field_of(each.source) for each in self.hub.alignments.set_aside("shop", "depot") if each.decided_by}
        assert aside == self.decisions.keys() - self.wordings.keys()
        entries = self.hub.history.read("shop", "depot", limit=10**6)
        assert entries[len(entries) - len(self.entries) :] == self.entries
        self.entries = entries

    def in_store(self):
        rows = *self.hub.alignments.current("shop", "depot"), *self.hub.alignments.set_aside("shop", "depot")
        return {field_of(each.source): (each.status, each.decided_by) for each in rows if each.decided_by}

    def look(self, person):
        self.seen[person] = self.stored.revision

    def align(self, person):
        self.hub.alignments.align(*self.random.sample(["shop", "depot"], 2), by=person)

    def decide(self, person):
        stored, status = self.stored, self.random.choice(["accepted", "rejected"])
        mappings = self.hub.alignments.get(stored.id)[1]
        own = [each for each in mappings if field_of(each.source) == field_of(each.target) in self.wordings]
        if not own:
            return
        mapping, seen = self.random.choice(own), self.random.choice([None, self.seen[person]])
        old = self.decisions.get(field := field_of(mapping.source))
        unseen = old and old.status != status and not old.is_known_to(person, seen or 0)
        since = self.effects(each for each in self.entries if seen and each.revision > seen)
        unseen = unseen or any(effect[:2] == (field, "reopened") for effect in since)
        done = self.attempt(
            self.hub.alignments.decide, stored.id, mapping_id(mapping), status, by=person, if_revision=seen
        )
        self.outcomes["decided" if done else "decision refused"] += 1
        assert bool(done) != bool(unseen)
        if done:
            self.note(field, status, person, person)

    def new_version(self, person):
        field, wording = self.random.choice(FIELDS), self.random.choice([None, 0, 0, 1])
        self.wordings = {name: each for name, each in (self.wordings | {field: wording}).items() if each is not None}
        put, options = self.hub.ontologies.put, {"name": "depot", "replace": True, "by": person}
        shown = put(schema(self.wordings), **options, dry_run=True).changes.entries
        assert self.effects(put(schema(self.wordings), **options).changes.entries) == self.effects(shown)
        old = self.decisions.get(field)
        if old and wording not in (None, old.wording):
            assert (field, "reopened") in {effect[:2] for effect in self.effects(shown)}
            self.outcomes["reopened"] += 1
            self.decisions[field] = replace(old, wording=wording)
            if old.status == "accepted":
                del self.decisions[field]

    def export(self, _person):
        pair = map(self.hub.ontologies.get, ("shop", "depot"))
        text = dump_alignment(
            self.hub.alignments.current("shop", "depot").stamped(*pair), self.random.choice(["tsv", "json"])
        )
        self.files.append((semantic.load_alignment(text.encode()), self.stored.revision))

    def import_(self, person):
        if self.random.random() < 0.4:
            self.export(person)
        if not self.files or not self.wordings:
            return
        (file, exported_at), edited = self.random.choice(self.files[-2:]), self.random.choice(list(self.wordings))
        status = self.random.choice(["accepted", "rejected"])
        rows = (replace(each, status=status) if each.terms == row(edited).terms else each for each in file)
        file, overwrite = Alignment(tuple(rows)), self.random.random() < 0.2
        put, pair = self.hub.alignments.put, ("shop", "depot", file)
        if not (shown := self.attempt(put, *pair, by=person, overwrite=overwrite, dry_run=True, code="bad-alignment")):
            return
        is_fresh = exported_at == self.stored.revision
        done = self.attempt(put, *pair, by=person, overwrite=overwrite)
        self.outcomes["imported" if done else "import refused"] += 1
        assert bool(done) != bool(shown.refusal) and (done or not is_fresh)
        if not done:
            return
        assert self.effects(done.changes) == self.effects(shown.changes)
        for field, _action, status, by in self.effects(done.changes):
            old = self.decisions.get(field)
            if old and old.status != status and not overwrite:
                assert field == edited and old.is_known_to(person, exported_at)
                assert by == person
            self.note(field, status, by, person)

    def undo(self, person):
        entries = [each for each in self.entries[:12] if each.kind == "mapping" and each.action in ("set", "imported")]
        if not entries:
            return
        entry, restore = self.random.choice(entries), self.hub.history.restore
        shown = restore(entry.id, "undo", by=person, dry_run=True)
        done = self.attempt(restore, entry.id, "undo", by=person)
        self.outcomes["undone" if done else "undo refused"] += 1
        assert bool(done) != bool(shown.refusal)
        if not done:
            return
        assert self.effects(done.entries) == self.effects(shown.entries)
        for made, (field, _action, status, by) in zip(done.entries, self.effects(done.entries), strict=True):
            if (old := self.decisions.get(field)) and old.status != status:
                assert old.is_known_to(person, entry.revision)
            then = made.after and self.hub.ontologies.get("depot", made.after["basis"]["depot"])
            self.note(field, status, by, person, then)

    def note(self, field, status, by, writer, depot=None):
        old = self.decisions.pop(field, None)
        if by:
            earlier = old.writers if old and old.status == status else ()
            description = (depot or self.hub.ontologies.get("depot")).properties[row(field).target].descriptions[0]
            writers = (*earlier, ({writer, by}, self.stored.revision))
            self.decisions[field] = Decision(status, by, int(description.value[-2]), writers)

    @staticmethod
    def effects(entries):
        states = ((each, each.after or {}) for each in entries if each.kind == "mapping")
        return [
            (field_of((each.after or each.before)["source"]), each.action, after.get("status"), after.get("decided_by"))
            for each, after in states
        ]

    @staticmethod
    def attempt(write, *arguments, code="would-overwrite", **options):
        try:
            return write(*arguments, **options)
        except semantic.SemanticError as error:
            if error.code != code:
                raise
            return None


@pytest.mark.parametrize("seed", range(3))
def test_no_decision_is_lost_unless_that_was_refused_or_shown(store, seed):
    with semantic.Hub(store, matching={"model": None}) as hub:
        machine = Machine(hub, seed)
        for _ in range(STEPS):
            machine.step()
    assert machine.outcomes.keys() >= {
        "decided",
        "decision refused",
        "imported",
        "import refused",
        "reopened",
        "undone",
    }
