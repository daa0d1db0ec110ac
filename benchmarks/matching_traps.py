"""What is delivered between look-alike tools once every likely row is accepted unread.

    python -m benchmarks.matching_traps [FILE]

FILE is by default look_alikes.jsonl, our own model-labelled set.
Each line has a `kind` (`trap` or `control`), a `source` and a `target` tool, the
`content` of a call, and as `right` the content that may arrive, if any may.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import semantic


def outcome(case: dict[str, Any]) -> str:
    source, target = (semantic.load([case[side]], name=side) for side in ("source", "target"))
    alignment = semantic.align(source, target).accept_likely(by="benchmark")
    verdict = semantic.Gate(source, target, alignment).check_content(case["content"])
    if verdict.status == "rejected":
        return "held"
    return "delivered right" if verdict.content == case.get("right") else "delivered wrong"


def main(file: Path) -> None:
    cases = map(json.loads, file.read_text(encoding="utf-8").splitlines())
    for (kind, result), count in sorted(Counter((case["kind"], outcome(case)) for case in cases).items()):
        print(f"{kind}s {result}: {count}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("look_alikes.jsonl"))
