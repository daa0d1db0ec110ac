"""What `review` prints when it is done."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from semantic._util.json_codec import write_json
from semantic._util.phrases import command_line, counted
from semantic.drafting.operation_rules import OperationRules, candidates_for, suspension_of
from semantic.model import Alignment, Concept, Mapping
from semantic.model.secrets import masked
from semantic.pair_files import EXAMPLES, REPLY_RULES, RULES
from semantic.review.pair_view import PairView
from semantic.review.sheets import operation_sheet
from semantic.review.topics import Topic, rows_for_topics
from semantic.translator import Pair, Translator

from .mapping_table import term_name
from .output import printable, say, status_word, tell

_MOST_OPERATIONS = 10
_PASSES = {"always": "every call passes", "sometimes": "some calls pass", "never": "no call passes yet"}


def list_accepted(view: PairView, before: Alignment, topics: list[Topic] | None) -> None:
    """Also the rows that an earlier release accepted and that now wait, since their traffic stays stopped."""
    rows = rows_for_topics(view, topics)
    decided, demoted = set(before.decisions), {row.terms for row in before.demoted}
    for row in rows:
        if row.is_bulk_acceptance and row not in decided:
            say(f"accepted  {_named(view, row)}")
    for row in rows:
        if row.terms in demoted and row.status != "accepted":
            doubts = row.doubts or list(row.evidence[-1:] if row.status == "rejected" else ())
            why = "; ".join(doubts) or _why_not_likely(row)
            say(f"{'waits' if row.status == 'review' else row.status:<8}  {_named(view, row)}: {why}")


def list_bulk(view: PairView, topics: list[Topic] | None) -> None:
    accepted = [row for row in rows_for_topics(view, topics) if row.is_bulk_acceptance]
    for row in accepted:
        say(f"{_named(view, row)}  ({', '.join(filter(None, (row.decided_by, row.decided_at)))})")
    hint = " --take-back returns them to review." if accepted else ""
    tell(f"{counted(len(accepted), 'mapping')} accepted in bulk.{hint}")


def list_taken_back(view: PairView, after: Alignment) -> None:
    kept = set(after)
    for row in view.alignment:
        if row not in kept:
            say(f"taken back  {_named(view, row)}")


def show_messages(view: PairView, topics: list[Topic]) -> None:
    """The user's messages, as they now arrive."""
    contents = [(topic.operation.name, content) for topic in topics for content in topic.contents]
    if not contents:
        return
    gate = Translator(view.pair).calls
    for name, content in contents:
        verdict = gate.check_content(content)
        arrives = "" if verdict.problems else f" {write_json(masked(verdict.content))}"
        print(f"{printable(name)}: {status_word(verdict.status)}{printable(arrives)}", flush=True)
        for problem in verdict.problems:
            say(f"  {problem}")


def sum_up(view: PairView, before: Alignment, topics: list[Topic] | None, place: str) -> int:
    """Says what was decided and what is left, and gives how many questions are open."""
    tell(_decided(view, before, place) or "Nothing was decided.")
    if topics is None:
        waiting = sum(row.status == "review" for row in view.alignment)
        tell(f"Still waiting: {counted(waiting, 'mapping')}.")
        return waiting
    return _tell_operations(view, topics)


def sum_up_folder(view: PairView, before: Alignment, topics: list[Topic], folder: str) -> None:
    if decided := _decided(view, before, folder):
        tell(decided)
    for topic in topics:
        for line in state_of(view.pair, topic.operation):
            tell(line)
    tell(f"Next: {next_step(view.pair, [each.operation for each in topics], folder)}")


