"""The matrix of who can ask whom."""

from semantic.client import Client
from tests.fleet import Fleet


def test_the_matrix_leads_to_a_pairs_concepts_and_to_the_best_decision(page, hub):
    from playwright.sync_api import expect

    Fleet(hub).with_newcomer()
    page.goto("/")
    page.get_by_role("link", name="Fleet").click()
    expect(page.get_by_role("button", name="alpha to gamma: 0 of 1")).to_be_visible()
    page.get_by_role("button", name="alpha to beta: 1 of 1").click()
    expect(page.get_by_role("row", name="Haul")).to_contain_text("alpha → domain, then domain → beta")
    expect(page.locator(".card")).to_contain_text("Accepting it would open 4 requests")
    page.get_by_role("link", name="Review this mapping").click()
    expect(page.get_by_role("searchbox").first).to_have_value("Trip")


def test_the_client_reads_the_matrix_and_a_composed_pairs_report(http, hub):
    Fleet(hub).with_newcomer()
    with Client(str(http.base_url)) as client:
        assert [each.via for each in client.alignments.compat("alpha", "beta")] == [["domain"]]
        assert len(client.alignments.matrix(["alpha", "gamma"]).decision.opens) == 2
