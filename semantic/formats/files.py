"""Getting a user's file, and replacing one without ever leaving half of it."""

import shutil
from os import PathLike, fspath, getpid
from pathlib import Path
from typing import TypeAlias

from semantic._util.document import Document, read_document
from semantic.errors import Code, SemanticError

Source: TypeAlias = str | PathLike[str] | bytes | Document


def document_of(source: Source, name_if_bytes: str) -> Document:
    if isinstance(source, Document):
        return source
    if isinstance(source, bytes):
        return Document(name_if_bytes, source)
    if not isinstance(source, str | PathLike):
        raise SemanticError(Code.UNREADABLE_FILE, f"expected a path or bytes, not {type(source).__name__}")
    return read_document(source)


def write_text(path: str | PathLike[str], text: str) -> None:
    data = text.encode(errors="replace")
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)
        else:
            _replace(Path(path).resolve(), data)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise SemanticError(Code.UNWRITABLE_FILE, f"it can't be written: {cause.lower()}", fspath(path)) from None


def _replace(file: Path, data: bytes) -> None:
    partial = file.with_name(f".{file.name}.{getpid()}.partial")
    try:
        partial.write_bytes(data)
        if file.exists():
            shutil.copymode(file, partial)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
