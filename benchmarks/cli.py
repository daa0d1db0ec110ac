"""The command's start-up beside importing rdflib and pint, and `validate` on many lines beside a tenth as many.

python benchmarks/cli.py [LINES]
"""

import json
import os
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

PYTHON = sys.executable
VENDORS = files("semantic._ontologies")
ALIGNMENT = """\
#curie_map:
#  a: https://example.org/inkwell#
#  b: https://example.org/papyra#
subject_id\tpredicate_id\tobject_id
a:ocr\tskos:exactMatch\tb:TextExtraction
a:scan_url\tskos:exactMatch\tb:documentUrl
a:paper_width\tskos:exactMatch\tb:pageWidth
a:timeout\tskos:exactMatch\tb:timeLimit
"""


def measure(*arguments: str, status: int = 0) -> tuple[float, float]:
    """A Python process's seconds on the processor, and its peak memory in MB."""
    process = subprocess.Popen([PYTHON, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    if process.returncode != status:
        sys.exit(f"{arguments} ended with status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def start_up() -> None:
    runs = {
        "import rdflib, pint": ("-c", "import rdflib, pint"),
        "import semantic": ("-c", "import semantic"),
        "semantic --help": ("-m", "semantic", "--help"),
    }
    best = {name: min(measure(*arguments)[0] for _ in range(5)) for name, arguments in runs.items()}
    for name, seconds in best.items():
        print(f"{name:22}{seconds:7.3f} s  {seconds / best['import rdflib, pint']:.2f} of the baseline")


def write_messages(path: Path, count: int) -> None:
    """No two are alike, and one in ten is rejected."""
    with path.open("w") as out:
        for n in range(count):
            width = f"{n} kg" if n % 10 == 0 else n / 1000
            content = {
                "type": "ocr",
                "scan_url": f"https://example.org/{n}",
                "paper_width": width,
                "timeout": 1 + n % 99,
            }
            print(json.dumps({"performative": "request", "sender": "a", "receiver": "b", "content": content}), file=out)


def validate(folder: Path, count: int) -> tuple[float, float]:
    messages, alignment = folder / "messages.jsonl", folder / "alignment.tsv"
    write_messages(messages, count)
    alignment.write_text(ALIGNMENT)
    pair = "--from", str(VENDORS / "inkwell.ttl"), "--to", str(VENDORS / "papyra.ttl"), "--alignment", str(alignment)
    seconds, peak = measure("-m", "semantic", "validate", str(messages), *pair, "--json", status=1)
    print(f"validate {count:>9,} lines{seconds:7.1f} s  {peak:.0f} MB")
    return seconds, peak


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    start_up()
    with tempfile.TemporaryDirectory() as folder:
        few, many = validate(Path(folder), count // 10), validate(Path(folder), count)
    print(f"ten times the lines: {many[0] / few[0]:.1f} times the time, {many[1] / few[1]:.2f} times the memory")


if __name__ == "__main__":
    main()
