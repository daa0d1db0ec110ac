"""Whatever a reviewer types becomes that rule and no other, and the rest of the file stays."""

from hypothesis import given
from hypothesis import strategies as st

import semantic
from semantic import Alignment, Pair
from semantic.drafting.rules_text import EntryText
from semantic.pair_files import schemaless

FILE = "# Ours.\n- from: message\n  to: message\n  draft: true\n  rules:\n    # Soon.\n\n- {from: other, to: other}\n"
TEXT = st.text() | st.sampled_from(["no", "1e3", "~", "a: b", "# c", "$.a", "../a", "*a", "a\n- b", "\u2028", "😀\x7f"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)


@given(st.lists(VALUES, min_size=1, max_size=3))
def test_constants_arrive_as_they_were_given(values):
    rules = semantic.load_rules(FILE.encode())
    for at, value in enumerate(values):
        rules = EntryText(rules, rules.entries[0]).with_rules([{"to": f"/k{at}", "value": value}])
    sides = (schemaless(name, ["message", "other"]) for name in "ab")
    delivered = Pair(*sides, Alignment(), rules).translate({}, "message").content
    assert delivered == {f"k{at}": value for at, value in enumerate(values)}
    kept = [line for line in rules.text.split("\n") if not line.startswith("    - {to:")]
    assert kept == FILE.replace("  draft: true\n", "").split("\n")
