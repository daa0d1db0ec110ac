"""An adapter makes examples. What is learnt from some of them must translate the others as it does."""

import json
import random
from datetime import UTC, datetime

import pytest

import semantic

NAMES = ["Ann Roe", "Bo Lee", "Cyd Poe", "Dee Kim", "Eli Ono", "Fay Diaz"]


def order(seed):
    rng = random.Random(seed)

    def person():
        return {"email": f"p{rng.randrange(10**6)}@example.org"} | some(name=rng.choice(NAMES))

    def some(**members):
        return {key: value for key, value in members.items() if rng.random() < 0.6}

    def line():
        return {"sku": f"S{rng.randrange(10**6)}", "count": rng.randint(1, 9), "cents": rng.randrange(100, 9000)}

    return {
        "currency": rng.choice(["usd", "eur"]),
        "express": rng.random() < 0.5,
        "pounds": rng.randrange(5, 900) / 10,
        "created": rng.randrange(1_900_000_000, 1_930_000_000),
        "route": f"{rng.choice(['LHR', 'CDG', 'AMS', 'OSL'])}-{rng.choice(['JFK', 'SFO', 'YYZ'])}",
        "buyer": person(),
        "watchers": [person() | {"role": rng.choice(["cc", "bcc"])} for _ in range(rng.randint(1, 3))],
        "lines": [line() for _ in range(rng.randint(1, 3))],
        "extra": json.dumps({"ref": rng.randrange(10**6)}),
        "labels": {rng.choice("abcdef"): f"v{rng.randrange(10**6)}"},
    } | some(note=f"note {rng.randrange(10**6)}")


def mailbox(person):
    return f"{person['name']} <{person['email']}>" if "name" in person else person["email"]


ADAPTERS = {
    "rename and nest": lambda m: {"money": {"code": m["currency"]}},
    "constant": lambda m: {"version": "2"},
    "default": lambda m: {"note": m.get("note", "none given")},
    "case": lambda m: {"currency": m["currency"].upper()},
    "table": lambda m: {"speed": "FAST" if m["express"] else "SLOW"},
    "condition": lambda m: {"id": 1} | ({"memo": m["note"]} if m["express"] and "note" in m else {}),
    "unit": lambda m: {"kg": round(m["pounds"] * 0.45359237, 3)},
    "cast": lambda m: {"prices": [f"{line['cents'] / 100:.2f}" for line in m["lines"]]},
    "arithmetic": lambda m: {"total": sum(line["count"] * line["cents"] for line in m["lines"])},
    "numbering": lambda m: {"items": [{"n": n, "id": line["sku"]} for n, line in enumerate(m["lines"], 1)]},
    "date": lambda m: {"at": f"{datetime.fromtimestamp(m['created'], UTC):%d.%m.%Y %H:%M:%S}"},
    "template": lambda m: {"from": mailbox(m["buyer"])},
    "join": lambda m: {"to": ", ".join(map(mailbox, m["watchers"]))},
    "parse": lambda m: dict(zip(("origin", "destination"), m["route"].split("-"), strict=True)),
    "filter": lambda m: (
        {"id": 1} | ({"cc": cc} if (cc := [w["email"] for w in m["watchers"] if w["role"] == "cc"]) else {})
    ),
    "append": lambda m: {"all": [m["buyer"]["email"], *(each["email"] for each in m["watchers"])]},
    "decode": lambda m: {"extra": json.loads(m["extra"])},
    "pairs": lambda m: {"tags": [{"k": key, "v": value} for key, value in m["labels"].items()]},
}


def examples(adapter, seeds):
    return [{"source": (message := order(seed)), "target": adapter(message)} for seed in seeds]


@pytest.mark.parametrize("kind", ADAPTERS)
def test_unseen_messages_are_translated_as_the_adapter_does(kind, tmp_path):
    semantic.learn(examples(ADAPTERS[kind], range(40))).save(tmp_path)
    pair, unseen = semantic.load_pair(tmp_path), examples(ADAPTERS[kind], range(40, 70))
    assert [pair.translate(each["source"]).content for each in unseen] == [each["target"] for each in unseen]


def test_a_joined_list_is_taken_apart_again():
    lines = [
        {"source": each["target"], "target": {"cc": watchers}}
        for each in examples(ADAPTERS["join"], range(60))
        for watchers in [[{k: v for k, v in w.items() if k != "role"} for w in each["source"]["watchers"]]]
    ]
    pair = semantic.learn(lines[:30])
    assert [pair.translate(each["source"]).content for each in lines[30:]] == [each["target"] for each in lines[30:]]


@pytest.mark.parametrize(
    ("change", "path"),
    [
        ({"currency": "gbp"}, "/currency"),
        ({"coupon": "X"}, "/coupon"),
        ({"buyer": {"email": "p@example.org", "name": "Roe, Ann"}}, "/buyer/name"),
        ({"lines": []}, "/lines"),
    ],
)
def test_what_no_example_shows_is_rejected(change, path):
    pair = semantic.learn(examples(lambda m: ADAPTERS["template"](m) | ADAPTERS["case"](m), range(40)))
    assert [problem.path for problem in pair.translate(order(99) | change).problems] == [path]


def test_two_fields_that_always_agreed_must_agree():
    pair = semantic.learn([{"source": {"a": f"x{n}y", "b": f"x{n}y"}, "target": {"c": f"x{n}y"}} for n in range(9)])
    assert pair.translate({"a": "new", "b": "new"}).content == {"c": "new"}
    assert "which of two fields" in pair.translate({"a": "new", "b": "other"}).problems[0].detail


def test_a_date_that_fits_two_orders_gives_no_rule():
    lines = [{"source": {"d": f"2030-{n:02}-{n:02}"}, "target": {"d": f"{n:02}/{n:02}/2030"}} for n in range(1, 12)]
    assert semantic.learn(lines).translate({"d": "2030-01-02"}).status == "rejected"
