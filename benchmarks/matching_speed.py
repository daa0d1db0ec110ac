"""The whole `semantic align` process on Anatomy, with an empty embedding cache, beside LogMap.

python -m benchmarks.matching_speed DATA_FOLDER LOGMAP_JAR
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Without this file LogMap calls an online translator.
LOGMAP_PARAMETERS = """allow_multilingual|false
call_online_translator|false
allow_bioportal|false
annotation_URI|http://www.w3.org/2000/01/rdf-schema#label
annotation_URI|http://www.geneontology.org/formats/oboInOwl#hasRelatedSynonym
"""


def measure(command: list[str], scratch: Path) -> tuple[float, float, float]:
    """Seconds by the clock, seconds of processor time, and peak megabytes. `scratch` holds the embedding cache."""
    started = time.perf_counter()
    environment = os.environ | {"SEMANTIC_CACHE": str(scratch), "SEMANTIC_STORE": str(scratch / "store.db")}
    process = subprocess.Popen(command, cwd=scratch, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


def align_command(source: Path, target: Path, output: Path) -> list[str]:
    return [str(Path(sys.executable).with_name("semantic")), "align", str(source), str(target), "-o", str(output)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("jar", type=Path)
    arguments = parser.parse_args()
    mouse, human = (arguments.folder.resolve() / f"data/oaei/anatomy/{name}.owl" for name in ("mouse", "human"))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "parameters.txt").write_text(LOGMAP_PARAMETERS, encoding="utf-8")
        java = [
            "java",
            "-Xmx4g",
            "--add-opens",
            "java.base/java.lang=ALL-UNNAMED",
            "-jar",
            str(arguments.jar.resolve()),
        ]
        theirs = measure([*java, "MATCHER", f"file:{mouse}", f"file:{human}", f"{scratch}/", "false"], scratch)
        ours = measure(align_command(mouse, human, scratch / "ours.tsv"), scratch)
    print("| Anatomy | Wall s | CPU s | Peak MB |\n|---|---|---|---|")
    for name, figures in ("LogMap", theirs), ("semantic align", ours):
        print("| {} | {:.1f} | {:.1f} | {:.0f} |".format(name, *figures))
    print(
        "| Ratio | {:.2f} | {:.2f} | {:.2f} |".format(*(one / other for one, other in zip(ours, theirs, strict=True)))
    )


if __name__ == "__main__":
    main()
