"""Getting to a pair: the files, the token, uploads and the job."""

import re
from importlib.resources import files

import pytest

from tests.page.world import FLEET, PAIR, SHOP, expect, failure, press, row, set_up

DEMO = files("semantic._ontologies")


def choose(page, side, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.get_by_role("group", name=side).get_by_label("File", exact=True).set_input_files(file)


def test_two_files_of_any_format_are_aligned(page, hub):
    schema = b"title: book_delivery\ntype: object\nproperties:\n  distance_m: {type: number}\n"
    page.goto("/")
    expect(page.get_by_text("Nothing is aligned yet")).to_be_visible()
    choose(page, "Sender", "parcelhop.ttl", (DEMO / "parcelhop.ttl").read_bytes())
    choose(page, "Receiver", "couriers/eu #2.yaml", schema)
    press(page, "Align")
    expect(page.get_by_role("heading", level=1)).to_have_text("parcelhop → couriers/eu #2")
    expect(row(page, "book_delivery.distance = book_delivery.distance_m")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("link", name="parcelhop → couriers/eu #2")).to_be_visible()


def test_what_stops_an_upload_is_said_and_can_be_mended(page, hub):
    page.goto("/")
    press(page, "Align")
    expect(failure(page)).to_contain_text("the sender needs a file")
    choose(page, "Sender", "api.ttl", SHOP)
    choose(page, "Receiver", "api.ttl", FLEET + b"\n:oops a")
    press(page, "Align")
    expect(failure(page)).to_contain_text("both sides are called “api”")
    page.get_by_role("group", name="Receiver").get_by_label("Store it as").fill("fleet")
    press(page, "Align")
    expect(failure(page)).to_contain_text(re.compile(r"api\.ttl\D+\d+"))
    choose(page, "Receiver", "fleet.ttl", FLEET)
    press(page, "Align")
    expect(page.get_by_role("heading", level=1)).to_have_text("api → fleet")


def test_a_stored_ontology_is_not_replaced_unasked(page, hub):
    set_up(hub)
    page.goto("/")
    choose(page, "Sender", "shop.ttl", FLEET)
    page.get_by_role("group", name="Receiver").get_by_label("Or a stored one").select_option("fleet")
    press(page, "Align")
    expect(page.get_by_role("dialog")).to_contain_text("Replace the stored “shop”?")
    press(page, "Cancel")
    expect(page.get_by_role("button", name="Align")).to_be_enabled()
    assert hub.ontologies.info("shop").revision == 1


def test_a_link_that_leads_nowhere_says_so(page):
    page.goto(PAIR)
    press(page, "Align them")
    expect(failure(page)).to_contain_text("there is no ontology 'shop'")
    page.goto("/#/aligning?job=gone")
    expect(page.get_by_role("main")).to_contain_text("there is no job 'gone'")


@pytest.mark.parametrize("token", ["open-sesame-0123456789-0123456789"])
def test_it_asks_for_the_admin_token_until_it_has_it(page, hub, token):
    set_up(hub)
    page.goto(PAIR)
    for wrong in ("güess", hub.tokens.create("a")[1]):
        page.get_by_label("Token", exact=True).fill(wrong)
        with page.expect_response(re.compile("/v1/")):
            page.keyboard.press("Enter")
        expect(page.get_by_role("dialog")).to_contain_text("That token is unknown, or may not do this")
    page.get_by_label("Token", exact=True).fill(token)
    page.keyboard.press("Enter")
    expect(row(page, "trip = journey")).to_be_visible()
    page.reload()
    expect(row(page, "trip = journey")).to_be_visible()
    assert token not in page.url
    press(page, "Forget token")
    press(page, "Cancel")
    expect(page.get_by_role("main")).to_contain_text("this service needs a token")


@pytest.mark.parametrize("token", ["open-sesame-0123456789-0123456789"])
def test_a_reviewers_token_gives_the_name_that_signs(page, hub, token):
    set_up(hub)
    page.goto(PAIR)
    page.get_by_label("Token", exact=True).fill(hub.tokens.create("ann", role="reviewer")[1])
    page.keyboard.press("Enter")
    expect(row(page, "trip = journey")).to_be_visible()
    expect(page.get_by_label("Deciding as")).to_have_value("ann")
    expect(page.get_by_label("Deciding as")).not_to_be_editable()
