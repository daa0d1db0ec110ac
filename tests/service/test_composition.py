"""Vendors that are each confirmed against a shared ontology understand each other."""

import json
from fractions import Fraction
from itertools import permutations

import pytest

import semantic
from semantic._util.work_budget import one_request
from semantic.resolver import PairFiles, PairResolver, Workspace
from semantic.service.constants import without_constants
from semantic.translator import Translator
from tests.fleet import TEXT, Fleet, amount, detail, problems
from tests.laws.vendors import record, tools
from tests.laws.worlds import alignment_of, envelope

GRAMS = {"lb": Fraction("453.59237"), "g": 1, "oz": Fraction("28.349523125"), "t": 10**6, "mg": Fraction(1, 1000)}
KELVINS = {"degF": (Fraction(5, 9), Fraction("459.67")), "degC": (1, Fraction("273.15")), "K": (1, 0)}
DOMAIN = "@prefix dom: <https://example.org/domain#> ."


@pytest.fixture
def fleet(tmp_path):
    with semantic.Hub(tmp_path / "store.db", matching={"model": None}) as hub:
        yield Fleet(hub)


def as_written(exact):
    return int(exact) if exact.denominator == 1 else float(exact)


@pytest.mark.parametrize("with_rules", [False, True])
def test_five_alignments_carry_twenty_directions_exactly(fleet, with_rules):
    # The domain's units make most values on the way recurring decimals, and its integers could hold none of them.
    fleet.load("domain", "Transport", mass=amount("lb", "integer"), warmth=amount("degC"), note=TEXT)
    vendors = {f"v{n}": units for n, units in enumerate(zip(GRAMS, [*KELVINS, *KELVINS], strict=False))}
    for name, (mass, warmth) in vendors.items():
        fleet.load(name, f"Job{name}", **{f"m{name}": amount(mass), f"t{name}": amount(warmth), f"n{name}": TEXT})
        fleet.align(name, "domain", f"Job{name} = Transport", f"m{name} = mass", f"t{name} = warmth")
        if with_rules:
            fleet.rules(name, "domain", f"Job{name} Transport", f"{{from: /n{name}, to: /note}}")
            fleet.rules("domain", name, f"Transport Job{name}", f"{{from: /note, to: /n{name}}}")
    assert len(fleet.hub.alignments.all()) == 5
    for one, other in permutations(vendors, 2):
        (mass, warmth), (their_mass, their_warmth) = vendors[one], vendors[other]
        note = {f"n{one}": "x"} if with_rules else {}
        content = {"type": f"Job{one}", f"m{one}": 123.7, f"t{one}": 301, **note}
        assert fleet.hub.messages.dispatch(envelope(content, one, other))["via"] == ["domain"]
        kelvins = (301 + KELVINS[warmth][1]) * KELVINS[warmth][0]
        assert fleet.hub.inboxes.read(other)[-1]["content"] == {
            "type": f"Job{other}",
            f"m{other}": as_written(Fraction("123.7") * GRAMS[mass] / GRAMS[their_mass]),
            f"t{other}": as_written(Fraction(kelvins) / KELVINS[their_warmth][0] - KELVINS[their_warmth][1]),
            **({f"n{other}": "x"} if with_rules else {}),
        }


@pytest.mark.parametrize(
    ("ours", "theirs", "passes"),
    [("=", "=", True), ("<", "=", True), ("=", ">", True), ("<", ">", True), ("<", "<", False), (">", "=", False)],
)
def test_only_equal_and_narrower_compose(fleet, ours, theirs, passes):
    fleet.domain()
    fleet.alpha(f"Haul {ours} Transport", "payload = mass", f"remark {ours} note")
    fleet.beta(f"Fahrt {theirs} Transport", "gewicht = mass", f"hinweis {theirs} note")
    expected = {"type": "Fahrt", "gewicht": 45359.237, "hinweis": "x"} if passes else None
    assert fleet.ask("alpha", "beta", "Haul", payload=100, remark="x")["content"] == expected


