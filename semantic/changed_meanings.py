"""Holds back a pair folder's mappings and rules where a schema now gives their terms another meaning."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ._util.phrases import command_line
from .errors import SemanticError
from .gate.rule_binding import bind, terms_of
from .model import Alignment, Mapping, Ontology, RuleEntry, Rules, Status
from .model.operation_rows import takes_any_keys, terms_inside, types_by_field
from .ontology.changes import difference_in_words
from .pair_files import PairFolder
from .pair_files.meanings import Difference, Meanings, SideMeanings
from .rules import DropRule

Differences = dict[str, Difference]


def meanings_of(folder: PairFolder, source: Ontology, target: Ontology) -> Meanings:
    """Today's, for all that the chosen operations, the rows and the entries lead to. Rules that wait go on waiting.

    Drafts and guesses count, since a person may approve them in an editor.
    """
    rows = [row.terms for row in folder.alignment.between(source, target) if row.status != Status.REJECTED]
    rows += ((each.source, each.target) for each in folder.rules.entries)
    rows += ((each.target, each.source) for each in folder.reply_rules.entries)
    names = [*folder.manifest.operations, *(ours for ours, _ in rows)], [theirs for _, theirs in rows]
    held = folder.meanings or Meanings()
    return Meanings(
        *(
            SideMeanings.of(side, (each.iri for name in named for each in side.named(name)), before.earlier)
            for side, named, before in zip((source, target), names, (held.source, held.target), strict=True)
        )
    )


def confirming_command(alignment: Alignment) -> str:
    """The command that records today's meanings in this alignment's folder."""
    return command_line("review", "--pair", alignment.pair_folder or "DIR", "--confirm-rules")


def held_back(folder: PairFolder, source: Ontology, target: Ontology) -> PairFolder:
    """As in the store, such a mapping goes back to review, and such an entry waits."""
    if folder.meanings is None:
        return folder
    sides = (folder.meanings.source, source), (folder.meanings.target, target)
    ours, theirs = (held.differences(side, for_rules=True) for held, side in sides)
    causes: tuple[Differences, Differences] = {}, {}
    how = confirming_command(folder.alignment)

    def checked(rules: Rules, way: tuple[int, int]) -> Rules:
        sender, receiver = ((source, target)[at] for at in way)
        entries = []
        for entry in rules.entries:
            found = dict(_affecting(entry, sender, receiver, [(ours, theirs)[at] for at in way]))
            for (side, key), difference in found.items():
                causes[way[side]][key] = difference
            cause = " and ".join(difference_in_words(each.change) for each in found.values())
            what = f"the rules for {entry.source} from {sender.name} to {receiver.name}"
            waits = f"{what} are suspended, since {cause}; check them, and then run {how}"
            entries.append(replace(entry, waits=waits) if found else entry)
        return replace(rules, entries=tuple(entries))

    rules, reply_rules = checked(folder.rules, (0, 1)), checked(folder.reply_rules, (1, 0))
    kept = (
        replace(held, earlier=held.confirmed_for_rules(keys)) for (held, _), keys in zip(sides, causes, strict=True)
    )
    alignment = _reopened(folder.alignment, folder.meanings, source, target)
    return replace(folder, alignment=alignment, rules=rules, reply_rules=reply_rules, meanings=Meanings(*kept))


def _affecting(
    entry: RuleEntry, sender: Ontology, receiver: Ontology, differences: list[Differences]
) -> Iterator[tuple[tuple[int, str], Difference]]:
    """Each by its side, 0 for the sender's, and its key."""
    if entry.draft or not any(differences):
        return
    # The gate refuses an entry that no longer fits.
    with suppress(SemanticError):
        [(concept, bound)] = bind(Rules((entry,)), sender, receiver).items()
        # A dropped value reaches nobody, whatever it means.
        rules = [replace(each, sources=()) if isinstance(each.rule, DropRule) else each for each in bound.rules]
        fixed = {iri for each in rules for iri in each.terms_bound_to_units()}
        for side, iri in terms_of(concept, replace(bound, rules=tuple(rules))):
            if (found := differences[side].get(iri)) and (iri in fixed or not found.is_converted):
                yield (side, found.key), found


def _reopened(alignment: Alignment, meanings: Meanings, source: Ontology, target: Ontology) -> Alignment:
    sides = meanings.source.differences(source, for_rules=False), meanings.target.differences(target, for_rules=False)

    def checked(row: Mapping) -> Mapping:
        own = (side.get(iri) for side, iri in zip(sides, row.terms, strict=True))
        found = [each for each in own if each and not each.is_converted]
        # An object that arrives in a free-form field has no rows for its own fields.
        for at, ontology in enumerate((source, target)):
            if sides[at] and any(map(takes_any_keys, types[1 - at].get(row.terms[1 - at], ()))):
                found += filter(None, map(sides[at].get, terms_inside(ontology, types[at].get(row.terms[at], ()))))
        causes = [difference_in_words(each.change) for each in found]
        is_confirmed = row.status == Status.ACCEPTED and row.is_decision
        return row.reopened(" and ".join(causes)) if causes and is_confirmed else row

    if not any(sides):
        return alignment
    types = types_by_field(source), types_by_field(target)
    placed = alignment.between(source, target)
    return replace(placed, mappings=tuple(map(checked, placed))).with_strays_of(alignment, source, target)
