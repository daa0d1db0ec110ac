"""Writing an alignment over a file that a person may have reviewed."""

from __future__ import annotations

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
    from semantic.model import Method

    try:
        held = semantic.load_alignment(name) if Path(name).is_file() and Path(name).stat().st_size else ()
    except (SemanticError, OSError) as error:
        raise SemanticError(
            "would-overwrite", f"{name} exists and is no alignment that can be read ({error}); mend it, {_WAY_OUT}"
        ) from None
    # A row that is settled, and not by our matcher, is a person's work even if it does not say so.
    settled = (
        each for each in held if each.is_decision or (each.status != "review" and each.method != Method.COMPOSITE)
    )
    return semantic.Alignment(
        tuple(each if each.is_decision else replace(each, method=Method.MANUAL) for each in settled)
    )


def _pair(mapping: Mapping) -> tuple[str, str]:
    return mapping.source, mapping.target


def _verdict(mapping: Mapping) -> tuple[str, ...]:
    return mapping.source, mapping.target, mapping.relation, mapping.status