@pytest.mark.parametrize("side", ["alpha", "beta"])
@pytest.mark.parametrize("status", ["review", "rejected"])
def test_nothing_passes_through_a_row_that_is_not_accepted(fleet, side, status):
    concept, field = {"alpha": ("Haul", "payload"), "beta": ("Fahrt", "gewicht")}[side]
    fleet.standard().align(side, "domain", f"{concept} = Transport", f"{field} = mass {status}")
    verdict = fleet.ask("alpha", "beta", "Haul", payload=1)
    assert problems(verdict) == [("unaligned-field", "/payload")]
    assert "domain" in detail(verdict)
    assert ("waits for review" if status == "review" else "was rejected") in detail(verdict)
    fleet.align(side, "domain", f"{concept} = Transport {status}", f"{field} = mass")
    assert problems(fleet.ask("alpha", "beta", "Haul", payload=1)) == [("unaligned-concept", "/type")]


def test_a_subclass_does_not_fall_back_past_a_row_that_waits_on_its_leg(fleet):
    fleet.load("domain", "Transport", ":Disposal a owl:Class .", mass=amount("kg"), note=TEXT)
    fleet.alpha(extra=":Dump a owl:Class ; rdfs:subClassOf :Haul ."), fleet.beta()
    assert fleet.ask("alpha", "beta", "Dump")["content"] == {"type": "Fahrt"}
    fleet.align("alpha", "domain", "Haul = Transport", "Dump = Disposal review")
    assert problems(fleet.ask("alpha", "beta", "Dump")) == [("unaligned-concept", "/type")]


def link_alpha(fleet):
    links = ":Haul owl:equivalentClass dom:Transport . :payload rdfs:subPropertyOf dom:mass ."
    fleet.load("alpha", "Haul", DOMAIN + links, payload=amount("lb"))


def link_beta(fleet):
    links = ":Fahrt owl:equivalentClass dom:Transport . :gewicht owl:equivalentProperty dom:mass ."
    fleet.load("beta", "Fahrt", DOMAIN + links, gewicht=amount("g"), hinweis=TEXT)


@pytest.mark.parametrize("ours", ["links", "review", "both"])
@pytest.mark.parametrize("theirs", ["links", "review", "both"])
def test_links_in_a_file_are_a_leg(fleet, ours, theirs):
    fleet.domain()
    fleet.alpha() if ours == "review" else link_alpha(fleet)
    fleet.beta() if theirs == "review" else link_beta(fleet)
    if ours == "both":
        fleet.align("alpha", "domain", "Haul = Transport", "payload = mass")
    if theirs == "both":
        fleet.align("beta", "domain", "Fahrt = Transport", "gewicht = mass")
    verdict = fleet.ask("alpha", "beta", "Haul", payload=100)
    assert (verdict["content"], verdict["via"]) == ({"type": "Fahrt", "gewicht": 45359.237}, ["domain"])


def test_a_legs_rejection_and_rules_beat_the_links_of_both_files(fleet):
    fleet.domain(), link_alpha(fleet), link_beta(fleet)
    fleet.rules("domain", "beta", "Transport Fahrt", "{to: /hinweis, value: neu}")
    assert fleet.ask("alpha", "beta", "Haul")["content"] == {"type": "Fahrt", "hinweis": "neu"}
    fleet.hub.rules.put("domain", "beta", semantic.Rules())
    fleet.align("beta", "domain", "gewicht = mass rejected")
    assert problems(fleet.ask("alpha", "beta", "Haul", payload=1)) == [("unaligned-field", "/payload")]


def test_a_link_that_a_legs_decision_replaces_carries_nothing(fleet):
    fleet.domain(tare=amount("kg")), link_alpha(fleet), link_beta(fleet)
    fleet.align("alpha", "domain", "payload = tare")
    assert problems(fleet.ask("alpha", "beta", "Haul", payload=1)) == [("unaligned-field", "/payload")]