def next_step(pair: Pair, operations: Sequence[Concept], folder: str) -> str:
    """For the first of them that has anything left to settle."""
    for operation in operations:
        call, reply = (OperationRules.of(pair, operation, reply=each) for each in (False, True))
        if suspension_of(pair, operation):
            how = command_line("review", "--pair", folder, "--confirm-rules")
            return f"check the rules of {operation.name} against the changed schema, and run {how}"
        if not (call and call.is_confirmed):
            how = command_line("init", "--pair", folder, "--operation", f"{operation.name}=NAME")
            return f"choose the counterpart of {operation.name} with {how}"
        if left := next((each for each in (call, reply) if each and each.open_count), None):
            narrowing = ["--operation", operation.name] * (len(pair.operations) > 1) + ["--reply"] * left.is_reply
            file = Path(folder, REPLY_RULES if left.is_reply else RULES)
            how = command_line("review", "--pair", folder, *narrowing)
            return f"answer the GAP lines of {file} with {how} and --approve, --move, --set or --drop"
    return f"add examples to {Path(folder, EXAMPLES)}, and run {command_line('test', folder)}"


def state_of(pair: Pair, operation: Concept) -> Iterator[str]:
    """What a folder's operation is joined to and how much is left to settle, or else its candidates."""
    call, reply = (OperationRules.of(pair, operation, reply=each) for each in (False, True))
    if call and call.is_confirmed:
        silent = pair.source if call.delivered.reply else pair.target
        of_reply = f"{reply.open_count:,} in the reply" if reply else f"and {silent.name} describes no reply"
        yield f"{operation.name} → {call.delivered.name}: {counted(call.open_count, 'gap')} in the call, {of_reply}"
        return
    if suspension_of(pair, operation):
        yield f"{operation.name}: its rules are suspended"
        return
    candidates = candidates_for(pair, operation)
    yield f"{operation.name}: " + ("the candidates are" if candidates else "no candidate; pick one in the review")
    for number, each in enumerate(candidates, 1):
        words = (each.name, pair.target.operations.get(each.iri), *(text.value for text in each.labels[:1]))
        yield f"  {number}. " + "  ".join(" ".join(str(word).split()) for word in words if word)


def _decided(view: PairView, before: Alignment, place: str) -> str:
    earlier, after = set(before.decisions), view.alignment
    new = [row for row in after.decisions if row not in earlier]
    counts = Counter(str(row.status) for row in new)
    in_bulk = sum(row.is_bulk_acceptance for row in new)
    taken_back = len({row.terms for row in earlier} - {row.terms for row in after.decisions})
    parts = []
    if counts["accepted"]:
        parts.append(
            f"accepted {counted(counts['accepted'], 'mapping')}" + (f" ({in_bulk:,} in bulk)" if in_bulk else "")
        )
    if counts["rejected"]:
        parts.append(f"rejected {counts['rejected']:,}")
    if taken_back:
        parts.append(f"took back {counted(taken_back, 'mapping')}")
    return f"{', '.join(parts).capitalize()}; saved in {place}." if parts else ""


def _tell_operations(view: PairView, topics: list[Topic]) -> int:
    """Gives how many questions about the calls are open."""
    gate = Translator(view.pair).calls
    left = 0
    for at, topic in enumerate(topics):
        lines = operation_sheet(view, topic.operation, topic.contents).lines
        waiting = sum(line.waits for line in lines)
        left += waiting or not lines[0].is_settled
        if at < _MOST_OPERATIONS:
            [compatibility] = gate.compat([topic.operation.iri])
            pair = (
                f"{compatibility.concept} → {compatibility.target}"
                if compatibility.target
                else f"{compatibility.concept} (not confirmed)"
            )
            passes = "" if topic.contents else f"; {_PASSES[compatibility.passes]}"
            tell(f"{pair}: {counted(waiting, 'mapping') if waiting else 'nothing'} waiting{passes}.")
    if len(topics) > _MOST_OPERATIONS:
        tell(f"And {counted(len(topics) - _MOST_OPERATIONS, 'more operation')}.")
    return left


def _named(view: PairView, row: Mapping) -> str:
    source = term_name(view.sender, row.source, qualified=True)
    return " ".join(f"{source} {row.relation} {term_name(view.receiver, row.target, qualified=True)}".split())


def _why_not_likely(row: Mapping) -> str:
    if row.likely:
        return "a person has mapped one of them to another term"
    return f"the matcher is not sure enough of it ({row.confidence:.2f})"
