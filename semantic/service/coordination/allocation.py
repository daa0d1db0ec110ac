"""The steps of one task: calling for bids, awarding it, and moving it on from a winner that failed."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from semantic import limits
from semantic._util.work_budget import one_request
from semantic.acl import Conversation
from semantic.acl.envelope import receivers_of
from semantic.errors import Code, SemanticError
from semantic.model import Json, Ontology
from semantic.model.content import identity_of
from semantic.responses import Receipt
from semantic.store import Transaction

from ..constants import without_quotation
from ..meanings import Edition, Meanings
from ..messaging.checker import CheckedMessage, MessageChecker, check_time
from ..messaging.conversations import last_message_of, read_states, replace_state
from ..messaging.delivery_rows import prepare_rows
from ..messaging.dispatch import Dispatcher, Submission, as_receipts
from ..registry.gate_cache import AgentSettings, GateCache, Snapshot
from ..stored_values import read_stored, time_after, timestamp
from .bids import BidTerms, RankedBid, delivered_in, ranked_bids
from .follow_up import FollowUp, ending_of
from .task_rows import change_in_task, outcome_of

_PROTOCOL = "fipa-contract-net"


class _Call(NamedTuple):
    checked: CheckedMessage
    eligible: list[str]
    passed_over: dict[str, str]


class Allocation:
    """Each step gives the task's new columns. One object serves one task, since it remembers that task's checks."""

    def __init__(self, gates: GateCache, checker: MessageChecker, dispatcher: Dispatcher, meanings: Meanings) -> None:
        self._gates = gates
        self._checker = checker.remembering()
        self._dispatcher = dispatcher
        self._meanings = meanings

    def check_ahead(self, task: Row[Any], conversation: Conversation) -> None:
        """Checks what the next step may send before its transaction, so that no other writer waits for that."""
        content, snapshot = read_stored(task.content), self._gates.snapshot()
        bidders = [part.participant for part in conversation.parts if part.state == "proposed"]
        with suppress(SemanticError):
            award = _message("accept-proposal", task.id, task.manager, receiver=bidders, content=content)
            self._checker.check(award, snapshot)
            if task.award and task.follow_up["on_failure"] == "announce-again":
                self._call_again(task, conversation, snapshot)

    def prepare_call(
        self, id: str, manager: str, content: Json, seconds: float, workers: Sequence[str] | None, snapshot: Snapshot
    ) -> _Call:
        call = _message("cfp", id, manager, content=content, reply_by=time_after(seconds, "seconds"))
        with one_request() as budget:
            eligible, passed_over = self._eligible(call, workers, snapshot)
            receiver = eligible[0] if len(eligible) == 1 else eligible
            checked = self._checker.check(call | {"receiver": receiver}, snapshot)
            check_time(budget)
        prepare_rows(checked)
        return _Call(checked, eligible, passed_over)

    def open_bidding(self, transaction: Transaction, call: _Call) -> dict[str, Json]:
        """Sends the call, and returns the task's columns."""
        checked, eligible, passed_over = call
        unreached = self._send(transaction, [checked])[0] if eligible else {}
        outcome = outcome_of(None, [], "no agent could be called") if len(unreached) == len(eligible) else None
        for name, why in unreached.items():
            _add_reason(passed_over, checked.snapshot.agents[name].ontology, why)
        return {"reply_by": checked.message["reply_by"], "passed_over": passed_over, "outcome": outcome}

    def _eligible(
        self, call: dict[str, Json], workers: Sequence[str] | None, snapshot: Snapshot
    ) -> tuple[list[str], dict[str, str]]:
        """The agents that can serve the call, and for each other ontology why its agents can't."""
        names = sorted(set(snapshot.agents if workers is None else workers) - {call["sender"]})
        alike: dict[AgentSettings, list[str]] = {}
        for name in names:
            snapshot.ontology_of(name)
            alike.setdefault(snapshot.agents[name], []).append(name)
        eligible: list[str] = []
        passed_over: dict[str, str] = {}
        for settings, group in alike.items():
            verdict = self._checker.check(call | {"receiver": group[0]}, snapshot).verdicts[group[0]]
            if verdict.status != "rejected":
                eligible += group
            else:
                _add_reason(passed_over, settings.ontology, without_quotation(verdict.problems[0].detail))
        if len(eligible) > limits.RECEIVERS:
            raise SemanticError(
                Code.TOO_LARGE, f"{len(eligible)} agents can serve this; name up to {limits.RECEIVERS} workers"
            )
        return sorted(eligible), passed_over

    def close(self, transaction: Transaction, task: Row[Any]) -> dict[str, Json]:
        conversation = read_states(transaction.connection, [task.id])[task.id]
        check_closed(task, conversation)
        return self._award(transaction, task, conversation, task.failures or [])

    def _award(
        self, transaction: Transaction, task: Row[Any], conversation: Conversation, failures: list[Json]
    ) -> dict[str, Json]:
        """Gives the task to the best bid that stands, and returns its columns."""
        snapshot, now = self._gates.snapshot_at(transaction.generation), datetime.now(UTC)
        own, terms = self._ontology_of_terms(task, snapshot), BidTerms(**task.terms)
        misreading = partial(self._meanings.change_in, now=Edition.spoken_by(snapshot, task.manager))
        bids = ranked_bids(transaction.connection, task.id, conversation, terms, own, misreading, now, task.round_after)
        if not conversation.winners and (change := change_in_task(self._meanings, task, snapshot)):
            bids = [
                replace(bid, excluded=bid.excluded or f"the task has another meaning now: {change}") for bid in bids
            ]
        # Otherwise the cheapest worker could win, and fail, in every round.
        failed = Counter(each["worker"] for each in failures)
        bids.sort(key=lambda bid: (bid.excluded is not None, failed[bid.worker]))
        plan = FollowUp(**task.follow_up) if task.follow_up else None
        finish_by = time_after(plan.finish_within, "finish_within") if plan and plan.finish_within else None
        # The manager may have accepted a bid by a message of its own.
        winner = next(iter(conversation.winners), None) or self._accept_best(transaction, task, bids, finish_by)
        columns: dict[str, Json] = {
            "outcome": outcome_of(winner, bids, None if winner else _why_unallocated(conversation, bids))
        }
        if winner and plan:
            award = last_message_of(transaction.connection, task.id)
            # A winner that the manager chose itself may have answered already, so its part is looked at once.
            columns |= {"award": award, "finish_by": finish_by, "last_seen": 0 if conversation.winners else award}
        if not (winner and plan and plan.on_failure == "next-bid"):
            self._reject_standing(transaction, task)
        return columns

    def follow_up(self, transaction: Transaction, task: Row[Any]) -> dict[str, Json]:
        """The columns of a task whose winner may have finished or failed."""
        connection, plan, winner = transaction.connection, FollowUp(**task.follow_up), task.outcome["winner"]
        if (ending := ending_of(connection, task, read_states(connection, [task.id])[task.id])) is None:
            return {"last_seen": last_message_of(connection, task.id)}
        columns: dict[str, Json] = {"award": None, "finish_by": None, "last_seen": None}
        if ending.failure is None:
            self._reject_standing(transaction, task)
            return columns | {"outcome": task.outcome | {"status": "done"}}
        columns["failures"] = failures = [*(task.failures or ()), {"worker": winner, "cause": ending.failure}]
        conversation = self._take_back(transaction, task)
        if ending.is_final or plan.on_failure == "give-up" or len(failures) >= plan.attempts:
            self._reject_standing(transaction, task)
            reason = f"it went to {winner}, but {ending.failure}"
            return columns | {"outcome": task.outcome | {"status": "unallocated", "winner": None, "reason": reason}}
        if plan.on_failure == "next-bid":
            return columns | self._award(transaction, task, conversation, failures)
        return columns | self._announce_again(transaction, task, conversation)

    def _take_back(self, transaction: Transaction, task: Row[Any]) -> Conversation:
        """Leaves the task without a winner. Its part has then ended, so no late result gets through."""
        conversation, winner = read_states(transaction.connection, [task.id])[task.id], task.outcome["winner"]
        if (part := conversation.part_of(winner)) and part.state == "awarded":
            if {winner, task.manager}.isdisjoint(conversation.departed):
                self._post(transaction, [_message("cancel", task.id, task.manager, receiver=winner)])
            # Also where the `cancel` did not reach it, as when its inbox is full.
            parts = (replace(each, state="cancelled") if each is part else each for each in conversation.parts)
            conversation = replace(conversation, parts=tuple(parts))
        conversation = replace(conversation, winners=())
        replace_state(transaction, task.id, conversation)
        return conversation

    def _announce_again(self, transaction: Transaction, task: Row[Any], conversation: Conversation) -> dict[str, Json]:
        """A new round in the same conversation, in which each worker that is called starts afresh."""
        snapshot = self._gates.snapshot_at(transaction.generation)
        if change := change_in_task(self._meanings, task, snapshot):
            return {"outcome": outcome_of(None, [], f"the task has another meaning now: {change}")}
        try:
            call = self._call_again(task, conversation, snapshot)
        except SemanticError as error:
            if error.code != Code.TOO_LARGE:
                raise
            return {"outcome": outcome_of(None, [], error.detail)}
        parts = tuple(part for part in conversation.parts if part.participant not in call.eligible)
        replace_state(transaction, task.id, replace(conversation, parts=parts))
        return {"round_after": transaction.next_serial()} | self.open_bidding(transaction, call)

    def _call_again(self, task: Row[Any], conversation: Conversation, snapshot: Snapshot) -> _Call:
        plan = FollowUp(**task.follow_up)
        known = [name for name in snapshot.agents if name not in conversation.departed]
        workers = known if plan.workers is None else [name for name in known if name in plan.workers]
        return self.prepare_call(task.id, task.manager, read_stored(task.content), plan.seconds, workers, snapshot)

    def _reject_standing(self, transaction: Transaction, task: Row[Any]) -> None:
        conversation = read_states(transaction.connection, [task.id])[task.id]
        waiting = {part.participant for part in conversation.parts if part.state == "proposed"}
        bids = delivered_in(transaction.connection, task.id, task.manager, "propose", task.round_after)
        labels = {bid["sender"]: bid.get("reply_with") for bid, _edition in bids if bid["sender"] in waiting}
        self._post(transaction, [_answer("reject-proposal", task, *each) for each in labels.items()])

    def _ontology_of_terms(self, task: Row[Any], snapshot: Snapshot) -> Ontology | None:
        """The manager's, if it still fits: bids from before and after a change of unit can't be compared."""
        terms = BidTerms(**task.terms)
        try:
            name = snapshot.ontology_of(task.manager)
            own = self._gates.get(snapshot, name, name, free_text=True).source
            return own if terms.under(own) == terms else None
        except SemanticError:
            return None

    def _accept_best(
        self, transaction: Transaction, task: Row[Any], bids: list[RankedBid], finish_by: str | None
    ) -> str | None:
        """Returns the winner. A bid whose award can't be delivered is marked as excluded, and the next is tried."""
        content = read_stored(task.content)
        for place, bid in enumerate(bids):
            if bid.excluded is None:
                award = _answer("accept-proposal", task, bid.worker, bid.reply_with) | {"content": content}
                award |= {"reply_by": finish_by} if finish_by else {}
                checked = self._checker.check(award, self._gates.snapshot_at(transaction.generation))
                if _differs_from_call(transaction.connection, task, checked):
                    bids[place] = replace(bid, excluded="the task now translates otherwise than in its call")
                    continue
                [unreached] = self._send(transaction, [checked])
                if not unreached:
                    return bid.worker
                bids[place] = replace(bid, excluded=unreached[bid.worker])
        return None

    def _post(self, transaction: Transaction, messages: Sequence[dict[str, Json]]) -> None:
        snapshot = self._gates.snapshot_at(transaction.generation)
        self._send(transaction, [self._checker.check(message, snapshot) for message in messages])

    def _send(self, transaction: Transaction, batch: Sequence[CheckedMessage]) -> list[dict[str, str]]:
        """For each message, the receivers that it did not reach, and why."""
        receipts = as_receipts(self._dispatcher.write(transaction, [Submission(each, partial=True) for each in batch]))
        return [_unreached(each.message, receipt) for each, receipt in zip(batch, receipts, strict=True)]