def test_the_shared_ontology_is_no_receiver(fleet):
    fleet.domain(mass={"type": "integer"}, order=TEXT, required=["order"]), fleet.alpha(), fleet.beta()
    assert fleet.ask("alpha", "beta", "Haul", payload=0.5)["content"] == {"type": "Fahrt", "gewicht": 226.796185}
    fleet.rules("alpha", "domain", "Haul Transport", "{from: /remark, to: /note, case: upper}")
    verdict = fleet.ask("alpha", "beta", "Haul", payload=0.5, remark="x")
    assert verdict["content"] == {"type": "Fahrt", "gewicht": 226.796185, "hinweis": "X"}


def test_a_meaning_that_the_shared_ontology_adds_is_kept(fleet):
    def codes(**labels):
        return {"type": "integer", "oneOf": [{"const": code, "title": label} for label, code in labels.items()]}

    schemas = {"a": codes(low=1, high=2), "shared": codes(high=1, low=2), "b": {"type": "integer", "enum": [1, 2]}}
    for name, schema in schemas.items():
        fleet.hub.ontologies.put(tools(name, job=record(level=schema)))
        fleet.hub.agents.put(name, name)
    for name in "ab":
        fleet.align(name, "shared", "job = job", "level = level")
    halfway = fleet.ask("a", "shared", "job", level=1)["content"]
    assert halfway["level"] == 2
    assert fleet.ask("a", "b", "job", level=1)["content"] == fleet.ask("shared", "b", "job", level=2)["content"]


def with_rules(fleet, **of_beta):
    fleet.domain(), fleet.alpha(city=TEXT), fleet.beta(**of_beta)
    fleet.rules("alpha", "domain", "Haul Transport", "{from: [/remark, /city], to: /note, join: ', '}")
    rules = "{from: /note, to: /hinweis, case: upper}", "{to: /titel, value: geheim}"
    fleet.rules("domain", "beta", "Transport Fahrt", *rules)


def test_a_message_that_ran_out_of_time_takes_none_from_the_next(fleet):
    with_rules(fleet)
    slow = {"title": "t", "type": "object", "properties": {"x": {"type": "string", "pattern": "^(a+)+$|b"}}}
    schema = semantic.load(json.dumps(slow).encode(), name="t")
    gate = semantic.Gate(schema, schema, semantic.Alignment())
    with one_request(1e-9):
        assert gate.check(envelope({"type": "t", "x": "aab"})).status == "rejected"
    assert fleet.ask("alpha", "beta", "Haul", remark="a", city="b")["status"] == "translated"


def test_rules_on_both_legs_apply(fleet):
    with_rules(fleet)
    receipt = fleet.hub.messages.dispatch(envelope({"type": "Haul", "remark": "a", "city": "b"}, "alpha", "beta"))
    assert fleet.hub.inboxes.read("beta")[0]["content"] == {"type": "Fahrt", "hinweis": "A, B", "titel": "geheim"}
    assert [each["sets"] for each in receipt["changes"] if "sets" in each] == ["/titel"]
    assert "geheim" not in json.dumps(without_constants(receipt))
    assert problems(fleet.ask("beta", "alpha", "Fahrt", hinweis="A")) == [("unaligned-field", "/hinweis")]


def test_legs_that_state_different_units_for_one_field_are_rejected(fleet):
    fleet.domain(mass={"type": "number"}), fleet.alpha(), fleet.beta()
    fleet.rules("alpha", "domain", "Haul Transport", "{from: /payload, to: /mass, to_unit: kg}")
    fleet.rules("domain", "beta", "Transport Fahrt", "{from: /mass, to: /gewicht, from_unit: kg}")
    verdict = fleet.ask("alpha", "beta", "Haul", payload=1)
    assert verdict["content"] == {"type": "Fahrt", "gewicht": 453.59237}
    assert "0.45359237 kg" in verdict["changes"][1]["detail"]
    fleet.rules("domain", "beta", "Transport Fahrt", "{from: /mass, to: /gewicht, from_unit: t}")
    assert problems(fleet.ask("alpha", "beta", "Haul", payload=1)) == [("ambiguous-unit", "/type")]


def test_a_task_reaches_a_worker_of_another_vendor(fleet):
    fleet.standard().hub.tasks.announce(
        "alpha", {"type": "Haul", "payload": 100}, bid="Haul", by="payload", seconds=600, workers=["beta"]
    )
    assert fleet.hub.inboxes.read("beta")[0]["content"] == {"type": "Fahrt", "gewicht": 45359.237}


