"""The command's start-up and `load` beside importing rdflib and pint, a second `validate` on two whole APIs beside the
first, and `validate` on many lines beside a tenth as many.

python benchmarks/cli.py [LINES] [--apis FOLDER]

FOLDER holds github.json and gitea.json. The package is compiled first, as pip does when it installs one.
"""

import argparse
import compileall
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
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
API_ALIGNMENT = """\
#curie_map:
#  a: "urn:semantic:github#"
#  b: "urn:semantic:gitea#"
subject_id\tpredicate_id\tobject_id
a:repos%2Fget\tskos:exactMatch\tb:repoGet
a:repos%2Fget.owner\tskos:exactMatch\tb:repoGet.owner
a:repos%2Fget.repo\tskos:exactMatch\tb:repoGet.repo
"""
ROUNDS = 15


def measure(*arguments: str, status: int = 0) -> tuple[float, float]:
    """A Python process's seconds on the processor, and its peak memory in MB."""
    process = subprocess.Popen([PYTHON, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    if process.returncode != status:
        sys.exit(f"{arguments} ended with status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def waited(*arguments: str) -> float:
    started = time.perf_counter()
    measure(*arguments)
    return time.perf_counter() - started


def start_up(folder: Path) -> None:
    """By the clock, since numpy's idle threads would add to the baseline's processor time.

    The runs take turns, so that a busy machine slows them alike. Each counts by its quickest.
    """
    load, numbers = ("-m", "semantic", "load", str(VENDORS / "inkwell.ttl")), itertools.count()
    measure(*load)
    runs = {
        "import rdflib, pint": lambda: ("-c", "import rdflib, pint"),
        "import semantic": lambda: ("-c", "import semantic"),
        "semantic --help": lambda: ("-m", "semantic", "--help"),
        "load, existing store": lambda: (*load, "--name", f"vendor{next(numbers)}"),
        "load, new store": lambda: (*load, "--store", str(folder / f"{next(numbers)}.db")),
    }
    rounds = [{name: waited(*arguments()) for name, arguments in runs.items()} for _ in range(ROUNDS)]
    best = {name: min(each[name] for each in rounds) for name in runs}
    for name, seconds in best.items():
        print(f"{name:22}{seconds:7.3f} s  {seconds / best['import rdflib, pint']:.2f} of the baseline")


def whole_apis(folder: Path, apis: Path) -> None:
    """One call, which must pass. Each first run finds only the units' definitions in the cache."""
    pair, message = folder / "pair", folder / "call.json"
    pair.mkdir()
    github, gitea = (shutil.copy(apis / f"{name}.json", pair) for name in ("github", "gitea"))
    alignment = pair / "alignment.sssom.tsv"
    alignment.write_text(API_ALIGNMENT)
    (pair / "pair.yaml").write_text("source: github.json\ntarget: gitea.json\n")
    content = {"type": "repos/get", "owner": "octo", "repo": "hello"}
    message.write_text(json.dumps({"performative": "request", "sender": "a", "receiver": "b", "content": content}))
    measure("-m", "semantic", "load", github, gitea)
    measure("-m", "semantic", "adopt", "github", "gitea", "--alignment", str(alignment))
    ways = {
        "the store": ("--from", "github", "--to", "gitea"),
        "files": ("--from", github, "--to", gitea, "--alignment", str(alignment)),
        "a pair folder": ("--pair", str(pair)),
    }
    for way, arguments in ways.items():
        for parsed in (folder / "cache").glob("parsed-*"):
            parsed.unlink()
        first, second = (measure("-m", "semantic", "validate", str(message), *arguments)[0] for _ in range(2))
        print(f"GitHub to Gitea from {way:14}{first:5.2f} s, then {second:.2f} s: {second / first:.2f} of the first")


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
    parser = argparse.ArgumentParser()
    parser.add_argument("lines", nargs="?", type=int, default=1_000_000)
    parser.add_argument("--apis", type=Path)
    options = parser.parse_args()
    compileall.compile_dir(str(files("semantic")), quiet=1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(SEMANTIC_CACHE=str(folder / "cache"), SEMANTIC_STORE=str(folder / "store.db"))
        start_up(folder)
        if options.apis:
            whole_apis(folder, options.apis)
        few, many = validate(folder, options.lines // 10), validate(folder, options.lines)
    print(f"ten times the lines: {many[0] / few[0]:.1f} times the time, {many[1] / few[1]:.2f} times the memory")


if __name__ == "__main__":
    main()
