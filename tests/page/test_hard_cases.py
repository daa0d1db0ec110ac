"""Hostile labels, and very many mappings."""

import json
from urllib.parse import urlencode

from semantic.model import Alignment, Mapping, Method, Status
from tests.page.world import details, expect, expect_selected, guess, news, ontology, open_board, press, statuses

MARKUP = "<img src=x onerror=alert(1)></text><script>alert(2)</script>"


def test_labels_that_hold_html_stay_text_everywhere(page, hub, http):
    schema = {"title": MARKUP, "description": MARKUP, "type": "object", "properties": {MARKUP: {"enum": [MARKUP]}}}
    names = {"source": f"1{MARKUP}", "target": f"2{MARKUP}"}
    for name in names.values():
        hub.ontologies.put(json.dumps(schema).encode(), name=name)
        hub.agents.put(name, name)
    [ours], [theirs] = (hub.ontologies.get(name).concepts.values() for name in names.values())
    pairs = ((ours.iri, theirs.iri), (ours.fields[0].iri, theirs.fields[0].iri))
    mappings = tuple(Mapping(*pair, evidence=(MARKUP,), method=Method.MANUAL) for pair in pairs)
    hub.alignments.put(*names.values(), Alignment(mappings), by=MARKUP)
    envelope = {"performative": "inform", "sender": names["source"], "receiver": names["target"]}
    for content in (MARKUP, {"type": MARKUP, MARKUP: "other"}):
        http.post("/v1/messages", json={**envelope, "content": content, "conversation_id": MARKUP})

    pair = f"pair?{urlencode(names)}"
    places = {
        "": "table",
        pair: ".details",
        f"{pair}&tab=compat": "table",
        f"{pair}&tab=try": "aside",
        f"{pair}&tab=history": ".history",
        "rejections": "table",
        f"conversations?{urlencode({'id': MARKUP})}": "svg",
    }
    for place, part in places.items():
        page.goto("about:blank")
        page.goto(f"/#/{place}")
        expect(page.locator(part)).to_contain_text(MARKUP)
        expect(page.locator("main img, main script")).to_have_count(0)


def test_ten_thousand_mappings_are_reviewed_with_a_screenful_in_the_document(page, hub):
    for name, letter in (("shop", "s"), ("fleet", "f")):
        concepts = {f"{letter}{c:03}": {f"{letter}{c:03}_{f}": None for f in range(19)} for c in range(500)}
        hub.ontologies.put(ontology(name, concepts), name=name)
    terms = [f"{c:03}{field}" for c in range(500) for field in ("", *(f"_{f}" for f in range(19)))]
    mappings = tuple(guess(f"s{term}", f"f{term}", Status.REVIEW) for term in terms)
    hub.alignments.put("shop", "fleet", Alignment(mappings), by="setup")

    open_board(page)
    expect(page.get_by_role("radio", name="To review 10000")).to_be_attached()
    page.keyboard.press("End")
    expect_selected(page, "s499.s499_18 = f499.f499_18, in doubt")
    expect(page.locator("[aria-selected=true]")).to_be_in_viewport(ratio=1)
    page.get_by_role("listbox").evaluate("board => board.scrollTop = board.scrollHeight / 2")
    expect(page.get_by_role("option", name="s250 = f250")).to_be_in_viewport()
    assert page.locator("*").count() < 1000

    page.keyboard.type("/s321\naar")
    expect(news(page)).to_contain_text("rejected s321_1 = f321_1")
    expect(details(page)).to_contain_text("sometimes was never")
    decided = {terms: status for terms, status in statuses(hub).items() if status != "review"}
    assert decided == {"s321 = f321": "accepted", "s321_0 = f321_0": "accepted", "s321_1 = f321_1": "rejected"}

    page.get_by_role("link", name="499 never").click()
    expect(page.locator("tbody tr")).to_have_count(100)
    press(page, "Show more of the 499")
    expect(page.locator("tbody tr")).to_have_count(200)
