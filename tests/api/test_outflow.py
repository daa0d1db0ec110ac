"""Readers that stall."""

import asyncio

import pytest
from semantic.api import outflow
from semantic.api.access import ADMIN
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from semantic import limits
from semantic.responses import Caller

BODY = bytes(range(256)) * 4096


async def read(app, caller=ADMIN, stalls=None):
    """The status and body. With `stalls`, it sets that event at the first slice and reads no further."""
    got = []

    async def send(message):
        got.append(message)
        if stalls and len(got) > 1:
            stalls.set()
            await asyncio.Future()

    await app({"type": "http", "method": "GET", "caller": caller}, None, send)
    return got[0]["status"], b"".join(each["body"] for each in got[1:])


async def stalled_reader(app):
    task = asyncio.create_task(read(app, stalls=(stalls := asyncio.Event())))
    await stalls.wait()
    return task


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setattr(limits, "UNSENT_BYTES", len(BODY))
    return outflow.Outflow(Response(BODY))


def test_a_large_answer_arrives_whole_and_frees_its_room(app):
    assert [asyncio.run(read(app)) for _ in range(2)] == [(200, BODY)] * 2


def test_a_reader_that_takes_nothing_is_cut_off(app, monkeypatch):
    monkeypatch.setattr(limits, "READER_SECONDS", 0.01)
    with pytest.raises(ClientDisconnect):
        asyncio.run(read(app, stalls=asyncio.Event()))


def test_a_caller_past_its_share_is_refused_and_no_other(app, monkeypatch):
    monkeypatch.setattr(outflow, "_STALLED_AFTER_SECONDS", 60)

    async def others():
        first, statuses = await stalled_reader(app), []

        async def send(message):
            statuses.append(message.get("status"))

        with pytest.raises(ClientDisconnect):
            await app({"type": "http", "method": "GET", "caller": ADMIN}, None, send)
        return statuses[0], await read(app, Caller("agent", "b")), first.done()

    assert asyncio.run(others()) == (429, (200, BODY), False)


def test_a_stalled_reader_makes_room_for_one_that_reads(app, monkeypatch):
    monkeypatch.setattr(outflow, "_STALLED_AFTER_SECONDS", 0)

    async def second():
        first = await stalled_reader(app)
        assert await read(app) == (200, BODY)
        await first

    with pytest.raises(ClientDisconnect):
        asyncio.run(second())