def test_a_problem_on_the_second_leg_is_at_the_senders_path(fleet):
    with_rules(fleet, gewicht=amount("g", "integer"))
    verdict = fleet.ask("alpha", "beta", "Haul", payload=1)
    assert problems(verdict) == [("precision-loss", "/payload")]
    assert detail(verdict).startswith("from domain to beta")


@pytest.mark.parametrize("shared", [{}, {"default": 3}])
@pytest.mark.parametrize(("theirs", "arrives"), [({}, {}), ({"default": 1}, {"gewicht": 907.18474})])
@pytest.mark.parametrize("has_rules", [False, True])
def test_only_the_two_vendors_defaults_count(fleet, shared, theirs, arrives, has_rules):
    fleet.domain(mass=amount("kg", **shared))
    fleet.alpha(payload=amount("lb", default=2)), fleet.beta(gewicht=amount("g", **theirs))
    if has_rules:
        fleet.rules("alpha", "domain", "Haul Transport", "{from: /remark, drop: true}")
    assert fleet.ask("alpha", "beta", "Haul")["content"] == {"type": "Fahrt", **arrives}


@pytest.mark.parametrize("has_rules", [False, True])
def test_the_pairs_own_decisions_come_first(fleet, has_rules):
    fleet.standard()
    if has_rules:
        fleet.rules("alpha", "domain", "Haul Transport", "{from: /remark, to: /note, case: upper}")
    fleet.align("alpha", "beta", "remark = titel", "payload = gewicht review")
    verdict = fleet.ask("alpha", "beta", "Haul", payload=100, remark="x")
    assert verdict["content"] == {"type": "Fahrt", "gewicht": 45359.237, "titel": "x"}
    fleet.align("alpha", "beta", "payload = gewicht rejected")
    assert problems(fleet.ask("alpha", "beta", "Haul", payload=100)) == [("unaligned-field", "/payload")]
    fleet.align("alpha", "beta", "Haul = Fahrt rejected")
    assert problems(fleet.ask("alpha", "beta", "Haul")) == [("unaligned-concept", "/type")]


@pytest.mark.parametrize("has_rules", [False, True])
def test_a_rejection_that_is_limited_to_an_operation_comes_first_too(fleet, has_rules):
    hub = fleet.standard().hub
    if has_rules:
        fleet.rules("alpha", "domain", "Haul Transport", "{from: /remark, drop: true}")
    ours, theirs = (f"https://example.org/{name}#" for name in ("alpha", "beta"))
    row = semantic.Mapping(f"{ours}payload", f"{theirs}gewicht", status="rejected", operation=f"{ours}Haul")
    hub.alignments.put("alpha", "beta", semantic.Alignment((row,)), by="ann")
    assert fleet.ask("alpha", "beta", "Haul", payload=1)["status"] == "rejected"


def test_a_pair_that_has_decided_all_itself_takes_no_route(fleet):
    with_rules(fleet)
    fleet.align("alpha", "beta", "Haul = Fahrt", "payload = gewicht", "remark = hinweis", "city = titel")
    verdict = fleet.ask("alpha", "beta", "Haul", remark="x")
    assert (verdict["content"], "via" in verdict) == ({"type": "Fahrt", "hinweis": "x"}, False)


def test_the_pairs_own_rules_never_get_a_bare_row_for_a_value_that_a_leg_changes(fleet):
    fleet.standard().rules("alpha", "domain", "Haul Transport", "{from: /remark, to: /note, case: upper}")
    fleet.rules("alpha", "beta", "Haul Fahrt", "{to: /titel, value: t}")
    assert problems(fleet.ask("alpha", "beta", "Haul", remark="x")) == [("unaligned-field", "/remark")]


def second_route(fleet, *beta_rows):
    fleet.standard().domain("other")
    fleet.align("alpha", "other", "Haul = Transport", "payload = mass", "remark = note")
    fleet.align("beta", "other", "Fahrt = Transport", "gewicht = mass", *beta_rows)