def check_closed(task: Row[Any], conversation: Conversation) -> None:
    silent = [part.participant for part in conversation.parts if part.state == "called"]
    if silent and not conversation.winners and timestamp() <= task.reply_by:
        detail = f"{len(silent)} of the workers have not answered, and may until {task.reply_by}"
        raise SemanticError(Code.BIDDING_OPEN, detail)


def _message(performative: str, id: str, manager: str, **rest: Json) -> dict[str, Json]:
    return {"performative": performative, "sender": manager, "protocol": _PROTOCOL, "conversation_id": id, **rest}


def _answer(performative: str, task: Row[Any], worker: str, reply_with: str | None) -> dict[str, Json]:
    link = {"in_reply_to": reply_with} if reply_with else {}
    return _message(performative, task.id, task.manager, receiver=worker, **link)


def _differs_from_call(connection: Connection, task: Row[Any], award: CheckedMessage) -> bool:
    """An ontology or a rule may have changed during the bidding, and the worker bid for what it heard then."""
    [(worker, verdict)] = award.verdicts.items()
    calls = delivered_in(connection, task.id, worker, "cfp", task.round_after)
    heard = [identity_of(call.get("content")) for call, _edition in calls]
    return not (verdict.problems or isinstance(award.message["content"], str) or identity_of(verdict.content) in heard)


def _unreached(message: dict[str, Json], receipt: Receipt) -> dict[str, str]:
    receipts = receipt.receivers or dict.fromkeys(receivers_of(message), receipt)
    return {name: without_quotation(own.problems[0].detail) for name, own in receipts.items() if own.problems}


def _add_reason(reasons: dict[str, str], ontology: str, why: str) -> None:
    """Agents of one ontology may each have a reason of their own."""
    known = reasons.get(ontology, "")
    reasons[ontology] = known if why in known else f"{known}; {why}".removeprefix("; ")


def _why_unallocated(conversation: Conversation, bids: list[RankedBid]) -> str:
    if bids:
        return "no bid could be accepted"
    return "all refused" if all(part.state == "refused" for part in conversation.parts) else "no worker made a bid"
