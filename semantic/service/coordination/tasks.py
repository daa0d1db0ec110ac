"""Contract nets across vendors: call every agent that can serve a task, and award it to the best bid, once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, Row, insert, select, update

from semantic import limits
from semantic._util.json_codec import write_json
from semantic._util.work_budget import one_request
from semantic.acl import Conversation
from semantic.acl.envelope import receivers_of
from semantic.errors import Code, SemanticError
from semantic.model import Json, Ontology, Problem
from semantic.model.content import identity_of
from semantic.responses import Bid, FailedAttempt, OnFailure, Receipt, Task, TaskState, as_dict
from semantic.store import Store, Transaction, tables

from ..constants import without_quotation
from ..meanings import Edition, Meanings
from ..messaging.checker import CheckedMessage, MessageChecker, check_time
from ..messaging.conversations import last_message_of, read_states, replace_state
from ..messaging.delivery_rows import prepare_rows
from ..messaging.dispatch import Dispatcher, Submission, as_receipts
from ..registry.gate_cache import AgentSettings, GateCache, Snapshot
from ..stored_values import check_name, checked_content, not_found, read_stored, require_row, time_after, timestamp
from ..visibility import removed_after, viewer_named
from .bids import BidTerms, Preference, RankedBid, delivered_in, ranked_bids
from .follow_up import FollowUp, ending_of, may_have_ended

_COLUMNS = tables.tasks.c
_PROTOCOL = "fipa-contract-net"


class _Call(NamedTuple):
    checked: CheckedMessage
    eligible: list[str]
    passed_over: dict[str, str]


class Tasks:
    """A task is a dict, just as HTTP gives it. Its `status` is `bidding`, `awarded`, `unallocated` or `done`."""

    def __init__(
        self, store: Store, gates: GateCache, checker: MessageChecker, dispatcher: Dispatcher, meanings: Meanings
    ) -> None:
        self._store = store
        self._gates = gates
        self._checker = checker
        self._dispatcher = dispatcher
        self._meanings = meanings

    def announce(
        self,
        manager: str,
        content: Json,
        *,
        bid: str,
        by: str,
        seconds: float,
        prefer: Preference = "lowest",
        require: Mapping[str, Json] | None = None,
        workers: Sequence[str] | None = None,
        id: str | None = None,
        on_failure: OnFailure | None = None,
        finish_within: float | None = None,
        attempts: int = limits.TASK_ATTEMPTS,
    ) -> dict[str, Json]:
        """Sends a translated `cfp` to each agent (of `workers`, if given) whose gate the content passes.

        Bids come within `seconds` as `propose` messages in the conversation `id`. They must translate to the manager's
        concept `bid`, have the values in `require`, and are compared by its field `by`. A repeat with the same `id`
        calls nobody again.

        With `on_failure` or `finish_within`, the task is followed until it is `done`. If its winner fails, or takes
        more seconds than that, it goes to the next bid or is announced again, for up to `attempts` winners in all.
        """
        id, content = uuid4().hex if id is None else id, checked_content(content)
        check_name(id, "a task")
        snapshot = self._gates.snapshot()
        own = snapshot.ontology_of(manager)
        gate = self._gates.get(snapshot, own, own, free_text=True)
        gate.translate(content, "cfp")
        written_in = Edition(own, gate.revisions["source"])
        terms = BidTerms(bid, by, prefer, dict(require or {})).under(gate.source)
        row: dict[str, Json] = {"id": id, "manager": manager, "content": write_json(content), "terms": asdict(terms)}
        row["follow_up"] = None
        if on_failure is not None or finish_within is not None:
            named = None if workers is None else list(workers)
            row["follow_up"] = asdict(FollowUp(on_failure or "give-up", finish_within, attempts, seconds, named))
        call = self._prepare_call(_call(id, manager, content, seconds), workers, snapshot)
        with self._store.write() as transaction:
            if not _is_repeat(transaction.connection, row):
                if Edition.spoken_by(self._gates.snapshot_at(transaction.generation), manager) != written_in:
                    raise SemanticError(
                        Code.ONTOLOGY_CHANGED, f"{own} changed meanwhile, so nobody was called; try again"
                    )
                row |= self._open_bidding(transaction, call) | written_in._asdict()
                transaction.execute(
                    insert(tables.tasks), row | {"at": timestamp(), "serial": transaction.next_serial()}
                )
            return as_dict(self._view(transaction.connection, id, None))

    def get(self, id: str, *, viewer: str | None = None) -> dict[str, Json]:
        """A worker that is the `viewer` learns only its own bid, and whether it won."""
        with self._store.read() as connection:
            return as_dict(self._view(connection, id, viewer))

    def award(self, id: str) -> dict[str, Json]:
        """Accepts the best bid and rejects the rest. A repeat changes nothing.

        Raises `bidding-open` until every worker has answered or the deadline has passed.
        """
        if self._store.fetch(select(_COLUMNS.id).where(_COLUMNS.id == id, _COLUMNS.outcome.is_not(None))):
            return self.get(id)
        self._compile(id)
        with self._store.write() as transaction:
            task = require_row(transaction.connection, _COLUMNS.id, id, Code.UNKNOWN_TASK)
            if task.outcome is None:
                _update(transaction, id, self._close(transaction, task))
            return as_dict(self._view(transaction.connection, id, None))

    def award_due(self) -> None:
        """Awards each task whose deadline has passed, and follows up each winner. The HTTP service does so itself."""
        due = select(_COLUMNS.id).where(_COLUMNS.outcome.is_(None), _COLUMNS.reply_by < timestamp())
        for (id,) in self._store.fetch(due.order_by(_COLUMNS.reply_by)):
            self.award(id)
        for (id,) in self._store.fetch(select(_COLUMNS.id).where(may_have_ended())):
            self._compile(id)
            with self._store.write() as transaction:
                task = require_row(transaction.connection, _COLUMNS.id, id, Code.UNKNOWN_TASK)
                # Another replica may have been first.
                if task.award is not None:
                    _update(transaction, id, self._follow_up(transaction, task))

    def _compile(self, id: str) -> None:
        """Compiles the gates before the transaction, so that other writers don't wait while ontologies load."""
        with self._store.read() as connection:
            task = self._view(connection, id, None)
        self._checker.check(_message("reject-proposal", id, task.manager, receiver=list(task.workers)))

    def _prepare_call(self, call: dict[str, Json], workers: Sequence[str] | None, snapshot: Snapshot) -> _Call:
        with one_request() as budget:
            eligible, passed_over = self._eligible(call, workers, snapshot)
            receiver = eligible[0] if len(eligible) == 1 else eligible
            checked = self._checker.check(call | {"receiver": receiver}, snapshot)
            check_time(budget)
        prepare_rows(checked)
        return _Call(checked, eligible, passed_over)

    def _open_bidding(self, transaction: Transaction, call: _Call) -> dict[str, Json]:
        """Sends the call, and returns the task's columns."""
        checked, eligible, passed_over = call
        unreached = self._send(transaction, [checked])[0] if eligible else {}
        outcome = _outcome(None, [], "no agent could be called") if len(unreached) == len(eligible) else None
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

    def _close(self, transaction: Transaction, task: Row[Any]) -> dict[str, Json]:
        conversation, now = read_states(transaction.connection, [task.id])[task.id], datetime.now(UTC)
        silent = [part.participant for part in conversation.parts if part.state == "called"]
        if silent and not conversation.winners and timestamp(now) <= task.reply_by:
            detail = f"{len(silent)} of the workers have not answered, and may until {task.reply_by}"
            raise SemanticError(Code.BIDDING_OPEN, detail)
        return self._award(transaction, task, conversation, task.failures or [])

    def _award(
        self, transaction: Transaction, task: Row[Any], conversation: Conversation, failures: list[Json]
    ) -> dict[str, Json]:
        """Gives the task to the best bid that stands, and returns its columns."""
        snapshot, now = self._gates.snapshot_at(transaction.generation), datetime.now(UTC)
        own, terms = self._ontology_of_terms(task, snapshot), BidTerms(**task.terms)
        misreading = partial(self._meanings.change_in, now=Edition.spoken_by(snapshot, task.manager))
        bids = ranked_bids(transaction.connection, task.id, conversation, terms, own, misreading, now, task.round_after)
        if not conversation.winners and (change := self._change_in(task, snapshot)):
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
            "outcome": _outcome(winner, bids, None if winner else _why_unallocated(conversation, bids))
        }
        if winner and plan:
            award = last_message_of(transaction.connection, task.id)
            # A winner that the manager chose itself may have answered already, so its part is looked at once.
            columns |= {"award": award, "finish_by": finish_by, "last_seen": 0 if conversation.winners else award}
        if not (winner and plan and plan.on_failure == "next-bid"):
            self._reject_standing(transaction, task)
        return columns

    def _follow_up(self, transaction: Transaction, task: Row[Any]) -> dict[str, Json]:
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
        return columns | self._announce_again(transaction, task, plan, conversation)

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

    def _announce_again(
        self, transaction: Transaction, task: Row[Any], plan: FollowUp, conversation: Conversation
    ) -> dict[str, Json]:
        """A new round in the same conversation, in which each worker that is called starts afresh."""
        snapshot = self._gates.snapshot_at(transaction.generation)
        if change := self._change_in(task, snapshot):
            return {"outcome": _outcome(None, [], f"the task has another meaning now: {change}")}
        known = [name for name in snapshot.agents if name not in conversation.departed]
        workers = known if plan.workers is None else [name for name in known if name in plan.workers]
        try:
            cfp = _call(task.id, task.manager, read_stored(task.content), plan.seconds)
            call = self._prepare_call(cfp, workers, snapshot)
        except SemanticError as error:
            if error.code != Code.TOO_LARGE:
                raise
            return {"outcome": _outcome(None, [], error.detail)}
        parts = tuple(part for part in conversation.parts if part.participant not in call.eligible)
        replace_state(transaction, task.id, replace(conversation, parts=parts))
        return {"round_after": transaction.next_serial()} | self._open_bidding(transaction, call)

    def _reject_standing(self, transaction: Transaction, task: Row[Any]) -> None:
        conversation = read_states(transaction.connection, [task.id])[task.id]
        waiting = {part.participant for part in conversation.parts if part.state == "proposed"}
        bids = delivered_in(transaction.connection, task.id, task.manager, "propose", task.round_after)
        labels = {bid["sender"]: bid.get("reply_with") for bid, _edition in bids if bid["sender"] in waiting}
        self._post(transaction, [_answer("reject-proposal", task, *each) for each in labels.items()])

    def _change_in(self, task: Row[Any], snapshot: Snapshot) -> str | None:
        now = Edition.spoken_by(snapshot, task.manager)
        return self._meanings.change_in({"content": read_stored(task.content)}, Edition.of(task), now)

    def _view(self, connection: Connection, id: str, viewer: str | None) -> TaskState:
        task = require_row(connection, _COLUMNS.id, id, Code.UNKNOWN_TASK)
        view = _as_stored(connection, task, viewer)
        if isinstance(view, Task) and (change := self._change_in(task, self._gates.snapshot())):
            return replace(view, content=None, problems=[Problem(Code.STALE_MESSAGE.value, "", change)])
        return view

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


