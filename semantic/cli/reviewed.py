"""Keeping people's decisions when an alignment replaces a file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import semantic
from semantic.errors import SemanticError

from .output import counted, tell

if TYPE_CHECKING:
    from semantic import Alignment, Ontology

_WAY_OUT = "name another file, or add --overwrite"


class OutputFile:
    """Checks its name at once, before any long work, and reads the decisions that it already holds."""

    def __init__(self, name: str, source: Ontology, target: Ontology, *, overwrite: bool) -> None:
        from semantic.formats import format_of

        format_of(name)
        if not Path(name).parent.is_dir():
            raise SemanticError("unwritable-file", "there is no such folder", name)
        self.name, self._pair = name, (source, target)
        held = semantic.Alignment() if overwrite else _decisions_in(name)
        self.decisions = held.between(source, target)
        if (strays := len(held) - len(self.decisions)) > 0:
            detail = f"it holds {counted(strays, 'decision')} on terms that {source.name} and {target.name} lack"
            raise SemanticError("would-overwrite", f"{detail}; {_WAY_OUT}", name)

    def with_decisions(self, alignment: Alignment) -> Alignment:
        """With the file's decisions in the place of guesses. One against another's decision is left to `write`."""
        return alignment.merged(self.decisions).merged(alignment.decisions)

    def write(self, alignment: Alignment) -> None:
        kept = {(each.key, each.relation, each.status) for each in alignment}
        if lost := [each for each in self.decisions if (each.key, each.relation, each.status) not in kept]:
            detail = f"it holds {counted(len(lost), 'decision')} that would be lost, as on {lost[0].source}"
            raise SemanticError("would-overwrite", f"{detail}; store it with `semantic adopt`, {_WAY_OUT}", self.name)
        semantic.save_alignment(alignment.stamped(*self._pair), self.name)
        keeping = f", keeping its {counted(len(self.decisions), 'decision')}" if self.decisions else ""
        tell(f"Wrote {self.name}{keeping}.")


def _decisions_in(name: str) -> Alignment:
    try:
        held = semantic.load_alignment(name).decisions if Path(name).is_file() and Path(name).stat().st_size else []
    except (SemanticError, OSError) as error:
        raise SemanticError(
            "would-overwrite", f"{name} exists and is no alignment that can be read ({error}); mend it, {_WAY_OUT}"
        ) from None
    return semantic.Alignment(tuple(held))
