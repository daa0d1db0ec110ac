"""What import-linter can't see: `semantic.api`, whose folder lies outside the package, and imports by name."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def files_matching(pattern, *folders):
    files = (file for folder in folders for file in (ROOT / folder).rglob("*.py"))
    return {file.relative_to(ROOT).as_posix() for file in files if re.search(pattern, file.read_text("utf-8"))}


def test_only_the_serve_command_imports_the_api():
    statement = r"(?m)^\s*(from semantic\.api\b|import semantic\.api\b|from semantic import .*\bapi\b|from \.+api\b)"
    assert files_matching(statement, "semantic") == {"semantic/cli/service_commands.py"}


def test_only_public_names_and_commands_are_imported_by_a_string():
    importing = files_matching(r"\b(import_module|__import__)\(", "semantic", "api")
    assert importing == {"semantic/_util/lazy.py", "semantic/cli/commands.py"}


def test_a_clone_imports_whole_without_being_installed():
    """Python started in the root imports the clone, whatever is installed. -S leaves out all that is."""
    code = "import semantic._data, semantic._ontologies, semantic.api; print(semantic._data.__path__[0])"
    ran = subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT, capture_output=True, text=True, check=False)
    assert ran.stdout == f"{ROOT / 'data'}\n", ran.stderr
