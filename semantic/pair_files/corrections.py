"""Corrections to a vendor's schema, written as the actions of an OpenAPI Overlay. Each must still change something."""

import json
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import jsonpath_rfc9535 as jsonpath

from semantic._util.document import Document
from semantic._util.yaml_reader import read_yaml
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.model.content import identity_of

from .values import PairValue

_VERBS = ("update", "remove", "copy")
_EXAMPLE = "{target: $.components.schemas.User.properties, update: {nickname: {type: string}}}"


@dataclass(frozen=True, slots=True)
class Correction:
    action: dict[str, Json]
    """As written: its `target`, one of the verbs, and perhaps a `description`."""
    file: str | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)

    def apply(self, tree: Json, schema: str) -> None:
        """Alters the tree. `schema` names its file in errors."""
        nodes = self._found("target", tree, schema)
        if self.action.get("remove"):
            if any(not node.location for node in nodes):
                raise self._error("the whole file can't be removed")
            # From the end, so that an index still names its item.
            for location in sorted((node.location for node in nodes), key=_sortable, reverse=True):
                del _at(tree, location[:-1])[location[-1]]
            return
        update = self._copied(tree, schema) if "copy" in self.action else self.action["update"]
        holder = [tree]
        if not [node for node in nodes if self._update(holder, (0, *node.location), update)]:
            raise self._stale(f"{schema} already says this; delete the correction")

    def _found(self, key: str, tree: Json, schema: str) -> list[jsonpath.JSONPathNode]:
        try:
            nodes = {node.location: node for node in jsonpath.find(self.action[key], tree)}
        except jsonpath.JSONPathError as error:
            raise self._error(f"its {key} can't be followed: {error}") from None
        if not nodes:
            raise self._stale(f"{schema} has nothing at {self.action[key]}; change its {key}, or delete it")
        return list(nodes.values())

    def _copied(self, tree: Json, schema: str) -> Json:
        first, *others = self._found("copy", tree, schema)
        if others:
            raise self._error(f"`copy` must find one value, and it finds {len(others) + 1}")
        return deepcopy(first.value)

    def _update(self, root: Json, location: Sequence[str | int], update: Json) -> bool:
        """Objects merge, a list gains the items that it lacks, and other values are replaced. Says if any changed."""
        holder, key = _at(root, location[:-1]), location[-1]
        if isinstance(holder, dict) and key not in holder:
            holder[key] = deepcopy(update)
            return True
        present = holder[key]
        if isinstance(present, list):
            held = set(map(identity_of, present))
            new = [each for each in (update if isinstance(update, list) else [update]) if identity_of(each) not in held]
            present += deepcopy(new)
            return bool(new)
        if isinstance(present, dict) and isinstance(update, dict):
            return bool([name for name, member in update.items() if self._update(present, [name], member)])
        if isinstance(present, dict) or isinstance(update, dict | list):
            raise self._error(f"its update is of another kind than the value of {key}; remove that first")
        holder[key] = update
        return identity_of(present) != identity_of(update)

    def _stale(self, cause: str) -> SemanticError:
        return SemanticError(Code.STALE_CORRECTION, f"this correction no longer applies: {cause}", self.file, self.line)

    def _error(self, detail: str) -> SemanticError:
        return SemanticError(Code.BAD_PAIR, f"this correction can't be made: {detail}", self.file, self.line)


def read_corrections(actions: PairValue) -> tuple[Correction, ...]:
    return tuple(map(_read_correction, actions.items()))


def read_overlay(document: Document) -> tuple[Correction, ...]:
    members = (overlay := PairValue.of(document)).members("an overlay")
    if not members.keys() >= {"overlay", "actions"}:
        raise overlay.error("an OpenAPI Overlay has the keys overlay and actions")
    return read_corrections(members["actions"])


def corrected(
    schema: Document, corrections: Iterable[Correction], on_error: Callable[[SemanticError], None] | None = None
) -> Document:
    """As JSON, under the same name. With `on_error`, it goes on after a correction that can't be made."""
    try:
        # Through JSON, so that what a YAML alias repeats is corrected in one place only.
        tree = json.loads(json.dumps(read_yaml(schema)))
    except SemanticError as error:
        detail = f"{error.detail}; only a schema in JSON or YAML takes corrections"
        raise SemanticError(error.code, detail, error.file, error.line) from None
    if not isinstance(tree, dict | list):
        raise SemanticError(Code.BAD_PAIR, "only a schema in JSON or YAML takes corrections", schema.name)
    for correction in corrections:
        try:
            correction.apply(tree, schema.name)
        except SemanticError as error:
            if on_error is None:
                raise
            on_error(error)
    return Document(schema.name, json.dumps(tree).encode())


def _read_correction(action: PairValue) -> Correction:
    members = action.members("a correction", ("target", "description", *_VERBS))
    if "remove" in members and not isinstance(members["remove"].value, bool):
        raise members["remove"].error("`remove` is true or false; `target` says what is removed")
    verbs = [verb for verb in _VERBS if verb in members and (verb != "remove" or members[verb].value)]
    if "target" not in members or len(verbs) != 1:
        raise action.error(f"a correction has a target, and one of update, remove and copy, as in {_EXAMPLE}")
    for key in members.keys() & {"target", "copy"}:
        try:
            jsonpath.compile(members[key].text(f"`{key}`"))
        except jsonpath.JSONPathError as error:
            detail = f"`{key}` is not a JSONPath ({error}); put a key with punctuation in brackets, as in $.paths['/a']"
            raise members[key].error(detail) from None
    return Correction(action.value, action.file, action.line)


def _at(tree: Json, location: Iterable[str | int]) -> Json:
    for key in location:
        tree = tree[key]
    return tree


def _sortable(location: Sequence[str | int]) -> list[tuple[bool, str | int]]:
    return [(isinstance(key, str), key) for key in location]
