"""Compares a surface with its pins.

`python -m tests.release.pinning [MEMBER...]` pins what was added, and nothing else. A class's member, such as
`semantic.Gate.compat`, is internal until it is documented and named there.
"""

import re
import sys
from collections import defaultdict
from itertools import takewhile
from pathlib import Path

from tests.release import surface

PINS = Path(__file__).with_name("pins")
SURFACES = {"codes": surface.codes, "commands": surface.commands, "python": surface.python, "routes": surface.routes}

_GROUP = re.compile(r"(.+)\.\{(.+)\}")
_BY_POSITION = re.compile(r"\[?[A-Za-z]")
_PUNCTUATION = ("*", "()")


def read_pins(name):
    pins = {}
    for line in (PINS / f"{name}.txt").read_text("utf-8").splitlines():
        if group := _GROUP.fullmatch(line):
            pins |= {f"{group[1]}.{member}": [] for member in group[2].split(", ")}
        elif line and line[0] != "#":
            thing, _, parts = line.partition(": ")
            pins[thing] = parts.split()
    return pins


def write_pins(name, pins):
    path, groups, lines = PINS / f"{name}.txt", defaultdict(list), []
    for thing, parts in sorted(pins.items()):
        owner, _, member = thing.rpartition(".")
        if owner and not parts:
            groups[owner].append(member)
        else:
            lines.append(line_of(thing, parts))
    lines += (f"{owner}.{{{', '.join(members)}}}" for owner, members in groups.items())
    header = [line for line in path.read_text("utf-8").splitlines() if line.startswith("#")]
    lines.sort(key=lambda line: re.split("[.:]", line.replace(".{", ". ")))
    path.write_text("\n".join([*header, *lines, ""]), "utf-8")


def current(name, members=()):
    now = SURFACES[name]()
    if name != "python":
        return now
    public = {*surface.public_objects(), *read_pins(name), *members}
    return {thing: parts for thing, parts in now.items() if thing in public}


def breaks(pinned, now):
    """What would stop a program that was written against the pins."""
    for thing, before in pinned.items():
        if thing not in now:
            yield f"removed: {line_of(thing, before)}"
        elif not _serves(before, now[thing]):
            yield f"changed: {line_of(thing, before)}\n     to: {line_of(thing, now[thing])}"


def additions(pinned, now):
    for thing, parts in now.items():
        if thing not in pinned or (set(parts) != set(pinned[thing]) and _serves(pinned[thing], parts)):
            yield line_of(thing, parts)


def line_of(thing, parts):
    return f"{thing}: {' '.join(parts)}" if parts else thing


def _serves(before, now):
    """Whether all that could be given still can, in its place, and nothing more must be."""
    if before and not now:
        return False
    places_before, places_now = ([_bare(part) for part in takewhile(_BY_POSITION.match, p)] for p in (before, now))
    kept = all(part in now or part in _PUNCTUATION or (part[0] != "[" and _is_optional(part, now)) for part in before)
    demanded = [part for part in now if part not in before and part not in _PUNCTUATION and part[0] not in "[→"]
    return kept and not demanded and places_now[: len(places_before)] == places_before


def _is_optional(part, parts):
    return any(each[0] == "[" and _bare(each) == _bare(part) for each in parts)


def _bare(part):
    return part.strip("[]").partition("=")[0]


def pin_additions(members):
    for name in SURFACES:
        pinned, now = read_pins(name), current(name, members)
        pinned |= {thing: parts for thing, parts in now.items() if thing not in pinned or _serves(pinned[thing], parts)}
        write_pins(name, pinned)


if __name__ == "__main__":
    pin_additions(sys.argv[1:])
