"""Does what a reader of one page would do. test_blocks.py gives the conventions."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import typer.main

from semantic.cli.commands import build_app
from tests.manual.pages import ROOT

TIMEOUT = 300
PORT = re.compile(r"(127\.0\.0\.1:|localhost:|--port[ =]|\bport=)([1-9]\d{3,4})\b")
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
DEFAULT_PORTS = {
    name: option.default
    for name, command in typer.main.get_command(build_app()).commands.items()
    for option in command.params
    if option.name == "port" and option.default
}


def missing(shown, output):
    """The first shown line that the output lacks, in that order. `…` is any text, and all white space is alike."""
    text, position = " ".join(output.split()), 0
    for line in shown.splitlines():
        for part in line.split("…"):
            position = text.find(part := " ".join(part.split()), position)
            if position < 0:
                return line
            position += len(part)
    return None


def assert_shown(shown, output):
    assert (line := missing(shown, output)) is None, f"the page shows\n{line}\nwhich is not in\n{output}"


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def end(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


class Reader(ExitStack):
    """A scratch folder, a shell's variables, a Python session and the servers that were started."""

    def __init__(self, scratch, fixture=None):
        super().__init__()
        self.scratch, self.fixture, self.output = scratch, fixture, ""
        self._ports, self._unused, self._interpreter, self._logs = {}, [], None, []
        for name in ("ontologies", "data", "examples"):
            shutil.copytree(ROOT / name, scratch / "page" / name, ignore=shutil.ignore_patterns("__pycache__"))
        self.environment = os.environ | {
            "PWD": str(scratch / "page"),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "SEMANTIC_STORE": str(scratch / "store.db"),
            "SEMANTIC_URL": f"http://127.0.0.1:{self.port(DEFAULT_PORTS['serve'])}",
            "PYTHONUNBUFFERED": "1",
            "COLUMNS": "120",
            "no_proxy": "127.0.0.1,localhost",
        }

    @property
    def folder(self):
        return Path(self.environment["PWD"])

    def port(self, shown):
        """The free port that stands in for one that the page names."""
        while shown not in self._ports:
            with socket.create_server(("127.0.0.1", 0)) as server:
                if (free := server.getsockname()[1]) not in self._ports.values():
                    self._ports[shown] = free
        return self._ports[shown]

    def _with_free_ports(self, text):
        return PORT.sub(lambda found: f"{found[1]}{self.port(int(found[2]))}", text)

    def _with_shown_ports(self, text):
        shown = {str(free): port for port, free in self._ports.items()}
        return PORT.sub(lambda found: f"{found[1]}{shown.get(found[2], found[2])}", text)

    def _note_use(self, text):
        self._unused = [path for path in self._unused if not re.search(rf"\b{re.escape(path.parts[0])}\b", text)]

    def _spawn(self, command):
        self._note_use(command)
        for name, port in DEFAULT_PORTS.items():
            if "--port" not in command:
                command = re.sub(rf"\bsemantic {name}(?![\w-])", rf"\g<0> --port {port}", command)
        self._logs.append(log := self.scratch / f"{len(self._logs)}.log")
        script = f"set -ao pipefail; trap 'env -0 > \"{log}.env\"' EXIT\n{self._with_free_ports(command)}"
        with log.open("w") as output:
            process = self._start(["bash", "-c", script], stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        return process, log, [self.port(int(port)) for _, port in PORT.findall(command)]

    def _start(self, command, **streams):
        process = subprocess.Popen(command, cwd=self.folder, env=self.environment, start_new_session=True, **streams)
        self.callback(end, process)
        return process

    def run(self, command, shown="", status=0):
        """Runs a shell command, and gives its output. Its variables and its folder stay for the next."""
        process, log, _ = self._spawn(command)
        process.wait(TIMEOUT)
        self.output = self._with_shown_ports(log.read_text("utf-8"))
        assert process.returncode == status, f"{command}\nexits with status {process.returncode}\n{self.output}"
        assert_shown(shown, self.output)
        variables = Path(f"{log}.env").read_text("utf-8").split("\0")[:-1]
        self.environment = dict(variable.split("=", 1) for variable in variables)
        return self.output

    def start(self, command, shown="", ports=()):
        """Starts a server, and waits until it has printed `shown` and listens on `ports` and on those it names."""
        process, log, named = self._spawn(command)
        named += [self.port(int(port)) for port in (*ports, *(port for _, port in PORT.findall(shown)))]
        deadline = time.monotonic() + TIMEOUT / 3
        while True:
            self.output = self._with_shown_ports(log.read_text("utf-8", errors="replace"))
            if missing(shown, self.output) is None and all(map(listens, named)):
                return log
            assert process.poll() is None, f"{command}\nhas ended\n{self.output}"
            assert time.monotonic() < deadline, f"{command}\nis not ready, or does not print\n{shown}\n{self.output}"
            time.sleep(0.05)

    def python(self, code):
        """Runs code in the page's Python session, and gives what it printed."""
        self._note_use(code)
        if not self._interpreter:
            command = [sys.executable, str(Path(__file__).with_name("interpreter.py"))]
            self._interpreter = self._start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        print(json.dumps([self._with_free_ports(code), self.environment]), file=self._interpreter.stdin, flush=True)
        printed, error = json.loads(self._interpreter.stdout.readline())
        assert error is None, printed + error
        self.output = self._with_shown_ports(printed)
        assert_shown("\n".join(re.findall(r"^ *print\(.*\)  # (.*)", code, re.MULTILINE)), self.output)
        return self.output

    def read(self, path):
        """The text of a file, which counts as a use of it."""
        self._note_use(str(path))
        return (self.folder / path).read_text("utf-8")

    def _write(self, block):
        path, text = Path(block.options["title"]), self._with_free_ports(block.text)
        self._note_use(text)
        if before := block.options.get("before"):
            head, found, tail = self.read(path).partition(before)
            assert found, f"{path} has no {before}"
            text = head + text + found + tail
        elif "append" in block.options:
            text = self.read(path) + text
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text, "utf-8")
        self._unused.append(path)

    def _console(self, text):
        assert text.startswith("$ "), "a console block starts with a command"
        for command, shown in COMMAND.findall(text):
            if background := re.fullmatch(r"(.*) &(?: +#.*)?", command, re.DOTALL):
                self.start(background[1], shown)
            else:
                status = re.search(r" #.*exits with (?:status )?(\d)", command)
                self.run(command, shown, int(status[1]) if status else 0)

    def follow(self, block):
        options = block.options
        assert set(options) <= {"title", "before", "append", "excerpt", "output", "check", "then"}, options
        if "check" in options:
            getattr(self.fixture, options["check"])(self, block.text)
        elif "title" in options:
            self._write(block)
        elif "excerpt" in options:
            assert_shown(block.text, self.read(options["excerpt"]))
        elif "output" in options:
            assert_shown(block.text, self.output)
        elif block.language == "console":
            self._console(block.text)
        elif block.language == "sh":
            self._console(re.sub(r"(?m)^(?<!\\\n)(?=.)", "$ ", block.text))
        else:
            assert block.language == "python", "this block is neither run nor checked"
            self.python(block.text)
        if "then" in options:
            getattr(self.fixture, options["then"])(self)

    def finish(self):
        assert self._unused == [], "nothing uses these files after the page has written them"
