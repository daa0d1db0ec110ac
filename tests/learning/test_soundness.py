"""What is learnt from generated rules never translates an unseen message otherwise, though it may reject it.

This assumes that the rules are of the kinds below, that a condition reads one field with a few values, that examples
and unseen messages come from one generator, and that there are 40 examples. No learner sees a rule that acts in none.
"""

import json
import random

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import semantic
from semantic.pair_files import schemaless
from tests.learning.test_kinds_of_rule import order

CONDITIONS = [{}, {}, {"when": {"/express": True}}, {"unless": {"/currency": "usd"}}, {"when": "/note"}]


def rule_for(rng, to):
    mailbox = {"template": ["{name} <{email}>", "{email}"]}
    whole_message = [
        {"from": rng.choice(["/note", "/route", "/pounds", "/buyer/email", "/express"])},
        {"value": rng.choice(["fixed", 7, False])},
        {"from": "/currency", **rng.choice([{"case": "upper"}, {"values": {"usd": "840", "eur": "978"}}])},
        {"from": "/pounds", **rng.choice([{"scale": 16}, {"cast": "text"}, {"scale": 3, "offset": 2}])},
        {"from": "/pounds", "from_unit": "lb", "to_unit": "kg", "round": rng.choice(["nearest", "down"]), "places": 1},
        {"from": "/created", "from_format": "epoch-s", "to_format": rng.choice(["iso8601", "epoch-ms"])},
        {"from": ["/buyer/name", "/buyer/email"], **mailbox},
        {"from": ["/watchers/*/name", "/watchers/*/email"], "join": "; ", **mailbox},
        {"from": ["/lines/*/count", "/lines/*/cents"], "compute": "sum(count * cents)"},
        {"from": "/extra", "decode": "json"},
    ]
    of_items = [
        {"from": "/lines/*/sku", "to": f"{to}/*/id"},
        {"from": "/lines/*/cents", "to": f"{to}/*", "scale": "1/100"},
        {"from": "/watchers/*/email", "to": f"{to}/*", "when": {"/watchers/*/role": rng.choice(["cc", "bcc"])}},
        {"from": "/route", "to": [f"{to}/start", f"{to}/end"], "split": "-"},
    ]
    return (
        rng.choice(of_items)
        if rng.random() < 0.3
        else {"to": to, **rng.choice(whole_message), **rng.choice(CONDITIONS)}
    )


def adapter(rng):
    rules = [rule_for(rng, f"/{rng.choice(['a', 'b/c', 'b/d'])}{number}") for number in range(rng.randint(1, 5))]
    rules += [{"to": "/v", "value": 1}, *({"from": f"/{key}", "drop": True} for key in (*order(0), "note"))]
    text = json.dumps([{"from": "message", "to": "message", "rules": rules}])
    return semantic.Pair(schemaless("a"), schemaless("b"), semantic.Alignment(), semantic.load_rules(text.encode()))


@settings(max_examples=20, phases=[Phase.generate])
@given(st.integers(0, 10**6))
def test_an_unseen_message_is_translated_alike_or_rejected(seed):
    truth = adapter(random.Random(seed))
    verdicts = ((message, truth.translate(message)) for message in map(order, range(seed, seed + 100)))
    lines = [{"source": message, "target": verdict.content} for message, verdict in verdicts if not verdict.problems]
    learnt = semantic.learn(lines[:40])
    results = [(learnt.translate(line["source"]).content, line["target"]) for line in lines[40:]]
    assert [(got, wanted) for got, wanted in results if got not in (None, wanted)] == []
    assert sum(got is not None for got, _ in results) > len(results) / 2
