"""Writes the manual's generated sections from the code. Run it in the root: `python -m docs.generate`."""

import re
from collections import defaultdict
from pathlib import Path

from semantic.acl import PROTOCOLS, Protocol

GENERATED = re.compile(r"<!-- generated: (?P<name>[\w-]+) -->\n.*?<!-- end -->", re.DOTALL)


def diagram(protocol: Protocol) -> str:
    labels = defaultdict(list)
    for move in protocol.moves:
        rules = f" ({', '.join(move.rules)})" if move.rules else ""
        labels[move.start, move.end].append(f"{move.by[0].upper()} {move.performative}{rules}")
    lines = [
        f"{'[*]' if start == 'new' else start} --> {end}: {' or '.join(texts)}"
        for (start, end), texts in labels.items()
    ]
    lines += [f"{state} --> [*]" for state in dict.fromkeys(end for _, end in labels) if protocol.may_end_in(state)]
    body = "".join(f"    {line}\n" for line in ["direction LR", *lines])
    return f"### `{protocol.name}`\n\n```mermaid\nstateDiagram-v2\n{body}```"


def protocols() -> str:
    return "\n\n".join(diagram(protocol) for name, protocol in PROTOCOLS.items() if name == protocol.name)


SECTIONS = {"protocols": protocols}


def regenerated(page: str) -> str:
    def section(found: re.Match[str]) -> str:
        return f"<!-- generated: {found['name']} -->\n\n{SECTIONS[found['name']]()}\n\n<!-- end -->"

    return GENERATED.sub(section, page)


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(regenerated(path.read_text("utf-8")), "utf-8", newline="\n")
