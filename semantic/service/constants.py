"""Keeps from a sender the constants that rules add for the receiver, such as its key."""

import re

from semantic.model import Json
from semantic.model.pointers import EACH, NEW_LAST, Pointer, is_index, parse_pointer
from semantic.responses import VerdictJson

HIDDEN = "(set by a rule)"
# The one problem that quotes a constant, after these words.
_QUOTATION = re.compile(r"(the constant of .*? is refused): .*", re.DOTALL)


def without_constants(verdict: VerdictJson) -> VerdictJson:
    """It still says which fields were set. Where a constant is an item of a list, the whole list is hidden."""
    if "receivers" not in verdict and not _has_rules(verdict):
        return verdict
    shown = verdict.copy()
    if "receivers" in verdict:
        shown["receivers"] = {name: without_constants(own) for name, own in verdict["receivers"].items()}
    if places := {_names_in(parse_pointer(each["sets"])) for each in verdict["changes"] if "sets" in each}:
        shown["content"] = _hidden(verdict["content"], (), places)
        shown["changes"] = [
            each | {"detail": "set by a rule"} if "sets" in each else each for each in verdict["changes"]
        ]
    if any(map(_has_rules, (verdict, *verdict.get("receivers", {}).values()))):
        shown["problems"] = [each | {"detail": without_quotation(each["detail"])} for each in verdict["problems"]]
    return shown


def _has_rules(verdict: VerdictJson) -> bool:
    revisions = verdict["revisions"], *(each["revisions"] for each in verdict.get("legs", ()))
    return any(each and each["rules"] for each in revisions)


def without_quotation(detail: str) -> str:
    return _QUOTATION.sub(r"\1; the admin's token shows how", detail)


def _hidden(value: Json, path: Pointer, places: set[Pointer]) -> Json:
    """An entry acts on its concept wherever that occurs, so a place is the end of a path."""
    if any(path[len(path) - len(place) :] == place for place in places):
        return HIDDEN
    if isinstance(value, dict):
        return {key: _hidden(member, (*path, *_names_in((key,))), places) for key, member in value.items()}
    return [_hidden(item, path, places) for item in value] if isinstance(value, list) else value


def _names_in(keys: Pointer) -> Pointer:
    return tuple(key for key in keys if key not in (EACH, NEW_LAST) and not is_index(key))
