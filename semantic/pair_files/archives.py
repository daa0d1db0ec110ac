"""A pair folder as a ZIP archive. It must hold its schemas too: no path in it leads to a file on this machine."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from semantic import limits
from semantic._util.document import Document, document_of
from semantic.errors import Code, SemanticError

from .folder import MANIFEST, OWN_FILES, PairFolder, folder_files, folder_of, refuse_misspelt
from .manifest import Manifest
from .sides import Side, SideFile

_NAME = "the archive"
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def read_archive(data: bytes) -> PairFolder:
    """The folder may lie anywhere in it, so that `../apis/a.json` can be there too."""
    files = _unpacked(data)
    manifests = [name for name in files if posixpath.basename(name) == MANIFEST]
    if len(manifests) != 1:
        raise SemanticError(Code.BAD_PAIR, f"it must hold one {MANIFEST}, and it holds {len(manifests)}", _NAME)
    folder = posixpath.dirname(manifests[0])
    beside = {posixpath.basename(name): files[name] for name in files if posixpath.dirname(name) == folder}
    refuse_misspelt(beside, Path(folder))
    contents = folder_of({name: beside[name] for name in OWN_FILES if name in beside}, Path(folder))

    def held(file: SideFile) -> Document:
        assert isinstance(file, Path)
        if (name := posixpath.normpath(file.as_posix())) not in files:
            raise SemanticError(Code.BAD_PAIR, f"it lacks {name}, which {MANIFEST} names; pack that too", _NAME)
        return files[name]

    return _holding(contents, held)


def _holding(contents: PairFolder, held: Callable[[SideFile], Document]) -> PairFolder:
    """With each file that the manifest names in the place of its name. It then stands for no folder on this machine."""

    def within(side: Side) -> Side:
        schema, overlay = (held(each) if each else None for each in (side.schema, side.overlay))
        return replace(side, schema=schema, overlay=overlay, imports=tuple(map(held, side.imports)))

    manifest = contents.manifest
    return replace(contents, manifest=Manifest(within(manifest.source), within(manifest.target), manifest.operations))


def _unpacked(data: bytes) -> dict[str, Document]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [each for each in archive.infolist() if not each.is_dir()]
            if sum(each.file_size for each in members) > limits.ARCHIVE_BYTES:
                detail = f"unpacked, it may hold at most {limits.ARCHIVE_BYTES >> 20} MiB"
                raise SemanticError(Code.TOO_LARGE, detail, _NAME)
            files = {}
            for each in members:
                name = posixpath.normpath(each.filename.replace("\\", "/"))
                if name in files or each.compress_type not in _METHODS:
                    raise zipfile.BadZipFile(f"{name} is in it twice, or is packed by another method than Deflate")
                with archive.open(each) as file:
                    files[name] = Document(name, file.read(each.file_size + 1))
            return files
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise SemanticError(Code.UNKNOWN_FORMAT, f"it is not a readable ZIP archive: {error}", _NAME) from None


def write_archive(contents: PairFolder) -> bytes:
    """The same folder always gives the same bytes."""
    data, contents = io.BytesIO(), _holding(contents, lambda file: document_of(file, "a schema"))
    with zipfile.ZipFile(data, "w") as archive:
        for name, held in sorted(folder_files(contents, Path()).items()):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, held, zipfile.ZIP_DEFLATED)
    return data.getvalue()