def _message(performative: str, id: str, manager: str, **rest: Json) -> dict[str, Json]:
    return {"performative": performative, "sender": manager, "protocol": _PROTOCOL, "conversation_id": id, **rest}


def _call(id: str, manager: str, content: Json, seconds: float) -> dict[str, Json]:
    return _message("cfp", id, manager, content=content, reply_by=time_after(seconds, "seconds"))


def _answer(performative: str, task: Row[Any], worker: str, reply_with: str | None) -> dict[str, Json]:
    link = {"in_reply_to": reply_with} if reply_with else {}
    return _message(performative, task.id, task.manager, receiver=worker, **link)


def _differs_from_call(connection: Connection, task: Row[Any], award: CheckedMessage) -> bool:
    """An ontology or a rule may have changed during the bidding, and the worker bid for what it heard then."""
    [(worker, verdict)] = award.verdicts.items()
    calls = delivered_in(connection, task.id, worker, "cfp", task.round_after)
    heard = [identity_of(call.get("content")) for call, _edition in calls]
    return not (verdict.problems or isinstance(award.message["content"], str) or identity_of(verdict.content) in heard)


def _update(transaction: Transaction, id: str, columns: dict[str, Json]) -> None:
    transaction.execute(update(tables.tasks).where(_COLUMNS.id == id), columns | {"at": timestamp()})


