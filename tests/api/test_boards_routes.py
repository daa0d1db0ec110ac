from concurrent.futures import ThreadPoolExecutor

from tests.serving import Command

BOARD = "/v1/boards/road%2Fmap/marks"
MARK = f"{BOARD}/trip%201"
TRIP = {"type": "trip", "distance": 5}


def test_a_mark_is_written_changed_and_removed_by_its_version(http):
    first = http.put(f"{MARK}?agent=a", json=TRIP, headers={"If-None-Match": "*"})
    assert http.put(f"{MARK}?agent=a", json=TRIP, headers={"If-None-Match": "*"}).status_code == 412
    read = http.get(f"{MARK}?agent=b")
    assert (read.json()["content"], read.headers["etag"]) == (
        {"type": "journey", "length": 5000},
        first.headers["etag"],
    )
    unchanged = {"If-Match": read.headers["etag"]}
    assert http.patch(f"{MARK}?agent=b", json={"length": 250}, headers=unchanged).status_code == 200
    assert http.delete(f"{MARK}?agent=b", headers=unchanged).json()["code"] == "version-conflict"
    assert http.get(f"{MARK}?agent=a").json()["content"] == TRIP | {"distance": 0.25}
    assert http.get(f"{MARK}?agent=c").json()["status"] == "rejected"
    assert [http.delete(f"{MARK}?agent=a").status_code, http.get(f"{MARK}?agent=a").status_code] == [204, 404]


def test_faults(http):
    rejected = http.put(f"{MARK}?agent=a", json=TRIP | {"distance": "8 kg"})
    assert (rejected.status_code, rejected.json()["problems"][0]["path"]) == (422, "/distance")
    assert http.put(f"{MARK}?agent=a", content="{").status_code == 400
    assert http.put(f"{MARK}?agent=a&ttl=nan", json=TRIP).status_code == 400
    assert http.put(f"{MARK}?agent=z", json=TRIP).status_code == 404
    assert http.get(f"{BOARD}?agent=a&after=x").status_code == 400
    assert http.get(f"{BOARD}?agent=a&after=999").status_code == 410


def test_a_long_poll_hears_another_replicas_write_and_its_expiry(hub, http):
    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(http.get, f"{BOARD}?agent=b&wait=30")
        hub.boards.write("road/map", "k", TRIP, agent="a")
        assert watching.result().json()["marks"][0]["status"] == "translated"
    version = hub.boards.write("road/map", "k", TRIP, agent="a", ttl=0.3)["version"]
    assert http.get(f"{BOARD}?agent=b&wait=30&after={version}").json()["marks"][0]["status"] == "removed"


def test_a_written_mark_survives_a_kill(hub, store, tmp_path):
    with Command(store, tmp_path / "log") as service:
        version = service.client.put(f"{MARK}?agent=a", json=TRIP).json()["version"]
    assert hub.boards.read("road/map", "trip 1", agent="a")["version"] == version
