from tests.service.markets import answer, open_market
from tests.serving import eventually, serving

TASK = {"manager": "manager", "content": {"type": "ocr", "size": 1}, "bid": "estimate", "by": "duration", "id": "t/1"}
PATH = "/v1/tasks/t%2F1"


def test_a_task_is_awarded_by_itself_at_its_deadline_after_a_restart(hub, store):
    open_market(hub)
    with serving(store) as http:
        http.post("/v1/tasks", json=TASK | {"seconds": 60, "id": "compiles the gates"})
        announced = http.post("/v1/tasks", json=TASK | {"seconds": 2})
        assert (announced.status_code, list(announced.json()["workers"])) == (201, ["ian", "max", "mia"])
        bid = "(propose :sender ian :receiver manager :conversation-id t/1 :content (OFFER :ETA 90000))"
        assert http.post("/v1/messages", content=bid).status_code == 202
        early = http.post(f"{PATH}/award")
        assert (early.status_code, early.json()["code"]) == (409, "bidding-open")
    with serving(store) as http:
        assert eventually(lambda: http.get(PATH).json()["winner"]) == "ian"
        inbox = http.get("/v1/agents/ian/inbox", params={"format": "fipa"}).json()["messages"]
    assert inbox[-1]["text"].startswith("(accept-proposal")
    assert "(scan :bytes 1000)" in inbox[-1]["text"]


def test_faulty_announcements(hub, http):
    open_market(hub)
    rejected = http.post("/v1/tasks", json=TASK | {"seconds": 9, "content": {"type": "ocr", "size": "1 kg"}})
    assert (rejected.status_code, rejected.json()["problems"][0]["code"]) == (422, "unit-mismatch")
    for fault in [{}, {"seconds": "9"}, {"seconds": 9, "by": "speed"}, {"seconds": 9, "lowest": True}]:
        assert http.post("/v1/tasks", json=TASK | fault).status_code == 400
    assert http.get(PATH).status_code == 404


def test_an_agents_token_acts_only_as_that_agent(hub, store):
    open_market(hub)
    manager, mia, una = (
        {"Authorization": f"Bearer {hub.tokens.create(name)[1]}"} for name in ("manager", "mia", "una")
    )
    task = TASK | {"seconds": 60, "workers": ["mia", "ian"]}
    with serving(store, token="admin") as http:
        assert http.post("/v1/tasks", json=task, headers=mia).status_code == 403
        assert http.post("/v1/tasks", json=task, headers=manager).status_code == 201
        http.post("/v1/messages", json=answer("ian", {"type": "offer", "eta": 1}, task="t/1"))
        http.post("/v1/messages", json=answer("mia", {"type": "quote", "turnaround": 1}, task="t/1"))
        assert [http.post(f"{PATH}/award", headers=who).status_code for who in (mia, una, manager)] == [403, 404, 200]
        for path in (PATH, "/v1/conversations/t%2F1", "/v1/costs/agents", "/v1/costs/conversations"):
            seen = http.get(path, headers=mia)
            assert (seen.status_code, "ian" in seen.text) == (200, False)
        assert seen.json()["conversations"][0]["messages"] == 3
        assert http.get("/v1/costs/agents", params={"agent": "ian"}, headers=mia).status_code == 403
        assert len(http.get("/v1/costs/agents").json()["agents"]) == 3
        mark = "/v1/boards/map/marks/k"
        for method, path in [("PUT", mark), ("PATCH", mark), ("DELETE", mark), ("GET", mark), ("GET", mark[:-2])]:
            assert http.request(method, path, params={"agent": "ian"}, json={}, headers=mia).status_code == 403


def test_find_names_the_agents_that_can_serve_a_request(hub, http):
    open_market(hub)
    found = http.post("/v1/find", json={"text": "text extraction", "limit": 9}).json()["found"]
    assert next(each["agents"] for each in found if each["name"] == "text-extraction") == ["max", "mia"]
    assert {each["name"] for each in found[:2]} == {"text-extraction", "ocr"}