def _unreached(message: dict[str, Json], receipt: Receipt) -> dict[str, str]:
    receipts = receipt.receivers or dict.fromkeys(receivers_of(message), receipt)
    return {name: without_quotation(own.problems[0].detail) for name, own in receipts.items() if own.problems}


def _add_reason(reasons: dict[str, str], ontology: str, why: str) -> None:
    """Agents of one ontology may each have a reason of their own."""
    known = reasons.get(ontology, "")
    reasons[ontology] = known if why in known else f"{known}; {why}".removeprefix("; ")


def _is_repeat(connection: Connection, row: dict[str, Json]) -> bool:
    first = connection.execute(select(tables.tasks).where(_COLUMNS.id == row["id"])).first()
    is_own = first and first.manager not in removed_after(connection, first.serial)
    if is_own and all(getattr(first, name) == value for name, value in row.items()):
        return True
    if first or read_states(connection, [row["id"]]):
        raise SemanticError(Code.NAME_TAKEN, "another task or conversation has this id; use a new one")
    return False


def _why_unallocated(conversation: Conversation, bids: list[RankedBid]) -> str:
    if bids:
        return "no bid could be accepted"
    return "all refused" if all(part.state == "refused" for part in conversation.parts) else "no worker made a bid"


def _outcome(winner: str | None, bids: list[RankedBid], reason: str | None) -> dict[str, Json]:
    listed = [{"worker": bid.worker, "amount": _stored_amount(bid.amount), "excluded": bid.excluded} for bid in bids]
    return {"status": "awarded" if winner else "unallocated", "winner": winner, "reason": reason, "bids": listed}


