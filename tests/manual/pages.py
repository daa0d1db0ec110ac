"""The pages of the manual, and the fenced blocks in them."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from docs.generate import GENERATED

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^( *)(```+|~~~+)([^\n]*)\n(.*?)^\1\2$", re.DOTALL | re.MULTILINE)


@dataclass
class Block:
    line: int
    language: str
    options: dict[str, str]
    text: str


def blocks(page_text):
    """All but those in generated sections, which test_generated.py compares with the code."""
    written = GENERATED.sub(lambda section: "\n" * section[0].count("\n"), page_text)
    for fenced in FENCED.finditer(written):
        language, *options = shlex.split(fenced[3]) or [""]
        named = dict(option.partition("=")[::2] for option in options)
        text = re.sub(f"(?m)^{fenced[1]}", "", fenced[4])
        yield Block(written.count("\n", 0, fenced.start()) + 1, language, named, text)


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))
