"""Reading a user's file, and replacing one without ever leaving half of it."""

import shutil
from dataclasses import dataclass, field
from os import PathLike, fspath, getpid
from pathlib import Path
from typing import TypeAlias

from semantic import limits
from semantic.errors import Code, SemanticError

from .parse_errors import NOT_UTF8
from .platforms import IS_WINDOWS

_INVALID_NAME = 123
"""Windows' error for a name that no file can have, such as a URL."""


@dataclass(frozen=True, slots=True)
class Document:
    """Bytes with a file name, which the `load` functions accept like a path."""

    name: str
    data: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.data) > limits.FILE_BYTES:
            raise _too_large(self.name)

    def text(self) -> str:
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise SemanticError(Code.BAD_ENCODING, NOT_UTF8, self.name, line) from None


def read_document(path: str | PathLike[str]) -> Document:
    name = fspath(path)
    try:
        size = Path(name).stat().st_size
        if size > limits.FILE_BYTES:
            raise _too_large(name)
        with Path(name).open("rb") as file:
            # A pipe has no size to check beforehand.
            return Document(name, file.read(-1 if size else limits.FILE_BYTES + 1))
    except (OSError, ValueError) as error:
        if isinstance(error, FileNotFoundError) or getattr(error, "winerror", None) == _INVALID_NAME:
            remote = "; nothing is fetched, so download it first" if "://" in name else ""
            raise SemanticError(Code.UNREADABLE_FILE, f"there is no such file{remote}", name) from None
        cause = getattr(error, "strerror", None) or str(error)
        raise SemanticError(Code.UNREADABLE_FILE, f"it can't be read: {cause.lower()}", name[:200]) from None


def _too_large(name: str) -> SemanticError:
    return SemanticError(Code.TOO_LARGE, f"a file may hold at most {limits.FILE_BYTES >> 20} MiB", name)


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
    write_bytes(path, text.encode(errors="replace"))


def write_bytes(path: str | PathLike[str], data: bytes) -> None:
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)
        else:
            _replace(Path(path).resolve(), data)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        if IS_WINDOWS and isinstance(error, PermissionError):
            cause += "; if another program has it open, close it there"
        raise SemanticError(Code.UNWRITABLE_FILE, f"it can't be written: {cause.lower()}", fspath(path)) from None


def _replace(file: Path, data: bytes) -> None:
    partial = file.with_name(f".{file.name}.{getpid()}.partial")
    try:
        partial.write_bytes(data)
        # The only mode on Windows is read-only, which would keep us from removing the partial file.
        if file.exists() and not IS_WINDOWS:
            shutil.copymode(file, partial)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
