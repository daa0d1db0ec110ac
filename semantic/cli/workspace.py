"""Turns what a user names on the command line into ontologies, an alignment and a gate."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import semantic
from semantic.errors import SemanticError, did_you_mean

from .output import command_line, counted, progress, tell, warn

if TYPE_CHECKING:
    from semantic import Alignment, Gate, Hub, Ontology


def is_file(name: str) -> bool:
    """A file wins over a stored name. A pipe is a file, but a folder is not."""
    try:
        return Path(name).exists() and not Path(name).is_dir()
    except (OSError, ValueError):
        return False


def model_options(model: str | None, lexical: bool) -> dict[str, Any]:
    if model and lexical:
        raise SemanticError("bad-usage", "--lexical uses no model; give it or --model, not both")
    return {"model": model} if model or lexical else {}


class Workspace:
    """Opens the store only when it is needed, and makes one only for `hub`."""

    def __init__(self, store: str | None, *, reads_files: bool = True) -> None:
        self._location = store
        self._is_file = is_file if reads_files else lambda _name: False
        self._open = ExitStack()
        self._files: dict[str, Ontology] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._open.close()

    @cached_property
    def hub(self) -> Hub:
        return self._open.enter_context(semantic.Hub(self._location))

    @property
    def has_store(self) -> bool:
        from semantic.store import store_exists

        return store_exists(self._location)

    def ontology(self, name: str) -> Ontology:
        if not self._is_file(name):
            return self.stored(name)
        if name not in self._files:
            with progress() as report:
                report(f"reading {name}", 0, 0)
                self._files[name] = semantic.load(name)
        return self._files[name]

    def stored(self, name: str) -> Ontology:
        self.stored_name(name)
        return self.hub.ontologies.get(name)

    def stored_name(self, name: str) -> str:
        known = [each.name for each in self.hub.ontologies.all()] if self.has_store else []
        if name in known:
            return name
        if self._is_file(name):
            raise SemanticError(
                "unknown-ontology", f"this takes a stored name; first run {command_line('load', name)}", name
            )
        hint = "; nothing is fetched, so download it first" if "://" in name else did_you_mean(name, known)
        raise SemanticError(
            "unknown-ontology", f"there is no such file, and no stored ontology of that name{hint}", name
        )

    def pair(self, source: str, target: str) -> tuple[Ontology, Ontology]:
        ontologies = self.ontology(source), self.ontology(target)
        for name, ontology in zip((source, target), ontologies, strict=True):
            if self._is_file(name) and ontology.warnings:
                warn([f"{name} has {counted(len(ontology.warnings), 'warning')}; see {command_line('show', name)}"])
        return ontologies

    def gate(
        self,
        source: str,
        target: str,
        alignment_file: str | None = None,
        rules_file: str | None = None,
        *,
        model: str | None = None,
        lexical: bool = False,
        free_text: bool = False,
    ) -> Gate:
        """What is not given comes from the store. An alignment that is not there either is made now."""
        options = model_options(model, lexical)
        ours, theirs = self.pair(source, target)
        rules = semantic.load_rules(rules_file) if rules_file else None
        alignment = semantic.load_alignment(alignment_file) if alignment_file else None
        warn(alignment.warnings if alignment is not None else ())
        all_files = alignment_file and self._is_file(source) and self._is_file(target)
        if not all_files and self.is_stored(source, ours) and self.is_stored(target, theirs):
            ours, theirs = self.stored(ours.name), self.stored(theirs.name)
            rules = rules or self.hub.rules.get(ours.name, theirs.name)
            if alignment is None and (alignment := self.hub.alignments.current(ours.name, theirs.name)) is not None:
                _tell_stored(alignment, ours.name, theirs.name)
        if alignment is None:
            with progress() as report:
                alignment = semantic.align(ours, theirs, progress=report, **options)
            warn(alignment.warnings)
            tell("Using an alignment made just now, which confirms nothing.")
        gate = semantic.Gate(ours, theirs, alignment, rules, free_text=free_text)
        warn(gate.warnings)
        return gate

    def is_stored(self, name: str, ontology: Ontology) -> bool:
        """People's decisions on a stored ontology also hold for its file, as long as the two say the same."""
        if not self._is_file(name):
            return True
        if not self.has_store or ontology.name not in self.hub.ontologies:
            return False
        same = self.hub.ontologies.get(ontology.name) == ontology
        if not same:
            warn([f"{name} differs from the stored {ontology.name}, whose alignments and rules are not used"])
        return same


def _tell_stored(alignment: Alignment, source: str, target: str) -> None:
    waiting = sum(mapping.status == "review" for mapping in alignment)
    tell(
        f"Using the stored alignment, less {counted(waiting, 'mapping')} in review."
        if waiting
        else "Using the stored alignment."
    )
    if demoted := len(alignment.demoted):
        command = command_line("review", source, target, "--likely")
        warn([f"an earlier release accepted {demoted:,} of those without review; to judge them again, run {command}"])
