"""JSON merge patches (RFC 7386): an object's members are merged, null removes one, and all else replaces."""

from semantic.model import Json


def merged(value: Json, delta: Json) -> Json:
    if not isinstance(delta, dict):
        return delta
    members = dict(value) if isinstance(value, dict) else {}
    for name, change in delta.items():
        if change is None:
            members.pop(name, None)
        else:
            members[name] = merged(members.get(name), change)
    return members


def difference(before: Json, after: Json) -> Json:
    """The delta that makes one the other."""
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return after
    changed = {name: value for name, value in after.items() if name not in before or before[name] != value}
    return dict.fromkeys(before.keys() - after.keys()) | {
        name: difference(before.get(name), value) for name, value in changed.items()
    }
