"""Every command and code block of the manual runs, and prints what the page shows.

A page's blocks run in order, in a scratch folder that has the checkout's ontologies/, data/ and examples/, with an
empty store. The words after the opening fence say what is done with a block. Any other block fails.

    console             Each `$ command` runs in bash, and must print the lines below it, in that order. It may print
                        more, `…` stands for any text, and all white space is alike. Variables and `cd` persist.
                        The status must be 0, unless the command's comment says `exits with 1`.
                        A command that ends in ` &` is a server. It runs until the page ends, and the page goes on once
                        it has printed the lines shown and listens on the ports that the command and those lines name.
    sh                  The same, with no `$` and no output.
    python              Runs in the page's one session. The comment in `print(x)  # 5` must be printed.
    LANG title="FILE"   Is written to FILE. A later block must name FILE or its top folder. With `append` it is added
                        to the file, and with `before="TEXT"` it is inserted there. Code that blocks goes in a file,
                        which `$ python FILE &` starts.
    LANG excerpt="FILE" Its lines must be in FILE.
    LANG output         Its lines must be in the output of the last command or Python block.
    LANG check="NAME"   Is given to `NAME(reader, text)` in the page's fixture, which must run or check it.
    ... then="NAME"     `NAME(reader)` runs after the block, to wait for something or to assert more.

The fixture of docs/some-page.md is fixtures/some_page.py, if it has one. Its `prepare(reader)` runs first, and can use
`run`, `start`, `python`, `read`, `port`, `folder`, `environment`, `output` and `enter_context` of `Reader`.

Each port in `127.0.0.1:N`, `localhost:N`, `--port N` or `port=N` is replaced with a free one, `reader.port(N)`, and so
are the default ports of `semantic` commands. Write out the port of any other server, and name no other host.

docs/generate.py writes what is between `<!-- generated: NAME -->` and `<!-- end -->`; test_generated.py checks that.
"""

import importlib
import importlib.util

import pytest

from tests.manual.pages import PAGES, blocks
from tests.manual.reader import Reader, listens
from tests.serving import eventually


def fixture_of(page):
    name = f"tests.manual.fixtures.{page.stem.lower().replace('-', '_')}"
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


def follow(text, scratch, fixture=None):
    with Reader(scratch, fixture) as reader:
        if hasattr(fixture, "prepare"):
            fixture.prepare(reader)
        for block in blocks(text):
            try:
                reader.follow(block)
            except Exception as error:
                error.add_note(f"in the block at line {block.line}")
                raise
        reader.finish()
    return reader


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_page_works_as_shown(page, tmp_path):
    follow(page.read_text("utf-8"), tmp_path, fixture_of(page))


@pytest.mark.parametrize(
    ("info", "text", "complaint"),
    [
        ("yaml", "a: 1", "neither run nor checked"),
        ("", "words", "neither run nor checked"),
        ("console", "$ echo one two\ntwo\none", "the page shows\none"),
        ("console", "$ echo one two\none … three", "the page shows"),
        ("sh", "true\nfalse | cat", "exits with status 1"),
        ("console", "$ true  # exits with 1", "exits with status 0"),
        ("console", "$ true &\nready", "has ended"),
        ("python", "print(1 + 1)  # 3", "the page shows\n3"),
        ("python", "1 / 0", "ZeroDivisionError"),
        ('yaml title="unused.yaml"', "a: 1", "nothing uses"),
        ('turtle excerpt="ontologies/inkwell.ttl"', "no such line", "the page shows"),
        ("text output", "never printed", "the page shows"),
        ("python skip", "pass", "skip"),
    ],
)
def test_a_block_that_is_wrong_or_unchecked_fails(info, text, complaint, tmp_path):
    with pytest.raises(AssertionError, match=complaint):
        follow(f"```{info}\n{text}\n```\n", tmp_path)


def test_a_server_gets_a_free_port_and_ends_with_the_page(tmp_path):
    page = """
```console
$ export ROUTE=readyz
$ semantic serve &
… "url": "http://127.0.0.1:8000"
```
```python
import os, httpx
print(httpx.get("http://127.0.0.1:8000/" + os.environ["ROUTE"]).status_code)  # 200
```
"""
    port = follow(page, tmp_path).port(8000)
    assert port != 8000
    eventually(lambda: not listens(port))
