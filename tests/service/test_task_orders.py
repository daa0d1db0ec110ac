"""No order of messages awards a task twice or delivers an illegal move.

The model below is written from FIPA's description of the contract net, and does not read our tables.
"""

from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from semantic import SemanticError

WORKERS = ["mia", "max", "ian"]
TO_WORKER = ["cfp", "accept-proposal", "reject-proposal", "cancel", "not-understood", "inform"]
TO_MANAGER = ["propose", "refuse", "inform", "failure", "not-understood", "agree"]


def next_moves(said):
    """What may follow between the manager (>) and one worker (<), given all that they have said."""
    following = {
        ">cfp": {"<propose", "<refuse", "<failure", ">cancel"},
        "<propose": {">accept-proposal", ">reject-proposal", ">cancel"},
        ">accept-proposal": {"<inform", "<failure", ">cancel"},
        ">cancel": {"<inform", "<failure"},
    }
    return following[said[-1]] | {"<not-understood", ">not-understood"} if said[-1] in following else set()


class ContractNet(RuleBasedStateMachine):
    def __init__(self, hub, id):
        super().__init__()
        self.hub, self.id = hub, id
        self.hub.tasks.announce("manager", {"type": "ocr"}, bid="estimate", by="duration", seconds=600, id=self.id)
        self.said = {worker: [">cfp"] for worker in WORKERS}

    def winners(self):
        return [worker for worker in WORKERS if ">accept-proposal" in self.said[worker]]

    def send(self, sender, receiver, performative, legal, content=None):
        message = {"performative": performative, "sender": sender, "receiver": receiver, "content": content}
        verdict = self.hub.messages.dispatch(message | {"conversation_id": self.id})
        assert {problem["code"] for problem in verdict["problems"]} == (set() if legal else {"protocol-violation"})

    @initialize(silent=st.sampled_from([None, *WORKERS]))
    def start_with_rival_bids(self, silent):
        """Random messages alone seldom come near a second award."""
        for worker in WORKERS:
            if worker != silent:
                self.bid(worker, 2)

    @rule(worker=st.sampled_from(WORKERS))
    def accept(self, worker):
        self.manage([worker], "accept-proposal")

    @rule(worker=st.sampled_from(WORKERS), seconds=st.integers(1, 3))
    def bid(self, worker, seconds):
        content = (
            {"type": "offer", "eta": f"{seconds} s"}
            if worker == "ian"
            else {"type": "quote", "turnaround": f"{seconds} s"}
        )
        self.send(worker, "manager", "propose", "<propose" in next_moves(self.said[worker]), content)

    @rule(worker=st.sampled_from(WORKERS), performative=st.sampled_from(TO_MANAGER))
    def answer(self, worker, performative):
        self.send(worker, "manager", performative, f"<{performative}" in next_moves(self.said[worker]))

    @rule(
        workers=st.lists(st.sampled_from(WORKERS), min_size=1, max_size=2, unique=True),
        performative=st.sampled_from(TO_WORKER),
    )
    def manage(self, workers, performative):
        in_turn = all(f">{performative}" in next_moves(self.said[worker]) for worker in workers)
        too_many = performative == "accept-proposal" and len(self.winners() + workers) > 1
        self.send("manager", workers, performative, in_turn and not too_many)

    @rule(
        pair=st.sampled_from([("una", "manager"), ("mia", "max"), ("una", "ian")]),
        performative=st.sampled_from(TO_WORKER + TO_MANAGER),
    )
    def meddle(self, pair, performative):
        self.send(*pair, performative, legal=False)

    @rule()
    def award(self):
        try:
            task = self.hub.tasks.award(self.id)
        except SemanticError as error:
            assert error.code == "bidding-open"
            assert [">cfp"] in self.said.values()
        else:
            assert task == self.hub.tasks.award(self.id)

    @invariant()
    def all_that_was_delivered_was_legal(self):
        self.said = {worker: [] for worker in WORKERS}
        for message in self.hub.conversations.get(self.id)["messages"]:
            for receiver in message["delivered"]:
                worker, way = (message["sender"], "<") if receiver == "manager" else (receiver, ">")
                said, move = self.said[worker], way + message["performative"]
                assert move in (next_moves(said) if said else {">cfp"})
                said.append(move)
        assert len(self.winners()) <= 1
        assert self.hub.tasks.get(self.id)["winner"] in (None, *self.winners())


def test_no_order_of_messages_awards_twice_or_delivers_an_illegal_move(market):
    ids = map(str, count())

    run_state_machine_as_test(
        lambda: ContractNet(market, next(ids)), settings=settings(max_examples=25, stateful_step_count=12)
    )
