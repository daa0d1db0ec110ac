"""Redraws the diagrams at the end of conversations.md from the protocols' tables."""

from collections import defaultdict
from pathlib import Path

from semantic.acl import PROTOCOLS, Protocol

PAGE = Path(__file__).with_name("conversations.md")
MARK = "<!-- docs/draw_protocols.py writes all that follows. -->\n"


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
    return f"\n### `{protocol.name}`\n\n```mermaid\nstateDiagram-v2\n{body}```\n"


def redrawn(page: str) -> str:
    diagrams = (diagram(protocol) for name, protocol in PROTOCOLS.items() if name == protocol.name)
    return page.partition(MARK)[0] + MARK + "".join(diagrams)


if __name__ == "__main__":
    PAGE.write_text(redrawn(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
