"""Keeping people's decisions when an alignment replaces a file, or a file replaces the stored alignment."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import semantic
from semantic.errors import SemanticError

from .output import counted, tell

if TYPE_CHECKING:
    from semantic import Alignment, Mapping, Ontology

_WAY_OUT = "name another file, or add --overwrite"


class OutputFile:
    """Checks its name at once, before any long work, and reads the decisions that it already holds."""

    def __init__(self, name: str, source: Ontology, target: Ontology, *, overwrite: bool) -> None:
        from semantic.formats import format_of

        format_of(name)
        if not Path(name).parent.is_dir():
            raise SemanticError("unwritable-file", "there is no such folder", name)
        self.name = name
        held = semantic.Alignment() if overwrite else _decisions_in(name)
        self.decisions = held.between(source, target)
        if (strays := len(held) - len(self.decisions)) > 0:
            detail = f"it holds {counted(strays, 'decision')} on terms that {source.name} and {target.name} lack"
            raise SemanticError("would-overwrite", f"{detail}; {_WAY_OUT}", name)

    def with_decisions(self, alignment: Alignment) -> Alignment:
        """With the file's decisions in the place of guesses. One against another's decision is left to `write`."""
        theirs = {_pair(mapping) for mapping in alignment if mapping.is_decision}
        own = [mapping for mapping in self.decisions if _pair(mapping) not in theirs]
        judged = set(map(_pair, own))
        return replace(alignment, mappings=(*own, *(each for each in alignment if _pair(each) not in judged)))

    def write(self, alignment: Alignment) -> None:
        kept = set(map(_verdict, alignment))
        if lost := [mapping for mapping in self.decisions if _verdict(mapping) not in kept]:
            detail = f"it holds {counted(len(lost), 'decision')} that would be lost, as on {lost[0].source}"
            raise SemanticError("would-overwrite", f"{detail}; store it with `semantic adopt`, {_WAY_OUT}", self.name)
        semantic.save_alignment(alignment, self.name)
        keeping = f", keeping its {counted(len(self.decisions), 'decision')}" if self.decisions else ""
        tell(f"Wrote {self.name}{keeping}.")


def _decisions_in(name: str) -> Alignment:
    try:
        held = semantic.load_alignment(name) if Path(name).is_file() and Path(name).stat().st_size else ()
    except (SemanticError, OSError) as error:
        raise SemanticError(
            "would-overwrite", f"{name} exists and is no alignment that can be read ({error}); mend it, {_WAY_OUT}"
        ) from None
    return semantic.Alignment(tuple(_persons_work(held)))


def check_nothing_undone(file: str, reviewed: Alignment, stored: Alignment) -> None:
    """A file may overturn a stored decision by one of its own, but not by being older than it."""
    kept, judged = set(map(_verdict, reviewed)), set(map(_pair, _persons_work(reviewed)))
    undone = [each for each in stored if each.is_decision and _verdict(each) not in kept and _pair(each) not in judged]
    if undone:
        detail = f"it would undo {counted(len(undone), 'stored decision')} that it lacks, as on {undone[0].source}"
        way_out = "take them into it with `semantic align -o`, or add --overwrite"
        raise SemanticError("would-overwrite", f"{detail}; {way_out}", file)


def _persons_work(mappings: Iterable[Mapping]) -> Iterator[Mapping]:
    from semantic.model import Method

    for mapping in mappings:
        if mapping.is_decision:
            yield mapping
        elif mapping.status != "review" and mapping.method != Method.COMPOSITE:
            # Settled, and not by our matcher: a person's work, even if the row does not say so.
            yield replace(mapping, method=Method.MANUAL)


def _pair(mapping: Mapping) -> tuple[str, str]:
    return mapping.source, mapping.target


def _verdict(mapping: Mapping) -> tuple[str, ...]:
    return mapping.source, mapping.target, mapping.relation, mapping.status
