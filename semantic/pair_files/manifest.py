"""`pair.yaml`: the two sides and the chosen operations."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Self

from semantic._util.document import Document
from semantic._util.yaml_lines import scalar
from semantic.errors import SemanticError
from semantic.model import Concept, Ontology
from semantic.model.operation_rows import operation_named

from .corrections import read_corrections
from .sides import Side, SideFile
from .values import PairValue

_SIDE_KEYS = ("name", "schema", "imports", "units", "waive", "overlay", "corrections")


@dataclass(frozen=True, slots=True)
class Manifest:
    source: Side
    target: Side
    operations: tuple[str, ...] = ()
    """Of the source, by name. The alignment or the rules say what each becomes."""
    file: Path | None = field(default=None, compare=False)
    text: str = field(default="", compare=False, repr=False)
    """As written, with its comments."""

    @classmethod
    def between(cls, source: Side, target: Side) -> Self:
        """Two sides of one name, as from two files called `openapi.yaml`, are set apart."""
        if source.name == target.name and source != target:
            source, target = (
                replace(side, name=f"{side.name}-{role}") for side, role in ((source, "source"), (target, "target"))
            )
        return cls(source, target)

    @property
    def folder(self) -> Path | None:
        return self.file and self.file.parent

    def operations_in(self, source: Ontology) -> list[Concept]:
        try:
            return [operation_named(source, name) for name in self.operations]
        except SemanticError as error:
            raise SemanticError(error.code, error.detail, str(self.file) if self.file else None) from None


def read_manifest(document: Document) -> Manifest:
    file, whole = Path(document.name), PairValue.of(document)
    members = whole.members("pair.yaml", ("source", "target", "operations"))
    for role in ("source", "target"):
        if role not in members:
            raise whole.error(f"it has no {role}; write `{role}: {{schema: FILE}}`, or `{role}: {{}}` for no schema")
    source, target = (_read_side(members[role], role, file.parent) for role in ("source", "target"))
    if source.name == target.name and source != target:
        raise members["target"].error(f"both sides are called {source.name}; give one of them another `name`")
    chosen = members["operations"].items() if "operations" in members else []
    names = dict.fromkeys(each.text("an operation's name") for each in chosen)
    return Manifest(source, target, tuple(names), file, document.text())


def _read_side(side: PairValue, role: str, folder: Path) -> Side:
    if isinstance(side.value, str):
        return Side(PurePath(side.text("a schema's file")).stem, folder / side.value)
    written = side.members(f"`{role}`", _SIDE_KEYS)
    members = {key: each for key, each in written.items() if each.value is not None}
    if "schema" in written and "schema" not in members:
        raise written["schema"].error("`schema` is empty; name its file, or leave the key out for a side with none")

    def texts(key: str) -> list[str]:
        return [each.text(f"`{key}`") for each in members[key].items()] if key in members else []

    schema, overlay = (
        folder / members[key].text(f"`{key}`") if key in members else None for key in ("schema", "overlay")
    )
    if schema is None and (others := [key for key in _SIDE_KEYS[2:] if key in members]):
        raise members[others[0]].error(f"`{others[0]}` goes with a `schema`, and this side has none")
    stated = members["units"].members("`units`") if "units" in members else {}
    return Side(
        members["name"].text("`name`") if "name" in members else schema.stem if schema else role,
        schema,
        tuple(folder / name for name in texts("imports")),
        {name: None if unit.value is None else str(unit.value) for name, unit in stated.items()},
        tuple(texts("waive")),
        overlay,
        read_corrections(members["corrections"]) if "corrections" in members else (),
    )


def dump_manifest(manifest: Manifest, name_of: Callable[[SideFile], str]) -> str:
    lines = [*_side_lines("source", manifest.source, name_of), *_side_lines("target", manifest.target, name_of)]
    if manifest.operations:
        lines += ["operations:", *(f"  - {scalar(name)}" for name in manifest.operations)]
    return "\n".join([*lines, ""])


def with_operations_listed(text: str, operations: Sequence[str]) -> str:
    """A manifest's text, with the operations that it lacks after the others. Comments stay."""
    whole = PairValue.of(Document("pair.yaml", text.encode()))
    listed = whole.members("pair.yaml").get("operations")
    items = listed.items() if listed else []
    new = [scalar(name) for name in operations if name not in [each.value for each in items]]
    if not new:
        return text
    lines = text.splitlines()
    if listed is None:
        lines.append("operations:")
    at = (items[-1].line if items else listed and listed.line) or len(lines)
    last = lines[at - 1]
    if items and "]" in last and not last.lstrip().startswith("-"):
        lines[at - 1] = last.replace("]", f", {', '.join(new)}]", 1)
    else:
        indent = last[: len(last) - len(last.lstrip())] if items else "  "
        lines[at:at] = [f"{indent}- {name}" for name in new]
    return ("\r\n" if "\r\n" in text else "\n").join([*lines, ""])


def _side_lines(role: str, side: Side, name_of: Callable[[SideFile], str]) -> Iterator[str]:
    keys = {
        "name": side.name,
        "schema": side.schema and name_of(side.schema),
        "imports": [*map(name_of, side.imports)],
        "units": dict(side.units),
        "waive": list(side.waive),
        "overlay": side.overlay and name_of(side.overlay),
    }
    yield f"{role}:"
    yield from (f"  {key}: {scalar(value)}" for key, value in keys.items() if value)
    if side.corrections:
        yield "  corrections:"
        yield from (f"    - {scalar(each.action)}" for each in side.corrections)


def path_from(folder: Path, file: Path) -> str:
    """Relative, so that a clone elsewhere finds it, unless the two share no folder but the root."""
    folder, file = folder.resolve(), file.parent.resolve() / file.name
    if folder.parts[:2] != file.parts[:2]:
        return file.as_posix()
    return PurePath(os.path.relpath(file, folder)).as_posix()