@pytest.mark.parametrize("row", ["titel = note", "hinweis = note rejected"])
def test_two_routes_that_disagree_are_rejected_until_the_pair_decides(fleet, row):
    second_route(fleet, row)
    assert fleet.ask("alpha", "beta", "Haul", payload=1)["via"] == ["domain", "other"]
    verdict = fleet.ask("alpha", "beta", "Haul", remark="x")
    assert problems(verdict) == [("unaligned-field", "/remark")]
    assert all(words in detail(verdict) for words in ("two routes disagree", "through domain", "through other"))
    fleet.align("alpha", "beta", "remark = hinweis")
    assert fleet.ask("alpha", "beta", "Haul", remark="x")["content"] == {"type": "Fahrt", "hinweis": "x"}


def test_two_routes_to_different_concepts_are_rejected(fleet):
    fleet.domain(), fleet.domain("other"), fleet.alpha(), fleet.beta(extra=":Storno a owl:Class .")
    fleet.align("alpha", "other", "Haul = Transport"), fleet.align("beta", "other", "Storno = Transport")
    verdict = fleet.ask("alpha", "beta", "Haul")
    assert problems(verdict) == [("unaligned-concept", "/type")]
    assert "through domain it is Fahrt, and through other it is Storno" in detail(verdict)


def test_two_routes_whose_rules_give_different_values_are_rejected(fleet):
    second_route(fleet, "hinweis = note")
    fleet.rules("other", "beta", "Transport Fahrt", "{from: /note, to: /hinweis, case: upper}")
    assert fleet.ask("alpha", "beta", "Haul", remark="X")["via"] == ["domain", "other"]
    verdict = fleet.ask("alpha", "beta", "Haul", remark="x")
    assert problems(verdict) == [("unaligned-field", "/remark")]
    assert 'through domain, hinweis is "x", and through other, hinweis is "X"' in detail(verdict)


def test_a_route_with_rules_does_not_hide_another_routes_rejection(fleet):
    second_route(fleet, "hinweis = note rejected")
    fleet.rules("domain", "beta", "Transport Fahrt", "{to: /titel, value: t}")
    fleet.rules("other", "beta", "Transport Fahrt", "{to: /titel, value: t}")
    assert "two routes disagree" in detail(fleet.ask("alpha", "beta", "Haul", remark="x"))
    fleet.hub.rules.put("other", "beta", semantic.Rules())
    fleet.rules("domain", "beta", "Transport Fahrt", "{from: /mass, to: /gewicht}")
    assert "two routes disagree" in detail(fleet.ask("alpha", "beta", "Haul", remark="x"))


def test_a_change_to_a_leg_reaches_messages_marks_and_traces(fleet):
    hub, content = fleet.standard().hub, {"type": "Haul", "remark": "x"}
    hub.boards.write("yard", "job", content, agent="alpha")
    first = hub.messages.dispatch(envelope(content, "alpha", "beta"))
    assert hub.boards.read("yard", "job", agent="beta")["content"] == {"type": "Fahrt", "hinweis": "x"}
    changed = fleet.align("beta", "domain", "Fahrt = Transport", "titel = note")
    assert hub.boards.read("yard", "job", agent="beta")["content"] == {"type": "Fahrt", "titel": "x"}
    second = hub.messages.dispatch(envelope(content, "alpha", "beta"))
    before, after = (hub.traces.get(each["id"])["deliveries"][0]["legs"] for each in (first, second))
    assert [(each["source"], each["target"]) for each in after] == [("alpha", "domain"), ("domain", "beta")]
    assert (after[1]["alignment"], after[1]["revisions"]["alignment"]) == (changed.id, changed.revision)
    assert before == first["legs"] != after
    hub.agents.remove("domain"), hub.ontologies.remove("domain")
    assert problems(fleet.ask("alpha", "beta", "Haul")) == [("unaligned-concept", "/type")]


def test_the_impact_of_a_change_to_a_leg_includes_the_pairs_that_use_it(fleet):
    hub = fleet.standard().hub
    hub.messages.dispatch(envelope({"type": "Haul", "remark": "x"}, "alpha", "beta"))
    proposed = alignment_of(*map(hub.ontologies.get, ("beta", "domain")), ["Fahrt = Transport", "titel = note"])
    [found] = hub.traces.impact("beta", "domain", alignment=proposed)["differences"]
    assert found["after"]["content"] == {"type": "Fahrt", "titel": "x"}


