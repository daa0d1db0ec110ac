"""GraphQL, against what graphql-core takes as variables and gives as results."""

from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semantic
from tests.gate.pairs import Rejected
from tests.schemas.languages import document, passing_examples, reply_of, sent
from tests.schemas.reading import concept, fields
from tests.support import need, refused

LIBRARY = """# A lending library.
type Query {
  "Finds what is on the shelves."
  search(filter: Filter!, first: Int! = 10): [Item!]!
  book(id: ID!): Book
}
type Mutation { lend(to: Reader!): Item }
input Filter { words: [String!], shelf: Shelf, rating: Float, not: Filter, pages: Int! }
input Reader @oneOf { card: Int, name: String }
enum Shelf { NEW OLD }
interface Named { title: String! }
type Book implements Named { title: String!, pages: Int, sequel: Named }
type Film implements Named { title: String! }
union Item = Book | Film
"""


@pytest.fixture(autouse=True, scope="module")
def _extra():
    need(find_spec("graphql"), "the graphql extra")


@pytest.fixture(scope="module")
def library():
    return semantic.load(LIBRARY.encode(), name="library")


def execute(query, variables=None, **answers):
    import graphql

    return graphql.graphql_sync(graphql.build_schema(LIBRARY), query, answers, variable_values=variables)


def test_root_fields_are_operations_with_replies(library):
    assert [reply_of(library, name) for name in ("search", "book", "lend")] == ["search_result", "Book", "lend_result"]
    assert concept(library, "search").descriptions[0].value == "Finds what is on the shelves."
    assert (fields(library, "search")["first"].default, library.warnings) == ("10", ())
    assert passing_examples(library)["lend"] == {"to": {"card": 1}}


VALUES = st.sampled_from([None, 1, 2**31, 1.5, True, "NEW", "a", [], ["a"], [None], {}, {"pages": 1}])
FILTERS = st.dictionaries(st.sampled_from(["words", "shelf", "rating", "not", "pages", "other"]), VALUES, max_size=1)


@given(FILTERS)
def test_the_server_takes_what_passes_and_only_that(library, more):
    variables = {"filter": {"pages": 1} | more}
    result = execute("query($filter: Filter!) { search(filter: $filter) { __typename } }", variables, search=[])
    arrived = sent(library, "search", variables)
    if isinstance(more.get("words"), str):
        assert arrived == {"filter": {"pages": 1, "words": [more["words"]]}}  # As the server would read it.
    else:
        assert (arrived == variables) == (not result.errors)


@pytest.mark.parametrize("to", [{}, {"card": 1, "name": "a"}, {"card": None}])
def test_one_of_takes_exactly_one(library, to):
    assert execute("mutation($to: Reader!) { lend(to: $to) { __typename } }", {"to": to}).errors
    assert isinstance(sent(library, "lend", {"to": to}), Rejected)


def test_a_reply_has_what_its_query_selects(library):
    film = {"__typename": "Film", "title": "F"}
    query = "{ search(filter: {pages: 1}) { __typename ... on Book { pages sequel { __typename title } } } }"
    found = execute(query, search=[film, {"__typename": "Book", "sequel": film}]).data["search"]
    assert sent(library, "search_result", {"result": found}) == {"result": found}
    assert sent(library, "Book", {"title": None}) == Rejected({"/title": "wrong-type"})
    assert isinstance(sent(library, "search_result", {"result": [film | {"pages": 1}]}), Rejected)


def test_the_result_of_introspection_reads_the_same(library):
    import graphql

    result = execute(graphql.get_introspection_query(one_of=True))
    assert semantic.load({"data": result.data}, name="library") == library


def test_scalars_and_directives_are_enforced_or_refused():
    text = """scalar Money
    scalar DateTime @specifiedBy(url: "https://scalars.graphql.org/andimarek/date-time")
    type Query @key(fields: "id") {
      pay(sum: Money, at: DateTime, tags: [String] @constraint(maxLength: 1, maxItems: 1), to: Int @even): Int }"""
    ontology, valid = semantic.load(document("pay.graphql", text)), {"at": "2030-01-01T00:00:00Z", "tags": ["a"]}
    assert sent(ontology, "pay", valid) == valid
    problems = {"/at": "wrong-type", "/tags/0": "out-of-range", "/sum": "unenforceable", "/to": "unenforceable"}
    assert sent(ontology, "pay", {"at": "noon", "tags": ["ab"], "sum": 1, "to": 2}) == Rejected(problems)
    waived = semantic.load(text.encode(), waive=["scalar:Money", "directive:even"])
    assert sent(waived, "pay", {"sum": 1, "to": 2}) == {"sum": 1, "to": 2}


@pytest.mark.parametrize(
    ("more", "code", "cause"),
    [
        ("type B {", "bad-syntax", "Expected Name"),
        ("type B { c: C }", "bad-schema", "Unknown type 'C'"),
        ("type B { a(x: Query): Int }", "bad-schema", "Input Type"),
        ("query { b }", "bad-schema", "this is a query"),
    ],
)
def test_an_error_names_file_line_and_cause(more, code, cause):
    imports = [document("more.graphql", f"\n{more}")]
    error = refused(code, semantic.load, document("own.graphql", "type Query { b: B }"), imports=imports)
    assert (error.file, error.line) == ("more.graphql", 2) and cause in error.detail
