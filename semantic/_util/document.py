"""A file as the user gave it: its name and its bytes."""

from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path

from semantic import limits
from semantic.errors import Code, SemanticError

from .parse_errors import NOT_UTF8


@dataclass(frozen=True, slots=True)
class Document:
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
    except FileNotFoundError:
        remote = "; nothing is fetched, so download it first" if "://" in name else ""
        raise SemanticError(Code.UNREADABLE_FILE, f"there is no such file{remote}", name) from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise SemanticError(Code.UNREADABLE_FILE, f"it can't be read: {cause.lower()}", name[:200]) from None


def _too_large(name: str) -> SemanticError:
    return SemanticError(Code.TOO_LARGE, f"a file may hold at most {limits.FILE_BYTES >> 20} MiB", name)
