"""Validating and dispatching. What is given an id is never lost, and what is rejected is never delivered."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from semantic import limits
from semantic.acl import read_json, write_json
from semantic.errors import Code, SemanticError
from semantic.expecting import expect
from semantic.model import Json, Verdict
from semantic.store import Store, Transaction

from .catalogue import Catalogue
from .conversations import states_for, take_turn
from .directory import Directory
from .judge import Judge
from .judgement import Judgement, Outcome
from .ledger import Submission, post_all


class Messages:
    """Verdicts are dicts, just as HTTP gives them. One with an `id` has been delivered."""

    def __init__(self, store: Store, directory: Directory, judge: Judge, inbox_limit: int) -> None:
        self._store = store
        self._directory = directory
        self._judge = judge
        self._inbox_limit = inbox_limit

    def validate(self, message: Json) -> dict[str, Json]:
        """The verdict that dispatch would give now. Changes nothing."""
        judgement = self._judge.judge(_as_json(message), self._directory.current())
        return self._in_turn([judgement])[0].to_dict()

    def dispatch(
        self, message: Json, *, key: str | None = None, partial: bool = False, observe: bool = False
    ) -> dict[str, Json]:
        """Stores the message for every receiver, or for none unless `partial`. `observe` only records the verdict.

        A repeat with the same `key` gets the first verdict. Raises `inbox-full`, `key-reused` or `store-unavailable`.
        """
        check_key(key)
        judgement = self._judge.judge(_as_json(message), self._directory.current())
        [answer] = self._commit([Submission(judgement, key, partial, observe)])
        if isinstance(answer, SemanticError):
            raise answer
        return answer

    def dispatch_batch(
        self, messages: Iterable[Json], *, key: str | None = None, partial: bool = False, observe: bool = False
    ) -> list[dict[str, Json]]:
        """In order, in one transaction. Each message has its own fate, and a refusal is a rejected verdict."""
        return verdicts_of(self._commit(self._batch([_as_json(each) for each in messages], key, partial, observe)))

    def _batch(self, messages: Sequence[Json], key: str | None, partial: bool, observe: bool) -> list[Submission]:
        check_key(key)
        if len(messages) > limits.BATCH_MESSAGES:
            raise SemanticError(Code.TOO_LARGE, f"a batch holds at most {limits.BATCH_MESSAGES} messages")
        catalogue = self._directory.current()
        # No header can hold NUL, so these keys never meet a single message's.
        return [
            Submission(self._judge.judge(message, catalogue), key and f"{key}\0{place}", partial, observe)
            for place, message in enumerate(messages)
        ]

    def _in_turn(self, judgements: Sequence[Judgement]) -> list[Judgement]:
        """Each against its conversation as it stands in the store."""
        with self._store.read() as connection:
            states = states_for(connection, judgements)
        now = datetime.now(UTC)
        return [take_turn(each, states, each.catalogue, now, partial=False)[0] for each in judgements]

    def _commit(self, submissions: Sequence[Submission]) -> list[dict[str, Json] | SemanticError]:
        with self._store.write() as transaction:
            catalogue = self._directory.at(transaction.generation)
            if all(each.judgement.holds_under(catalogue) for each in submissions):
                return post_all(transaction, catalogue, submissions, self._inbox_limit)
        # Compiling a gate may be slow, so other writers are not kept waiting for it.
        submissions = self._judged_again(submissions, self._directory.current())
        with self._store.write() as transaction:
            return self._post(transaction, submissions)

    def _post(
        self, transaction: Transaction, submissions: Sequence[Submission]
    ) -> list[dict[str, Json] | SemanticError]:
        """Inside the caller's transaction, which must not have changed the catalogue."""
        catalogue = self._directory.at(transaction.generation)
        return post_all(transaction, catalogue, self._judged_again(submissions, catalogue), self._inbox_limit)

    def _judged_again(self, submissions: Sequence[Submission], catalogue: Catalogue) -> list[Submission]:
        return [
            each
            if each.judgement.holds_under(catalogue)
            else replace(each, judgement=self._judge.judge(each.judgement.message, catalogue))
            for each in submissions
        ]


def verdicts_of(answers: Iterable[dict[str, Json] | SemanticError]) -> list[dict[str, Json]]:
    return [
        Outcome(Verdict.rejection(each.code, "", each.detail)).to_dict() if isinstance(each, SemanticError) else each
        for each in answers
    ]


def check_key(key: str | None) -> None:
    expect(key, str | None, "an idempotency key is text")
    if key is not None and not 0 < len(key) <= limits.NAME_LENGTH:
        raise SemanticError(Code.BAD_REQUEST, f"an idempotency key is 1 to {limits.NAME_LENGTH} characters")


def _as_json(message: Json) -> Json:
    """A caller's value is held to what could have come over the wire, and later changes to it count for nothing."""
    try:
        return read_json(write_json(message))
    except (TypeError, ValueError, RecursionError) as error:
        raise SemanticError(Code.MALFORMED_MESSAGE, f"a message holds only JSON values: {error}") from None
