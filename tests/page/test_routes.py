"""What the service does for the page alone. These need no browser."""

import re

import pytest

from tests.serving import populate


@pytest.mark.parametrize("token", ["open-sesame-0123456789-0123456789"])
def test_the_page_and_all_that_it_names_come_without_a_token_under_a_strict_policy(http, token):
    del http.headers["Authorization"]
    index = http.get("/")
    assert "default-src 'none'" in index.headers["content-security-policy"]
    assert "unsafe" not in index.headers["content-security-policy"]
    types = {http.get(f"/{path}").headers["content-type"] for path in re.findall('"(review/.+?)"', index.text)}
    assert {each.partition(";")[0] for each in types} == {"text/css", "text/javascript", "image/svg+xml"}
    assert {http.get(f"/review/{name}").status_code for name in ("none.js", "..%2Fpage.py")} == {404}


def test_a_decision_is_undone_exactly(http, hub):
    path = f"/v1/alignments/{populate(hub)}"
    before = http.get(path).json()["mappings"]
    mapping = f"{path}/mappings/{before[0]['id']}?by=setup"
    earlier = {name: before[0][name] for name in ("status", "method", "decided_by", "decided_at")}
    http.patch(mapping, json={"status": "rejected"}).raise_for_status()
    assert http.put(mapping, json={**earlier, "suggested": False}).json() == before[0]
    assert http.get(path).json()["mappings"] == before

    http.put(mapping, json={**earlier, "suggested": True})
    assert http.get(path).json()["suggestions"] == before[:1]
    assert [http.delete(mapping).status_code for _ in range(2)] == [204, 404]
    assert http.get(path).json()["suggestions"] == []


def test_a_conversion_is_given_or_refused(http):
    def between(source, target):
        return http.get("/v1/units/conversion", params={"source": source, "target": target}).json()

    assert between("°C", "°F") == {"scale": 1.8, "offset": 32}
    assert between("kg", "m")["code"] == "unit-mismatch"
    assert between("cats", "m")["code"] == "unknown-unit"


def test_an_unknown_operation_or_field_is_refused_by_name(http, hub):
    path = f"/v1/alignments/{populate(hub)}"
    assert "no operation called 'trap'" in http.get(f"{path}/needed?operation=trap").json()["detail"]
    fields = dict.fromkeys(("source_concept", "source_field", "target_concept", "target_field"), "x")
    refusal = http.get(f"{path}/units", params=fields)
    assert refusal.status_code == 400
    assert "acme has no field 'x'" in refusal.json()["detail"]
