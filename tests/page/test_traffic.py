"""Rejections and conversations."""

import pytest

from tests.page.world import expect, expect_selected, news, press, set_up


@pytest.fixture(autouse=True)
def alignment(hub):
    return set_up(hub)


def send(http, content, performative="request", sender="a", receiver="b", query="", **parameters):
    message = {"performative": performative, "sender": sender, "receiver": receiver, "content": content, **parameters}
    return http.post(f"/v1/messages{query}", json=message).status_code


def inbox(http):
    return [each["content"] for each in http.get("/v1/agents/b/inbox").json()["messages"]]


def test_rejections_are_mended_and_replayed(page, http):
    page.goto("/#/rejections")
    expect(page.get_by_text("No rejections")).to_be_visible()
    assert {send(http, {"type": "trip", "heat": degrees}) for degrees in (32, 50, 212)} == {422}
    press(page, "Refresh")
    page.locator("summary").first.click()
    page.get_by_role("button", name="Replay this message").click()
    expect(news(page)).to_contain_text("Still rejected: heat can't be delivered")

    page.get_by_role("link", name="Fix").click()
    expect_selected(page, "trip = journey, accepted")
    page.keyboard.type("na")
    expect(news(page)).to_contain_text("accepted heat = warmth")
    page.get_by_role("link", name="Rejections").click()
    page.locator("summary").first.click()
    page.get_by_role("button", name="Replay this message").click()
    expect(page.locator("summary").first).to_contain_text("replayed")
    press(page, "Replay")
    page.get_by_role("dialog", name="Replay 2 messages?").get_by_role("button", name="Replay").click()
    expect(news(page)).to_contain_text("Delivered 2 messages")
    assert [content["warmth"] for content in inbox(http)] == [100, 0, 10]


def test_rejections_of_every_shape_are_paged_and_narrowed(page, http):
    odd = [[], {"sender": 1}, {"sender": "a", "receiver": [{"toString": 1}]}]
    messages = [{"performative": "request", "sender": "a", "receiver": ["b", "nobody"], "content": {"type": "x"}}] * 50
    http.post("/v1/messages/batch", json={"messages": [*odd, *messages]}).raise_for_status()
    send(http, {"type": "locate"}, query="?observe=true")
    page.goto("/#/rejections")
    expect(page.locator("summary")).to_have_count(50)
    press(page, "Show older ones")
    expect(page.locator("summary")).to_have_count(53)
    page.get_by_role("row", name="malformed-message").get_by_role("link", name="Show").click()
    expect(page.locator("summary")).to_have_count(3)
    page.get_by_role("radio", name="Only observed").click()
    expect(page.locator("summary")).to_contain_text(["unaligned-concept"])
    expect(page.get_by_role("button", name="Replay")).to_have_count(0)


def test_a_conversation_is_a_sequence_diagram(page, http, hub):
    hub.agents.put("c@host:1099/JADE", "fleet")
    turn = {"conversation_id": "order/7", "protocol": "fipa-contract-net"}
    assert send(http, {"type": "trip", "distance": 5}, "cfp", "a", ["b", "c@host:1099/JADE"], **turn) == 202
    assert send(http, None, "propose", "b", "a", **turn) == 202
    assert send(http, "busy", "refuse", "c@host:1099/JADE", "a", **turn) == 202
    page.goto("/#/conversations")
    page.get_by_role("link", name="order/7").click()
    expect(page.locator(".lifeline .agent")).to_have_text(["a", "b", "c@host:1099/JADE"])
    expect(page.locator(".performative")).to_have_text(["cfp", "cfp", "propose", "refuse"])

    lines = [float(line.get_attribute("x1")) for line in page.locator(".lifeline line").all()]
    ends = "path => [0, path.getTotalLength()].map(at => path.getPointAtLength(at).x)"
    arrows = [shaft.evaluate(ends) for shaft in page.locator(".shaft").all()]
    assert arrows == [pytest.approx([lines[a], lines[b]], abs=0.1) for a, b in ((0, 1), (0, 2), (1, 0), (2, 0))]

    message = page.get_by_role("complementary", name="The selected message")
    expect(message).to_contain_text('"length": 5000')
    page.get_by_role("button", name="propose from b to a").click()
    page.keyboard.press("ArrowDown")
    expect(message).to_contain_text("refuse from c@host")
