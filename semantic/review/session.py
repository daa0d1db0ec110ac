"""The state of an interactive review, and its actions. Every change is saved before it is shown."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from semantic._util.phrases import counted
from semantic._util.yaml_lines import scalar
from semantic.drafting.field_paths import lone_field
from semantic.drafting.flags import opposite_sense
from semantic.drafting.operation_rules import reply_ends
from semantic.errors import SemanticError
from semantic.gate import explain_units
from semantic.model import Alignment, Json, Mapping, Relation, Status, Temperature
from semantic.translator import Pair

from .counterparts import CounterpartRanker, plain_guesses, taken_by_others
from .destinations import Edit, edit_between
from .gaps import SheetGaps
from .pair_view import Option, PairView
from .previews import Preview, preview_of
from .sheets import LineRole, Sheet, SheetLine, loose_sheet, operation_sheet, reply_sheet
from .topics import Topic, all_topics

_NEXT_BEST = 3
_NEXT_BEST_OPERATIONS = 5


@dataclass(frozen=True, slots=True)
class _UndoState:
    """All that undoing restores."""

    pair: Pair
    page: int = -1
    """Topic n has the pages 2n, its call, and 2n + 1, its reply. The loose rows come after the last."""
    cursor: int = 0
    refreshed: frozenset[tuple[str, str]] = frozenset()
    """The pairs of concepts whose fields have fresh guesses."""

    @property
    def alignment(self) -> Alignment:
        return self.pair.alignment

    def merged(self, rows: Iterable[Mapping]) -> "_UndoState":
        return replace(self, pair=replace(self.pair, alignment=self.alignment.merged(rows)))


class ReviewSession:
    """Without `topics` it goes through all that waits. Each action returns a status message.

    With `save_rules`, for a pair folder, it also asks about what only a rule can settle.
    """

    def __init__(
        self,
        pair: Pair,
        *,
        by: str,
        save: Callable[[Edit], None],
        topics: list[Topic] | None = None,
        save_rules: Callable[[Pair], None] | None = None,
        **options: Any,
    ) -> None:
        self._save_rules = save_rules
        self.gaps: SheetGaps | None = None
        self._by, self._save, self._ranker = by, save, CounterpartRanker(**options)
        self._forward, self._backward = PairView(pair), PairView(pair, backward=True)
        self._is_narrowed = topics is not None
        self.topics = all_topics(self._forward) if topics is None else topics
        self._state = _UndoState(pair)
        self._history: list[_UndoState] = []
        self._shown: set[tuple[str, str]] = set()
        self._loose: list[Mapping] | None = None
        self._preview: tuple[Sheet, Preview | None] | None = None
        self.sheet = Sheet(self._forward, ())
        self.is_over = False
        self.next_sheet()

    @property
    def alignment(self) -> Alignment:
        return self._state.alignment

    @property
    def pair(self) -> Pair:
        return self._state.pair

    @property
    def cursor(self) -> int:
        return self._state.cursor

    @property
    def line(self) -> SheetLine:
        return self.sheet.lines[self.cursor]

    @property
    def place(self) -> int:
        """Which topic this is, from 0."""
        return self._state.page // 2

    @property
    def preview(self) -> Preview | None:
        if self._preview is None or self._preview[0] is not self.sheet:
            self._preview = self.sheet, preview_of(self.sheet)
        return self._preview[1]

    @property
    def is_sheet_done(self) -> bool:
        return not any(map(self._asks, self.sheet.lines))

    def next_best(self) -> list[Option]:
        """What the number keys pick."""
        line = self.line
        is_broader = line.row is not None and line.row.relation == Relation.BROADER
        if line.is_settled and not is_broader:
            return []
        in_doubt = line.role is LineRole.OPERATION and not (line.row and line.row.is_likely_guess)
        ranked = self._ranker.ranked(self.sheet, line, thorough=in_doubt)
        known = {
            row.target for row in line.rows if row.status == Status.REJECTED or (row is line.row and not is_broader)
        }
        if line.counterpart:
            known |= taken_by_others(self.sheet, line)
        return [each for each in ranked if each.iri not in known][: _NEXT_BEST_OPERATIONS if in_doubt else _NEXT_BEST]

    def all_options(self) -> list[Option]:
        return self._ranker.ranked(self.sheet, self.line, thorough=True)

    def assumption(self, option: Option | None) -> str | None:
        """What the gate would take for granted about the numbers, once this counterpart of the line is accepted."""
        line, view = self.line, self.sheet.view
        if line.ruled or not (line.own.field and option and option.field):
            return None
        row = Mapping(line.own.iri, option.iri)
        return explain_units(view.sender, line.own.field, view.receiver, option.field, row).assumption

    def opposite_sense(self, option: Option | None) -> str | None:
        """A sign that the line's flag and this counterpart mean the opposite, which no mapping can say."""
        line, view = self.line, self.sheet.view
        if line.ruled or not (line.own.field and option and option.field):
            return None
        return opposite_sense(lone_field(view.sender, line.own.field), lone_field(view.receiver, option.field))

    def accept(self) -> str:
        line = self.line
        if line.ruled or line.row is None:
            return "A rule settles this one." if line.ruled else "There is no guess to accept; pick a counterpart."
        self._decide([line.row.decided(Status.ACCEPTED, self._by)])
        return f"Accepted {_named(line, line.row)}."

    def reject(self) -> str:
        line = self.line
        if line.ruled or line.row is None or line.counterpart is None:
            return "A rule settles this one." if line.ruled else "There is nothing to reject."
        # An ancestor's row also serves other concepts, so the refusal is this concept's own.
        self._decide([replace(line.row, source=line.own.iri).decided(Status.REJECTED, self._by)])
        return f"Rejected {_named(line, line.row)}."

    def pick(self, option: Option) -> str:
        """Accepts it, and rejects the counterpart that was shown and any other that was confirmed."""
        line = self.line
        if line.ruled:
            return "A rule settles this one."
        own = [row for row in line.rows if row.source == line.own.iri]
        known = (*own, *self.sheet.view.suggestions(line.own.iri))
        picked = next(
            (row for row in known if row.target == option.iri and row.relation != Relation.BROADER),
            Mapping(line.own.iri, option.iri, source_label=line.own.name, target_label=option.name),
        )
        beaten = [row for row in own if row.status == Status.ACCEPTED or (row is line.row and line.waits)]
        rejected = [row.decided(Status.REJECTED, self._by) for row in beaten if row.target != option.iri]
        self._decide([picked.decided(Status.ACCEPTED, self._by), *rejected])
        return f"Accepted {_named(line, picked)}."

    def likely_rows(self) -> list[Mapping]:
        """The likely rows of the sheet, but for those inside something that would still be unconfirmed."""
        likely = {row.terms for row in self.alignment.likely_guesses()}
        rows, unconfirmed_depth = [], None
        for line in self.sheet.lines:
            if unconfirmed_depth is not None and line.depth > unconfirmed_depth:
                continue
            unconfirmed_depth = None
            if line.waits and (row := self.sheet.view.turned(line.rows[0])).terms in likely:
                rows.append(row)
            elif not line.is_settled:
                unconfirmed_depth = line.depth
        return list(dict.fromkeys(rows))

    def accept_likely(self) -> str:
        if not (rows := self.likely_rows()):
            head = self.sheet.lines[0]
            return "Nothing here is likely." if head.is_settled else f"Decide on {head.own.name} first."
        self._step(self.alignment.accept_likely(self._by, rows))
        return f"Accepted {len(rows)} likely {'mapping' if len(rows) == 1 else 'mappings'}, in bulk."

    def set_temperature(self, temperature: Temperature) -> str:
        """A row that waits goes on waiting."""
        row = replace(self.line.rows[0], temperature=temperature)
        if row.status == Status.ACCEPTED:
            row = row.decided(Status.ACCEPTED, self._by)
        self._step(self.alignment.merged([self.sheet.view.turned(row)]), move=False)
        return f"{self.line.own.name} is now a {temperature}."

    def add_rules(self, rules: Sequence[dict[str, Json]]) -> str:
        """To the entry of this sheet's call or reply."""
        if self.gaps is None:
            return "Rules are written in a pair folder's review, once the two operations are confirmed."
        if not rules:
            return "There is nothing for that here."
        try:
            pair = self.gaps.owner.with_rules(rules)
        except SemanticError as error:
            return f"Not written: {error.detail}."
        if questions := [each for keys in rules for each in self.gaps.owner.questions(keys)]:
            return f"Not written: {questions[0].cause}."
        replaced = self.gaps.owner.replaced_by(rules)
        instead = f", in place of {counted(len(replaced), 'earlier rule')}" if replaced else ""
        self._go_to(pair)
        return f"Wrote {scalar(rules[0]) if len(rules) == 1 else counted(len(rules), 'rule')}{instead}."

    def undo(self) -> str:
        if not self._history:
            return "There is nothing to undo."
        self._enter(self._history[-1])
        self._history.pop()
        return "Undone."

    def move(self, lines: int) -> str:
        self._state = replace(self._state, cursor=min(max(self.cursor + lines, 0), len(self.sheet.lines) - 1))
        return ""

    def skip(self) -> str:
        """To the next question, here or on a later sheet."""
        later = [at for at in self._questions() if at > self.cursor]
        return self.move(later[0] - self.cursor) if later else self.next_sheet()

    def next_sheet(self) -> str:
        pages = range(self._state.page + 1, 2 * len(self.topics) + (not self._is_narrowed))
        self.is_over = not any(self._open(page, if_it_waits=not self._is_narrowed) for page in pages)
        return ""

    def previous_sheet(self) -> str:
        pages = reversed(range(self._state.page))
        return "" if any(self._open(page, if_it_waits=False) for page in pages) else "This is the first one."

    def _open(self, page: int, *, if_it_waits: bool) -> bool:
        sheet = self._sheet_at(page, self.pair)
        if sheet is None or not sheet.lines or (if_it_waits and not any(line.waits for line in sheet.lines)):
            return False
        self._enter(self._refreshed(replace(self._state, page=page, cursor=0)))
        self.move(next(iter(self._questions()), 0))
        return True

    def _decide(self, rows: Iterable[Mapping]) -> None:
        self._step(self.alignment.merged(map(self.sheet.view.turned, rows)))

    def _step(self, alignment: Alignment, *, move: bool = True) -> None:
        self._go_to(replace(self.pair, alignment=alignment), move=move)

    def _go_to(self, pair: Pair, *, move: bool = True) -> None:
        before = self._state
        self._enter(self._refreshed(replace(before, pair=pair)))
        self._history.append(before)
        if move:
            questions = self._questions()
            # A field that was just rejected is not asked about again, unless another guess waits.
            later = [
                at for at in questions if at > self.cursor or (at == self.cursor and (self.line.waits or self.gaps))
            ]
            self.move(next(iter(later or questions), self.cursor) - self.cursor)

    def _enter(self, state: _UndoState) -> None:
        """Saves first, so that the state stays as it was if saving fails."""
        if state.alignment is not self.alignment:
            change = edit_between(self.alignment, state.alignment)
            if change.added or change.removed:
                self._save(change)
        if self._save_rules:
            self._save_rules(state.pair)
        sheet = self._sheet_at(state.page, state.pair)
        assert sheet
        self.gaps = SheetGaps.of(sheet, self.topics[state.page // 2].operation) if self._save_rules else None
        if self.gaps:
            sheet = replace(sheet, lines=(*sheet.lines, *self.gaps.needed_lines()))
        self._state, self.sheet, self.is_over = state, sheet, False
        self._shown.update(sheet.view.turned(row).terms for line in sheet.lines for row in line.rows[:1])
        self.move(0)

    def _refreshed(self, state: _UndoState) -> _UndoState:
        """An open operation is ranked again. Once it is confirmed, its fields and replies are matched again."""
        sheet = self._sheet_at(state.page, state.pair)
        if sheet is None or sheet.concept is None:
            return state
        if sheet.lines[0].role is LineRole.OPERATION and not sheet.lines[0].is_settled:
            return replace(state, pair=self._ranker.ranked_again(state.pair, sheet.concept.iri))
        is_confirmed = sheet.lines[0].is_settled or sheet.lines[0].role is LineRole.REPLY
        if sheet.counterpart and is_confirmed and not all(line.is_settled for line in sheet.lines):
            pair = sheet.concept.iri, sheet.counterpart.iri
            if pair not in state.refreshed:
                state = state.merged(self._ranker.fresh_guesses(sheet))
                return self._refreshed(replace(state, refreshed=state.refreshed | {pair}))
        # A guess on an object brings its fields onto the sheet.
        guesses = plain_guesses(sheet)
        return self._refreshed(state.merged(guesses)) if guesses else state

    def _sheet_at(self, page: int, pair: Pair) -> Sheet | None:
        alignment = pair.alignment
        if self._forward.pair is not pair:
            self._forward, self._backward = replace(self._forward, pair=pair), replace(self._backward, pair=pair)
        if page == 2 * len(self.topics):
            if self._loose is None:
                self._loose = [row for row in alignment if row.status == Status.REVIEW and row.terms not in self._shown]
            return loose_sheet(self._forward, self._loose)
        topic = self.topics[page // 2]
        call = operation_sheet(self._forward, topic.operation, topic.contents)
        if page % 2 == 0:
            return call
        if topic.contents or not (call.counterpart and call.lines[0].is_settled):
            return None
        if self._save_rules:
            ends = reply_ends(pair, topic.operation, call.counterpart)
            return ends and reply_sheet(self._backward, *ends)
        reply = self._backward.sender.concepts.get(call.counterpart.reply or "")
        expected = self._backward.receiver.concepts.get(topic.operation.reply or "")
        return reply_sheet(self._backward, reply, expected) if reply and expected else None

    def _questions(self) -> list[int]:
        return [at for at, line in enumerate(self.sheet.lines) if self._asks(line)]

    def _asks(self, line: SheetLine) -> bool:
        """A line needs a decision if it has a guess, or has none and no message could pass without a mapping."""
        if self.gaps and line.role in (LineRole.FIELD, LineRole.NEEDED):
            return line.waits or self.gaps.is_open(line)
        if line.waits or line.is_settled:
            return line.waits
        if line.role is LineRole.OPERATION:
            return True
        needed = bool(self.sheet.contents) or all(own.required for own in line.chain)
        return needed and not line.rows and not line.options.keys() <= taken_by_others(self.sheet, line)


def _named(line: SheetLine, row: Mapping) -> str:
    return f"{line.own.name} → {line.options[row.target].name}"