def _stored_amount(amount: Json) -> Json:
    """As text where a double would lose digits."""
    return str(amount) if isinstance(amount, Decimal) else amount


def _read_bid(stored: dict[str, Json]) -> Bid:
    amount: Json = Decimal(stored["amount"]) if isinstance(stored["amount"], str) else stored["amount"]
    return Bid(stored["worker"], amount, stored["excluded"])


def _follow_up_of(task: Row[Any]) -> tuple[OnFailure | None, str | None, list[FailedAttempt]]:
    failures = [FailedAttempt(**each) for each in task.failures or ()]
    return task.follow_up and task.follow_up["on_failure"], task.finish_by, failures


def _as_stored(connection: Connection, task: Row[Any], viewer: str | None) -> TaskState:
    id = task.id
    conversation = read_states(connection, [id]).get(id)
    outcome = task.outcome or _outcome(None, [], None) | {"status": "bidding"}
    ours = conversation and conversation.initiator == task.manager
    workers = conversation.summary()["participants"] if conversation and ours else {}
    common = id, task.manager, task.reply_by, outcome["status"]
    winner, bids = outcome["winner"], list(map(_read_bid, outcome["bids"]))
    if viewer is not None and not viewer_named(connection, viewer).is_among({task.manager, *workers}, task.serial):
        raise not_found(Code.UNKNOWN_TASK, id)
    if viewer is None or viewer == task.manager:
        content = read_stored(task.content)
        return Task(
            *common,
            winner,
            outcome["reason"],
            bids,
            workers,
            content,
            task.terms,
            task.passed_over,
            [],
            *_follow_up_of(task),
        )
    own_bids = [bid for bid in bids if bid.worker == viewer]
    return TaskState(*common, winner if winner == viewer else None, None, own_bids, {viewer: workers[viewer]})
