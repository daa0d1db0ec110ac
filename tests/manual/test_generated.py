"""The generated sections of the manual say what the code says today."""

import pytest

from docs.generate import GENERATED, SECTIONS, regenerated
from tests.manual.pages import PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_page_is_current(page):
    text = page.read_text("utf-8")
    assert text == regenerated(text), "run python -m docs.generate"


def test_each_section_is_on_one_page():
    found = [section["name"] for page in PAGES for section in GENERATED.finditer(page.read_text("utf-8"))]
    assert sorted(found) == sorted(SECTIONS)
