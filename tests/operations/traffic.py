"""Concurrent senders and a reader that keep going through failures, and a record of all that they were promised."""

import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

import httpx

import semantic
from tests.serving import client_of, eventually, populate, trip

PATIENCE_SECONDS = 120
# By name, how many messages each sends at once.
SENDERS = {"s1": 1, "s2": 1, "s3": 1, "s4": 1, "s5": 1, "batcher": 5}
# Both get every message. One acknowledges as it goes, and the other never does.
READER, HOARDER = "reader", "hoarder"


def prepare(store):
    with semantic.Hub(store) as hub:
        populate(hub)
        for name in SENDERS:
            hub.agents.put(name, "acme")
        for name in (READER, HOARDER):
            hub.agents.put(name, "globex")


def is_faulty(number):
    return number % 7 == 3


def numbered(sender, number):
    return trip(f"{number} kg" if is_faulty(number) else number, [READER, HOARDER], sender=sender)


class Traffic:
    """Requests go to each of `urls` in turn, as through a load balancer. A test may change that list at any time."""

    def __init__(self, urls):
        self.urls = urls
        self.outcomes = Counter()
        self._ids = {name: [] for name in SENDERS}
        """For each sender's messages in order, the id that it was given, or None for a rejection."""
        self._acknowledged = []
        self._turns = count()
        self._stopping, self._abandoned = Event(), Event()

    def __enter__(self):
        self._http = client_of("")
        self._pool = ThreadPoolExecutor(len(SENDERS) + 1)
        self._running = [self._pool.submit(self._keep_sending, name) for name in SENDERS]
        self._running.append(self._pool.submit(self._keep_reading))
        return self

    def __exit__(self, *error):
        self._stopping.set()
        self._abandoned.set()
        self._pool.shutdown()
        self._http.close()

    def flow(self, messages=15):
        """Waits until every sender has had so many more answers, and the reader has acknowledged more."""
        records = [*self._ids.values(), self._acknowledged]
        goals = [len(each) + messages for each in records]
        self.wait_until(lambda: all(len(each) >= goal for each, goal in zip(records, goals, strict=True)))

    def wait_until(self, check):
        def checked():
            for thread in self._running:
                if thread.done():
                    thread.result()
            return check()

        eventually(checked, PATIENCE_SECONDS)

    def check_every_promise(self):
        self._stopping.set()
        for thread in self._running:
            thread.result(PATIENCE_SECONDS)
        while self._read_a_page():
            pass
        self._check_repeats()
        promised = {
            name: [(id, 1000 * number) for number, id in enumerate(ids) if id] for name, ids in self._ids.items()
        }
        hoard = self._hoard()
        assert by_sender(hoard) == promised
        assert by_sender(self._acknowledged) == promised
        waiting = {each["name"]: each["waiting"] for each in self._ask("GET", "/v1/agents").json()["agents"]}
        assert (waiting[HOARDER], waiting[READER]) == (len(hoard), 0)

    def _check_repeats(self):
        """A key outlives the process that answered it."""
        for name, size in SENDERS.items():
            for first in range(0, len(self._ids[name]), 10 * size):
                assert self._send(name, first) == self._ids[name][first : first + size]

    def _hoard(self):
        messages, after = [], "0"
        while after:
            page = self._ask("GET", f"/v1/agents/{HOARDER}/inbox", params={"after": after}).json()
            messages, after = messages + page["messages"], page["next"]
        return messages

    def _keep_sending(self, name):
        while not self._stopping.is_set():
            self._ids[name] += self._send(name, len(self._ids[name]))

    def _send(self, name, first):
        numbers = range(first, first + SENDERS[name])
        messages, key = [numbered(name, number) for number in numbers], {"Idempotency-Key": str(first)}
        if len(messages) > 1:
            verdicts = self._ask("POST", "/v1/messages/batch", json={"messages": messages}, headers=key).json()
            ids = [verdict.get("id") for verdict in verdicts["verdicts"]]
        else:
            answer = self._ask("POST", "/v1/messages", json=messages[0], headers=key)
            assert answer.status_code == (422 if is_faulty(first) else 202), answer.text
            ids = [answer.json().get("id")]
        assert [id is None for id in ids] == [is_faulty(number) for number in numbers]
        return ids

    def _keep_reading(self):
        while not self._stopping.is_set():
            self._read_a_page(wait=0.2)

    def _read_a_page(self, wait=0):
        inbox = f"/v1/agents/{READER}/inbox"
        messages = self._ask("GET", inbox, params={"wait": wait}).json()["messages"]
        answer = self._ask("POST", f"{inbox}/acknowledge", json={"ids": [each["id"] for each in messages]})
        assert answer.status_code == 204, answer.text
        self._acknowledged += messages
        return messages

    def _ask(self, method, path, **options):
        """Tries until there is an answer other than 503."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if urls := list(self.urls):
                try:
                    answer = self._http.request(method, urls[next(self._turns) % len(urls)] + path, **options)
                except httpx.TransportError:
                    self.outcomes["cut off"] += 1
                else:
                    self.outcomes[answer.status_code] += 1
                    if answer.status_code != 503:
                        assert answer.status_code < 500, answer.text
                        return answer
            assert not self._abandoned.wait(0.02), "the test is over"
        raise AssertionError(f"{method} {path} was never answered")


def by_sender(envelopes):
    grouped = defaultdict(list)
    for each in envelopes:
        grouped[each["sender"]].append((each["id"], each["content"]["length"]))
    return grouped
