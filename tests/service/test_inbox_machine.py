"""Whatever befalls an inbox, each order is read in the receiver's unit and in time, or is kept with a cause."""

import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import semantic
from tests.serving import populate, proposed, trip, vendor
from tests.support import shift_clock

PER_KILOMETRE = {"m": 1000, "cm": 100_000, "mm": 1_000_000}


class Inbox(RuleBasedStateMachine):
    """An order's distance is its number, so that it is known under any id."""

    def __init__(self):
        super().__init__()
        self.folder, self.patch = tempfile.mkdtemp(), pytest.MonkeyPatch()
        self.hub = semantic.Hub(Path(self.folder, "store.db"))
        populate(self.hub)
        self.unit, self.hours, self.deadlines, self.done = "m", 0, [], set()

    def teardown(self):
        self.patch.undo()
        self.hub.close()
        shutil.rmtree(self.folder)

    @rule(hours=st.sampled_from([None, 0.5, 1.5]))
    def send(self, hours):
        deadline = hours and self.hours + hours
        parameters = {"reply_by": (datetime.now(UTC) + timedelta(hours=deadline)).isoformat()} if hours else {}
        self.hub.messages.dispatch(trip(len(self.deadlines), **parameters))
        self.deadlines.append(deadline)

    @rule(unit=st.sampled_from(sorted(PER_KILOMETRE)))
    def change_unit(self, unit):
        self.hub.ontologies.put(vendor("globex", "journey", "length", unit), name="globex", replace=True)
        self.unit = unit

    @rule()
    def confirm(self):
        self.hub.alignments.put("acme", "globex", proposed("acme", "globex"), by="setup", overwrite=True)

    @rule()
    def wait_an_hour(self):
        self.hours += 1
        shift_clock(self.patch, timedelta(hours=self.hours))

    @rule()
    def empty(self):
        self.hub.inboxes.empty("b")

    @rule(kind=st.sampled_from([{}, {"code": "inbox-emptied"}]))
    def replay(self, kind):
        self.hub.rejections.replay_all(**kind)

    @rule(count=st.integers(0, 2))
    def work(self, count):
        waiting = self.hub.inboxes.read("b")
        assert self.hub.agents.get("b").waiting == len(waiting)
        for place, envelope in enumerate(waiting):
            [delivery] = self.hub.traces.get(envelope["id"])["deliveries"]
            order = self.hub.traces.get(envelope["id"])["sent"]["content"]["distance"]
            assert envelope["content"] == delivery["arrived"]["content"]
            assert envelope["content"]["length"] == order * PER_KILOMETRE[self.unit]
            assert order not in self.done and (self.deadlines[order] or float("inf")) > self.hours
            if place < count:
                self.hub.inboxes.acknowledge("b", envelope["id"])
                self.done.add(order)

    @invariant()
    def each_order_is_in_one_place(self):
        waiting = self.hub.traces.deliveries(receiver="b", state="waiting")["deliveries"]
        kept = [each["message"] for each in self.hub.rejections.recent() if not each["replayed_as"]]
        orders = [
            each["content"]["distance"]
            for each in (*kept, *(self.hub.traces.get(one["id"])["sent"] for one in waiting))
        ]
        assert sorted([*orders, *self.done]) == list(range(len(self.deadlines)))


TestInbox = Inbox.TestCase
TestInbox.settings = settings(max_examples=min(settings().max_examples, 20), stateful_step_count=30)