def test_a_new_vendor_leaves_the_other_gates_compiled(fleet):
    before = [fleet.standard().hub.gate("alpha", "beta"), fleet.hub.gate("alpha", "domain")]
    fleet.load("gamma", "Trip"), fleet.align("gamma", "domain", "Trip = Transport")
    assert [fleet.hub.gate("alpha", "beta"), fleet.hub.gate("alpha", "domain")] == before


def test_rules_that_wait_on_a_leg_stop_the_route(fleet):
    with_rules(fleet)
    fleet.load("domain", "Transport", mass=amount("kg"))
    assert problems(fleet.ask("alpha", "beta", "Haul", payload=1)) == [("unaligned-concept", "/type")]


@pytest.mark.parametrize("has_rules", [False, True])
def test_compat_agrees_with_the_verdicts(fleet, has_rules):
    def report():
        [found] = fleet.hub.gate("alpha", "beta").compat(["Haul"])
        return found.passes, found.via, [(each.code, each.path) for each in found.reasons]

    fleet.domain(spare=TEXT), fleet.alpha(required=["payload"]), fleet.beta(required=["gewicht"])
    if has_rules:
        fleet.rules("alpha", "domain", "Haul Transport", "{from: /remark, to: /note, case: upper}")
    assert report() == ("always", ["domain"], [])
    fleet.align("beta", "domain", "Fahrt = Transport", "gewicht = mass")
    assert report() == ("sometimes", ["domain"], [("unaligned-field", "/remark")])
    fleet.align("beta", "domain", "Fahrt = Transport", "hinweis = note")
    assert report()[0] == "never"


def test_aligning_a_composed_pair_leaves_nothing_to_accept_that_would_outlast_a_leg(fleet):
    fleet.domain(), fleet.alpha(), fleet.load("beta", "Haul", payload=amount("g"))
    fleet.align("beta", "domain", "Haul = Transport", "payload = mass")
    id = fleet.hub.alignments.align("alpha", "beta").id
    assert fleet.hub.alignments.accept_likely(id, by="ann") == []
    assert "route through domain" in fleet.hub.alignments.get(id)[1].suggestions[0].evidence[0]
    assert fleet.ask("alpha", "beta", "Haul", payload=1)["content"] == {"type": "Haul", "payload": 453.59237}


class Quiet:
    def tell(self, text): ...
    def warn(self, warnings): ...


def test_a_proxy_gets_calls_and_replies_over_both_legs(fleet, tmp_path):
    for name, unit, waits in (("app", "km", "min"), ("shared", "mi", "h"), ("fleet", "m", "s")):
        reply = record(wait=amount(waits), **({} if name == "fleet" else {"asked": amount(unit)}))
        tool = {"name": f"{name}_trip", "inputSchema": record(length=amount(unit)), "outputSchema": reply}
        fleet.hub.ontologies.put(json.dumps({"tools": [tool]}).encode(), name=name)
    fleet.align("app", "shared", "app_trip = shared_trip", "length = length", "wait = wait", "asked = asked")
    fleet.align("fleet", "shared", "fleet_trip = shared_trip", "length = length", "wait = wait")

    def translator():
        with Workspace(str(tmp_path / "store.db"), Quiet(), {}, reads_files=False) as workspace:
            return Translator(PairResolver(workspace, "app", "fleet", PairFiles()).resolve())

    [trip] = (plain := translator()).operations
    assert plain.translate({"length": 1.5}, trip).content == {"length": 1500}
    assert plain.translate_reply({"wait": 20}, trip).content == {"wait": 1 / 3}
    fleet.rules("fleet", "shared", "fleet_trip_result shared_trip_result", "{from: /$request/length, to: /asked}")
    reply = translator().translate_reply({"wait": 60}, trip, request={"length": 1.609344})
    assert reply.content == {"wait": 1, "asked": 1.609344}
