"""Runs the official MCP conformance suite against a server alone and through the proxy, all on loopback.

    python benchmarks/mcp_conformance.py npx @modelcontextprotocol/conformance@0.1.16

The arguments start the suite, which needs Node.js 22. The status is 1 if a check passes only without the proxy.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

SERVER = [sys.executable, str(Path(__file__).resolve().with_name("mcp_conformance_server.py"))]
PROXY = [sys.executable, "-m", "semantic", "mcp", "--port", "0", "--"]


@contextmanager
def serving(command):
    """Gives the URL that the command prints."""
    environment = {name: value for name, value in os.environ.items() if name != "SEMANTIC_TOKEN"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = next(found[0] for line in process.stderr if (found := re.search(r"http://127\.0\.0\.1\S+", line)))
            threading.Thread(target=sys.stderr.writelines, args=(process.stderr,), daemon=True).start()
            yield url
        finally:
            process.terminate()


def run_suite(suite, url):
    """The status of each check, by scenario and id."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*suite, "server", "--url", url, "--suite", "all", "--output-dir", folder]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        statuses = {
            (re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", path.parent.name), check["id"]): check["status"]
            for path in Path(folder).glob("*/checks.json")
            for check in json.loads(path.read_text())
        }
    if not statuses:
        sys.exit("the suite wrote no results")
    return statuses


def report(title, statuses, alone):
    scenarios = {scenario for scenario, _ in statuses}
    failed = {scenario for (scenario, _), status in statuses.items() if status == "FAILURE"}
    counts = {status: list(statuses.values()).count(status) for status in ("SUCCESS", "WARNING", "FAILURE")}
    lost = [check for check, status in alone.items() if status == "SUCCESS" != statuses.get(check)]
    print(f"{title}: {len(scenarios - failed)} of {len(scenarios)} scenarios; checks {counts}", flush=True)
    for check, status in statuses.items():
        if status in ("WARNING", "FAILURE") or check in lost:
            print(f"  {status} {': '.join(check)}")
    return len(lost)


def main(suite):
    with serving([*SERVER, "http"]) as server:
        alone = run_suite(suite, server)
        report("alone", alone, alone)
        with serving([*PROXY, server]) as proxy:
            lost = report("proxy before its URL", run_suite(suite, proxy), alone)
    with serving([*PROXY, *SERVER]) as proxy:
        lost += report("proxy before its command", run_suite(suite, proxy), alone)
    return 1 if lost else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
