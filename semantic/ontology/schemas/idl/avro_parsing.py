"""Parses Avro with Apache's library, whose errors we give their file and line."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import avro.constants
import avro.errors
import avro.name
import avro.protocol
import avro.schema

from semantic._util.document import Document
from semantic._util.yaml_reader import read_positions, read_yaml
from semantic.errors import Code, SemanticError
from semantic.model import Json

from ...idl_detection import is_avro, language_of

_UNKNOWN_NAME = "Could not make an Avro Schema object from "
_Types = dict[str, avro.schema.NamedSchema]


class _UnknownTypeError(SemanticError):
    missing = ""


class _Traced(dict[str, Json]):
    """The parser names no place, so each object reports when it is looked at."""

    def __init__(self, members: dict[str, Json], path: tuple[str, ...], looked_at: list[tuple[str, ...]]) -> None:
        super().__init__({key: _traced(value, (*path, key), looked_at) for key, value in members.items()})
        self._path, self._looked_at = path, looked_at

    def get(self, key: str, default: Json = None, /) -> Json:
        self._looked_at[0] = self._path
        return super().get(key, default)


def _traced(value: Json, path: tuple[str, ...], looked_at: list[tuple[str, ...]]) -> Json:
    if isinstance(value, list):
        return [_traced(item, (*path, str(index)), looked_at) for index, item in enumerate(value)]
    return _Traced(value, path, looked_at) if isinstance(value, dict) else value


def parse_avro(tree: Json, document: Document, imports: Sequence[Document], at: Sequence[str]) -> Any:
    """A schema or a protocol. A schema may use the types of the imports, which may come in any order."""
    if isinstance(tree, dict) and "protocol" in tree:
        return _parsed(avro.protocol.make_avpr_object, tree, document, at)
    trees = {each: read_yaml(each) for each in imports if each.data.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in b"[{"}
    waiting = {each: own for each, own in trees.items() if own != tree and is_avro(own, each.name)}
    return _with_imports({}, tree, document, at, waiting)[0]


def _with_imports(
    known: _Types, tree: Json, document: Document, at: Sequence[str], waiting: dict[Document, Json]
) -> tuple[Any, _Types]:
    """The schema, and all types known by then. Only what it misses is imported, since files may repeat a type."""
    while True:
        names = avro.name.Names()
        names.names.update(known)
        try:
            return _parsed(partial(avro.schema.make_avsc_object, names=names), tree, document, at), names.names
        except _UnknownTypeError as error:
            found = next((each for each, own in waiting.items() if _defines(own, error.missing)), None)
            if found is None:
                raise SemanticError(*error.args) from None
        known = _with_imports(known, waiting.pop(found), found, (), waiting)[1]


def _defines(tree: Json, name: str) -> bool:
    if not isinstance(tree, dict):
        return isinstance(tree, list) and any(_defines(each, name) for each in tree)
    is_named = tree.get("type") in avro.constants.NAMED_TYPES
    is_it = is_named and str(tree.get("name")).rpartition(".")[2] == name.rpartition(".")[2]
    return is_it or _defines(list(tree.values()), name)


def _parsed(parse: Callable[[Any], Any], tree: Json, document: Document, at: Sequence[str]) -> Any:
    looked_at = [tuple(at)]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", avro.errors.IgnoredLogicalType)
            return parse(_traced(tree, tuple(at), looked_at))
    except (avro.errors.AvroException, AttributeError, KeyError, TypeError, RecursionError) as error:
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        position = read_positions(document).get(looked_at[0])
        raise _error(cause, document.name, position.line if position else None) from None


def _error(cause: BaseException, file: str, line: int | None) -> SemanticError:
    text = f"it lacks {cause}" if isinstance(cause, KeyError) else str(cause)
    if not text.startswith(_UNKNOWN_NAME) or text == f"{_UNKNOWN_NAME}None":
        detail = "a type is missing" if text.startswith(_UNKNOWN_NAME) else text[:300]
        return SemanticError(Code.BAD_SCHEMA, f"this is not valid Avro: {detail}", file, line)
    name = text.removeprefix(_UNKNOWN_NAME)[:200]
    detail = f"the type {name} is unknown; define it before it is used, or name its file as an import"
    error = _UnknownTypeError(Code.BAD_SCHEMA, detail, file, line)
    error.missing = name
    return error


def bad_default(field: avro.schema.Field, documents: Sequence[Document]) -> SemanticError:
    """The parser checks no default, and keeps no place."""
    detail = f"the default of {field.name} is not of its type"
    for document in (each for each in documents if not language_of(each)):
        tree = read_yaml(document)
        for path, position in read_positions(document).items():
            holder = reduce(_member, path[:-1], tree) if path[-1:] == ("default",) else {}
            if holder.get("name") == field.name and holder["default"] == field.default:
                return SemanticError(Code.BAD_SCHEMA, detail, document.name, position.line)
    return SemanticError(Code.BAD_SCHEMA, detail, documents[0].name)


def _member(holder: Json, key: str) -> Json:
    return holder[int(key)] if isinstance(holder, list) else holder[key]
