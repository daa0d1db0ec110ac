"""How the time of `semantic.learn` grows with the number of examples, beside its time for 50.

Usage: python benchmarks/learning.py [EXAMPLES.jsonl]

The file's examples are repeated with other digits in their long numbers, alike on both sides.
"""

import json
import re
import sys
import time
from itertools import cycle, islice
from pathlib import Path

import semantic

SIZES = (50, 500, 5000)
BUNDLED = Path(__file__).resolve().parents[1] / "examples" / "shop-carrier.jsonl"
SERIAL = re.compile(r"(?<=[A-Za-z\s#(>-])\d{5,6}(?=[\"\s.)<])")


def varied(line: str, number: int) -> str:
    return SERIAL.sub(lambda found: str(int(found[0]) + number), line)


def main() -> None:
    lines = Path(sys.argv[1] if sys.argv[1:] else BUNDLED).read_text(encoding="utf-8").splitlines()
    semantic.learn(map(json.loads, lines[:5]))
    first = 0.0
    print("examples  seconds  beside 50  for each example, beside 50")
    for size in SIZES:
        examples = [json.loads(varied(line, n // len(lines))) for n, line in enumerate(islice(cycle(lines), size))]
        started = time.process_time()
        semantic.learn(examples)
        seconds = time.process_time() - started
        first = first or seconds
        print(f"{size:8,}  {seconds:7.2f}  {seconds / first:9.1f}  {seconds / first * SIZES[0] / size:.2f}")


if __name__ == "__main__":
    main()
