"""Reads a pair folder, and writes one without touching a file that already says the same."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from semantic._util.document import Document, read_document, write_bytes
from semantic._util.phrases import command_line
from semantic._util.platforms import portable_file_name
from semantic.alignment_files import dump_alignment, dump_table_for, load_alignment
from semantic.alignment_files.rows import WAITING
from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Ontology, Rules
from semantic.rules import load_rules

from .examples import Example, dump_examples, read_examples
from .manifest import Manifest, dump_manifest, path_from, read_manifest, with_operations_listed
from .meanings import Meanings, dump_meanings, read_meanings
from .sides import SideFile

MANIFEST = "pair.yaml"
ALIGNMENT = "alignment.sssom.tsv"
RULES = "rules.yaml"
REPLY_RULES = "reply-rules.yaml"
EXAMPLES = "examples.jsonl"
MEANINGS = "meanings.json"
OWN_FILES = (MANIFEST, ALIGNMENT, RULES, REPLY_RULES, EXAMPLES, MEANINGS)


@dataclass(frozen=True, slots=True)
class PairFolder:
    """What the files say, before any schema is read."""

    manifest: Manifest
    alignment: Alignment = field(default_factory=Alignment)
    rules: Rules = field(default_factory=Rules)
    reply_rules: Rules = field(default_factory=Rules)
    examples: tuple[Example, ...] = ()
    meanings: Meanings | None = None

    def load_source(self) -> Ontology:
        return self.manifest.source.load([*self.manifest.operations, *(each.source for each in self.rules.entries)])

    def load_target(self) -> Ontology:
        return self.manifest.target.load(each.target for each in self.rules.entries)


def read_folder(folder: Path) -> PairFolder:
    """Only `pair.yaml` must be there."""
    if folder.name == MANIFEST and folder.is_file():
        folder = folder.parent
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        how = command_line("init", "SOURCE", "TARGET", "-o", str(folder))
        raise SemanticError(Code.UNREADABLE_FILE, f"{cause}; make a pair folder with {how}", str(folder))
    refuse_misspelt([each.name for each in folder.iterdir()], folder)
    return folder_of({name: read_document(folder / name) for name in OWN_FILES if (folder / name).exists()}, folder)


def folder_of(held: dict[str, Document], folder: Path) -> PairFolder:
    """From its own files, by name."""
    manifest = read_manifest(held[MANIFEST])
    alignment = load_alignment(held[ALIGNMENT]) if ALIGNMENT in held and held[ALIGNMENT].data.strip() else Alignment()
    rules, reply_rules = (
        load_rules(held[name]) if name in held else Rules(file=str(folder / name)) for name in (RULES, REPLY_RULES)
    )
    # A guess may wait for good beside the rule that settles its field.
    warnings = tuple(each for each in alignment.warnings if WAITING not in each)
    alignment = replace(alignment, warnings=warnings, file=str(folder / ALIGNMENT), pair_folder=str(folder))
    examples = read_examples(held[EXAMPLES]) if EXAMPLES in held else ()
    meanings = read_meanings(held[MEANINGS]) if MEANINGS in held else None
    return PairFolder(manifest, alignment, rules, reply_rules, examples, meanings)


def refuse_misspelt(names: Collection[str], folder: Path) -> None:
    """Rules that went unread would let messages through unchanged, and examples would go untested."""
    for name in names:
        meant = name.lower().replace("_", "-").replace(".yml", ".yaml").removesuffix(".txt")
        if meant in OWN_FILES and meant not in names:
            raise SemanticError(Code.BAD_PAIR, f"this file is not read; rename it to {meant}", str(folder / name))


def write_folder(contents: PairFolder, folder: Path, *, overwrite: bool = False) -> None:
    """Every file is checked before any is written."""
    origin = contents.manifest.folder
    tables = (each / ALIGNMENT for each in (folder, origin) if each)
    wanted = folder_files(contents, folder, next(filter(Path.is_file, tables), None))
    files = {name: data for name, data in wanted.items() if not _says(folder / name, data)}
    if not (overwrite or (origin and origin.resolve() == folder.resolve())):
        for file in (folder / name for name in files):
            if file.is_file() and file.stat().st_size:
                detail = "it differs from what would be written; save to another folder, or pass overwrite=True"
                raise SemanticError(Code.WOULD_OVERWRITE, detail, str(file))
    for name, data in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            raise SemanticError(Code.UNWRITABLE_FILE, f"the folder can't be made: {error}", str(folder)) from None
        write_bytes(folder / name, data)


def write_meanings(contents: PairFolder) -> None:
    """Only that file, in the folder from which the pair was read."""
    manifest = contents.manifest
    if manifest.folder and (data := _meanings_file(contents)) and not _says(manifest.folder / MEANINGS, data):
        write_bytes(manifest.folder / MEANINGS, data)


def _meanings_file(contents: PairFolder) -> bytes | None:
    has_schema = contents.manifest.source.schema or contents.manifest.target.schema
    return dump_meanings(contents.meanings).encode(errors="replace") if contents.meanings and has_schema else None


def folder_files(contents: PairFolder, folder: Path, annotated: Path | None = None) -> dict[str, bytes]:
    """By name. A schema that lay inside the pair's folder comes along, and any other is only named.

    The alignment keeps a user's own columns and notes from the table `annotated`.
    """
    manifest = contents.manifest
    files: dict[str, bytes] = {}

    def name_of(file: SideFile) -> str:
        if isinstance(file, Document):
            name = _free_name(portable_file_name(PurePath(file.name).name), file.data, files)
            files[name] = file.data
            return name
        name = path_from(manifest.folder, file) if manifest.folder else ".."
        if PurePath(name).is_absolute() or PurePath(name).parts[0] == "..":
            return path_from(folder, file)
        files[name] = read_document(file).data
        return name

    dumped = dump_manifest(manifest, name_of)
    written = manifest.text and with_operations_listed(manifest.text, manifest.operations)
    keeps_comments = written and _same(_manifest_in(folder), written.encode(), dumped.encode())
    if any(rules.entries and not rules.text for rules in (contents.rules, contents.reply_rules)):
        raise SemanticError(Code.BAD_ARGUMENT, "rules are saved as they were written; read them with load_rules")
    for entry in (*contents.rules.entries, *contents.reply_rules.entries):
        if entry.waits and not (contents.meanings and contents.meanings.has_waiting_rules):
            raise SemanticError(Code.STALE_RULES, f"in a folder they would apply unchecked, but {entry.waits}")
    alignment = contents.alignment
    texts = {
        ALIGNMENT: dump_table_for(alignment, annotated) if annotated else dump_alignment(alignment, "tsv"),
        RULES: contents.rules.text,
        REPLY_RULES: contents.reply_rules.text,
        EXAMPLES: dump_examples(contents.examples),
        MANIFEST: written if keeps_comments else dumped,
    }
    files |= {name: text.encode(errors="replace") for name, text in texts.items()}
    # It comes last, so that it is never newer than the rows that it put back in review.
    return files | {MEANINGS: meanings} if (meanings := _meanings_file(contents)) else files


def _free_name(name: str, data: bytes, files: dict[str, bytes]) -> str:
    """A folder sets it apart, since references find an import by its name. Windows and macOS ignore case."""
    taken = {each.casefold(): (each, held) for each, held in files.items()}
    while name.casefold() in OWN_FILES or taken.get(name.casefold(), (name, data)) != (name, data):
        name = f"other/{name}"
    return name


def _manifest_in(folder: Path) -> Callable[[bytes], Manifest]:
    return lambda data: read_manifest(Document(str(folder / MANIFEST), data))


def _says(file: Path, data: bytes) -> bool:
    """Whether the file holds the same, perhaps in a person's own layout."""
    readers: dict[str, Callable[[bytes], object]] = {
        MANIFEST: _manifest_in(file.parent),
        MEANINGS: lambda held: read_meanings(Document(file.name, held)),
        ALIGNMENT: lambda held: load_alignment(held).mappings,
        EXAMPLES: lambda held: dump_examples(read_examples(Document(file.name, held))),
    }
    return file.is_file() and _same(readers.get(file.name, bytes), read_document(file).data, data)


def _same(read: Callable[[bytes], object], one: bytes, other: bytes) -> bool:
    with suppress(SemanticError):
        return one == other or read(one) == read(other)
    return False
