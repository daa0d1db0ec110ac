from docs.draw_protocols import PAGE, redrawn


def test_the_docs_show_the_tables_as_they_are():
    page = PAGE.read_text(encoding="utf-8")
    assert page.count("stateDiagram-v2") == 9
    assert page == redrawn(page), "run python docs/draw_protocols.py"
