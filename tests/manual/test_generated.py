"""The generated sections of the manual say what the code says today."""

from importlib.util import find_spec

import pytest

from docs.generate import GENERATED, SECTIONS, regenerated
from tests.manual.pages import PAGES
from tests.support import need


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_page_is_current(page):
    if page.stem == "python":
        need(all(map(find_spec, ("a2a", "autogen_core", "mcp_types"))), "the extras a2a, autogen and mcp")
    text = page.read_text("utf-8")
    assert text == regenerated(text), "run python -m docs.generate"


def test_each_section_is_on_one_page():
    found = [section["name"] for page in PAGES for section in GENERATED.finditer(page.read_text("utf-8"))]
    assert sorted(found) == sorted(SECTIONS)
