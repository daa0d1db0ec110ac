"""Finds a pair's ontologies, alignment and rules: in its folder or files, else in the store, else by aligning.

The command imports this at start-up, so what is heavy is imported on use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeAlias

from semantic._util.phrases import command_line, counted

from .errors import Code, SemanticError, did_you_mean

if TYPE_CHECKING:
    from .model import Alignment, Ontology, Rules
    from .pair_files import Side
    from .service import Hub
    from .service.registry.ontologies import Ontologies
    from .translator import Pair


class Reporter(Protocol):
    """Where hints, warnings and progress go."""

    def tell(self, text: str) -> None: ...
    def warn(self, warnings: Iterable[str]) -> None: ...
    def progress(self) -> AbstractContextManager[Callable[[str, int, int], None]]: ...


def is_file(name: str) -> bool:
    """A file wins over a stored name. A pipe is a file, but a folder is not."""
    try:
        return Path(name).exists() and not Path(name).is_dir()
    except (OSError, ValueError):
        return False


class Workspace:
    """Files and stored names as ontologies. It opens the store only when that is needed, and makes one only to write.

    `matching` holds the options of `align` that choose the model.
    """

    def __init__(
        self, store: str | None, reporter: Reporter, matching: dict[str, Any], *, reads_files: bool = True
    ) -> None:
        self.reporter, self.matching = reporter, matching
        self.is_file = is_file if reads_files else lambda _name: False
        self._location = store
        self._open = ExitStack()
        self._files: dict[str, Ontology] = {}
        self._equals_stored: dict[str, bool] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._open.close()

    @cached_property
    def hub(self) -> Hub:
        from .service import Hub

        return self._open.enter_context(Hub(self._location))

    @cached_property
    def stored_ontologies(self) -> Ontologies:
        """For a command that needs no other part of `hub`, which takes as long to import as all the rest."""
        from .service.registry.ontologies import Ontologies
        from .store import Store

        return Ontologies(self._open.enter_context(closing(Store(self._location))))

    @property
    def has_store(self) -> bool:
        from .store import store_exists

        return store_exists(self._location)

    def ontology(self, name: str) -> Ontology:
        from .ontology import load

        if not self.is_file(name):
            return self.stored(name)
        if name not in self._files:
            with self.reporter.progress() as report:
                report(f"reading {name}", 0, 0)
                self._files[name] = load(name)
        return self._files[name]

    def side(self, name: str) -> Ontology:
        """The ontology of one side of a pair, with a note if its file has warnings."""
        ontology = self.ontology(name)
        if self.is_file(name) and (count := len(ontology.warnings)):
            self.reporter.warn([f"{name} has {counted(count, 'warning')}; see {command_line('show', name)}"])
        return ontology

    def pair_side(self, name: str) -> Side:
        """For a pair folder, which names a file, and holds a copy of what is stored or comes through a pipe."""
        from ._util.document import read_document
        from .pair_files import Side

        if not self.is_file(name):
            stored = self.stored_name(name)
            return self.hub.pairs.side(stored)
        return Side(Path(name).stem, Path(name) if Path(name).is_file() else read_document(name))

    def stored(self, name: str) -> Ontology:
        self.stored_name(name)
        return self.hub.ontologies.get(name)

    def stored_name(self, name: str) -> str:
        known = [each.name for each in self.hub.ontologies.all()] if self.has_store else []
        if name in known:
            return name
        if self.is_file(name):
            detail = f"this takes a stored name; first run {command_line('load', name)}"
        else:
            hint = "; nothing is fetched, so download it first" if "://" in name else did_you_mean(name, known)
            detail = f"there is no such file, and no stored ontology of that name{hint}"
        raise SemanticError(Code.UNKNOWN_ONTOLOGY, detail, name)

    def is_stored(self, name: str) -> bool:
        """A file counts as the stored ontology of its name while the two are equal."""
        if self.is_file(name) and name not in self._equals_stored:
            self._equals_stored[name] = self._compare_with_stored(name)
        return self._equals_stored.get(name, True)

    def _compare_with_stored(self, name: str) -> bool:
        ontology = self.ontology(name)
        if not self.has_store or ontology.name not in self.hub.ontologies:
            return False
        same = self.hub.ontologies.get(ontology.name) == ontology
        if not same:
            unused = "whose alignments and rules are not used"
            self.reporter.warn([f"{name} differs from the stored {ontology.name}, {unused}"])
        return same


@dataclass(frozen=True, slots=True)
class PairFiles:
    """What the user gave as files."""

    alignment: Alignment | None = None
    rules: Rules | None = None
    reply_rules: Rules | None = None
    pair: Pair | None = None
    """That of a pair folder, which then gives the other three and the two sides."""

    @classmethod
    def load(
        cls,
        alignment: str | None = None,
        rules: str | None = None,
        reply_rules: str | None = None,
        folder: str | None = None,
    ) -> Self:
        from .alignment_files import load_alignment
        from .rules import load_rules
        from .translator import load_pair

        if folder is not None:
            if alignment or rules or reply_rules:
                raise SemanticError(Code.BAD_USAGE, "--pair gives the alignment and the rules; name no file beside it")
            return cls.of(load_pair(folder))
        calls, replies = (load_rules(file) if file else None for file in (rules, reply_rules))
        return cls(load_alignment(alignment) if alignment else None, calls, replies)

    @classmethod
    def of(cls, pair: Pair) -> Self:
        return cls(pair.alignment, pair.rules, pair.reply_rules, pair)

    def for_sides(self, source: Ontology, target: Ontology) -> Self:
        """A folder's, where a running server stands in for one of its schemas and may describe a term otherwise."""
        assert self.pair
        if self.pair.meanings is None:
            return self
        return self.of(self.pair.of(self.pair.contents(), (source, target)))

    def names(self, source: str | None, target: str | None) -> tuple[str, str]:
        """Of the two sides, for a command that works on stored ones."""
        ours, theirs = (
            each if isinstance(each, str) else each.ontology.name for each in _both_sides(source, target, self.pair)
        )
        return ours, theirs


@dataclass(frozen=True, slots=True)
class LiveOntology:
    """One that a running agent or server gave. With `is_stored`, it takes the place of the stored one of its name."""

    ontology: Ontology
    is_stored: bool = False


GivenSide: TypeAlias = str | LiveOntology | None


def _both_sides(source: GivenSide, target: GivenSide, pair: Pair | None) -> tuple[str | LiveOntology, ...]:
    if pair is None:
        if source is None or target is None:
            raise SemanticError(Code.BAD_USAGE, "name both SOURCE and TARGET, or give --pair DIR")
        return source, target
    if isinstance(source, str) or isinstance(target, str):
        raise SemanticError(Code.BAD_USAGE, "--pair gives the two sides; name no SOURCE or TARGET beside it")
    return source or LiveOntology(pair.source), target or LiveOntology(pair.target)


class PairResolver:
    """Each side is a file, a stored name or a live ontology, or None where a pair folder gives it.

    A pair folder never uses the store, and nor do two files with an alignment file.
    """

    def __init__(self, workspace: Workspace, source: GivenSide, target: GivenSide, files: PairFiles) -> None:
        self.workspace, self.files, self._sides = workspace, files, _both_sides(source, target, files.pair)
        self.source, self.target = (
            workspace.side(side) if isinstance(side, str) else side.ontology for side in self._sides
        )
        if files.pair and (source or target):
            self.files = files.for_sides(self.source, self.target)
            if self.files.pair and self.files.pair.waiting_rules != files.pair.waiting_rules:
                workspace.reporter.warn(["the server differs from the folder's schema; update that file, then confirm"])
        both_files = all(isinstance(side, str) and workspace.is_file(side) for side in self._sides)
        self._is_all_files = both_files and files.alignment is not None
        self.uses_store = not self._is_all_files and self._are_stored()
        if self.uses_store:
            # Hints then give the stored names, which lead to the stored alignment.
            self.source, self.target = (
                workspace.stored(each.name) if isinstance(side, str) else replace(each, location=each.name)
                for side, each in zip(self._sides, (self.source, self.target), strict=True)
            )

    def resolve(self, advice: str = "") -> Pair:
        """Says which alignment it uses. `advice` follows the note that one was made just now."""
        pair, reporter = self.with_alignment(self.existing_alignment()), self.workspace.reporter
        named = () if self.files.pair else (self.files.rules, self.files.reply_rules)
        reporter.warn(f"{each.file} holds no rules" for each in named if each and not each.entries)
        if self.uses_store and self.files.alignment is None:
            stored = self.workspace.hub.gate_cache.pair(self.source.name, self.target.name)
            pair = replace(pair, routes=stored.routes)
        if self.files.alignment is not None:
            reporter.warn(pair.alignment.warnings)
        elif self._stored_alignment is not None:
            self._report_stored(pair.alignment)
        elif self.source != self.target and not pair.routes:
            pair = replace(pair, alignment=self.align())
            reporter.warn(pair.alignment.warnings)
            reporter.tell(f"Using an alignment made just now, which confirms nothing. {advice}".strip())
        if pair.routes:
            reporter.tell(f"Using what is confirmed through {' and '.join(each.via.name for each in pair.routes)}.")
        return pair

    def existing_alignment(self) -> Alignment | None:
        return self._stored_alignment if self.files.alignment is None else self.files.alignment

    def with_alignment(self, alignment: Alignment | None) -> Pair:
        """The pair with its rules, and this alignment or an empty one."""
        from .model import Alignment
        from .translator import Pair

        rules, reply_rules = self.files.rules, self.files.reply_rules
        if self.uses_store:
            stored = self.workspace.hub.rules
            rules = rules or stored.get(self.source.name, self.target.name)
            reply_rules = reply_rules or stored.get(self.target.name, self.source.name)
        pair = Pair(self.source, self.target, Alignment() if alignment is None else alignment, rules, reply_rules)
        folder = self.files.pair
        return (
            replace(pair, examples=folder.examples, manifest=folder.manifest, meanings=folder.meanings)
            if folder
            else pair
        )

    def align(self) -> Alignment:
        """A new alignment, which is not stored and confirms nothing."""
        from .matching import align

        with self.workspace.reporter.progress() as report:
            return align(self.source, self.target, progress=report, **self.workspace.matching)

    def refuse_unused_rules(self) -> None:
        """For a proxy, which must not start delivering without the rules that are stored for its pair."""
        if not (self._is_all_files and self._are_stored()):
            return
        names = self.source.name, self.target.name
        for flag, given, (sender, receiver) in (
            ("--rules", self.files.rules, names),
            ("--reply-rules", self.files.reply_rules, names[::-1]),
        ):
            if given is None and self.workspace.hub.rules.get(sender, receiver):
                cause = f"rules are stored from {sender} to {receiver}, but two files with --alignment use no store"
                raise SemanticError(
                    Code.BAD_USAGE, f"{cause}; give the stored names, or {flag} FILE, which may be empty"
                )

    @cached_property
    def _stored_alignment(self) -> Alignment | None:
        return self.workspace.hub.alignments.current(self.source.name, self.target.name) if self.uses_store else None

    def _are_stored(self) -> bool:
        return all(self.workspace.is_stored(side) if isinstance(side, str) else side.is_stored for side in self._sides)

    def _report_stored(self, alignment: Alignment) -> None:
        reporter, waiting = self.workspace.reporter, sum(mapping.status == "review" for mapping in alignment)
        less = f", less {counted(waiting, 'mapping')} in review" if waiting else ""
        reporter.tell(f"Using the stored alignment{less}.")
        if demoted := len(alignment.demoted):
            command = command_line("review", self.source.name, self.target.name, "--likely")
            cause = f"an earlier release accepted {demoted:,} of those without review"
            reporter.warn([f"{cause}; to reassess them, run {command}"])
