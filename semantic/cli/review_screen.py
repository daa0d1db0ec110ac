"""What a reviewer sees. It fits 80 by 24, and uses the room of a larger terminal."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console
from rich.control import Control
from rich.text import Text

from semantic._util.json_codec import write_json
from semantic._util.phrases import counted
from semantic._util.yaml_lines import scalar
from semantic.gate import UnitExplanation, explain_units
from semantic.model import Mapping, Problem, Relation, Status
from semantic.model.alignment import DOUBT
from semantic.model.pointers import format_pointer
from semantic.model.secrets import masked
from semantic.model.wording import describe_type, listing
from semantic.review.counterparts import taken_by_others
from semantic.review.pair_view import Option
from semantic.review.previews import Preview
from semantic.review.session import ReviewSession
from semantic.review.sheets import LineRole, Sheet, SheetLine

from .output import printable

HELP = """\
The gate acts only on what you accept. Each decision is saved at once.

  a        accept the row under the cursor
  r        reject it
  1 2 3…   accept that next best target instead
  p or /   pick any other target: type to search, then Enter
  l        accept all the likely mappings on this sheet in bulk
  t        switch two temperatures between a reading and a difference
  u        undo, as often as you like

  d, D     with --pair: drop this field; drop all here with no counterpart
  c        set a constant for a field of the receiver
  m        move this field to any place in the receiver's content
  w        write the rule that is drafted for this row

  s        skip to the next question
  n, b     the next sheet (a reply, or the next operation), the one before
  ↑ ↓ j k  move to any row, also to change a decision
  e        everything in full: descriptions, evidence, messages, problems
  q        quit; the same command resumes where you stopped

A likely mapping has strong evidence and no doubt, but is still a guess.
The message below the rows is shown as if all their guesses were accepted."""

_KEYS = "a accept  r reject  p pick  l likely  s skip  n next  u undo  e more  ? help  q quit"
_NARROW_KEYS = "a accept  r reject  p pick  l likely  s skip  n next  u undo  ? help  q quit"
_RULE_KEYS = "a accept  r reject  p pick  l likely  d drop  c constant  n next  u undo  ? help"
_CAUTION = "yellow"
_FEWEST_ROWS = 7
_LONGEST_TEXT = 4000
_JSON_TOKEN = re.compile(r'("(?:\\.|[^"\\])*")|[,:]')

Block = list[Text]


class Screen:
    def __init__(self, console: Console, saved_in: str) -> None:
        self._console, self._saved_in = console, saved_in

    def show_sheet(self, session: ReviewSession, said: str) -> None:
        # What became of a rule needs the whole line.
        hint = "" if said.startswith(("Wrote", "Not written", "Not accepted")) else _prompt(session)
        prompt = Text(" ").join(each for each in (_text(hint, "bold"), _text(said, "dim")) if each)
        keys = _RULE_KEYS if session.gaps else _KEYS if self._console.width >= len(_KEYS) else _NARROW_KEYS
        self._draw(self._sheet(session), prompt, _text(keys, "reverse"))

    def show_typing(self, session: ReviewSession, typing: str) -> None:
        self.show_question(session, f"{typing[1 - self._console.width :]}_", "Enter write  Esc back")

    def show_question(self, session: ReviewSession, question: str, keys: str) -> None:
        self._draw(self._sheet(session), *self._wrapped([_text(question, "bold")])[0], _text(keys, "reverse"))

    def _sheet(self, session: ReviewSession) -> Block:
        width, height = self._console.size
        sheet = session.sheet
        about, preview = self._wrapped(_about(session)), self._wrapped(_previewed(session.preview, brief=True))
        room, needed = height - 5, sum(map(len, (*about, *preview)))
        # While the operation itself is in doubt, its descriptions matter more than its fields.
        is_open = session.line.role is LineRole.OPERATION and not (session.line.is_settled or session.likely_rows())
        fewest = min(_FEWEST_ROWS // 2 if is_open else _FEWEST_ROWS, room - len(about) - len(preview))
        rows = min(len(sheet.lines), max(fewest, room - needed, 1))
        cut = _fitted([*about, *preview], room - rows, width)
        top = _top(session.cursor, rows, len(sheet.lines))
        column = min(max(len(line.own.name) + 2 * line.depth for line in sheet.lines), (width - 22) // 2)
        listed = [_listed(sheet.lines[at], at == session.cursor, column, width) for at in range(top, top + rows)]
        place = f"row {session.cursor + 1} of {len(sheet.lines)}"
        return [
            _text(self._title(session), "bold"),
            *listed,
            _rule(f"{place}, {sum(line.waits for line in sheet.lines)} waiting", width),
            *(line for block in cut[: len(about)] for line in block),
            _rule(_preview_title(sheet), width) if preview else Text(),
            *(line for block in cut[len(about) :] for line in block),
        ]

    def show_search(self, session: ReviewSession, query: str, hits: Sequence[Option], at: int, count: int) -> None:
        width, height = self._console.size
        sheet, line = session.sheet, session.line
        own = _fitted(self._wrapped([_described(sheet.view.sender.name, line.own)]), 3, width)[0]
        chosen = self._wrapped(_described(sheet.view.receiver.name, each) for each in hits[at : at + 1])
        rows = max(height - len(own) - 7, 1)
        top, taken = _top(at, rows, len(hits)), taken_by_others(sheet, line)
        listed = [_search_hit(option, taken, n == at) for n, option in enumerate(hits[top : top + rows], top)]
        body = [*own, _rule(f"{len(hits):,} of {count:,}", width), *listed]
        body += [*[Text()] * (rows - len(listed)), _rule("", width), *(_fitted(chosen, 3, width) or [[]])[0]]
        keys = _text("type to search  ↑ ↓ choose  Enter accept  Esc back", "reverse")
        self._draw(body, Text.assemble(("Search: ", "bold"), Text(printable(query)), "_"), keys)

    def show_page(self, paragraphs: list[Text], top: int) -> int:
        """Gives the first line shown, which is `top` kept within bounds."""
        lines, rows = [line for block in self._wrapped(paragraphs) for line in block], self._console.height - 1
        top = max(min(top, len(lines) - rows), 0)
        scroll = "↑ ↓ scroll  " if len(lines) > rows else ""
        self._draw(lines[top:], _text(f"{scroll}any other key goes back", "reverse"))
        return top

    def show_busy(self) -> None:
        """Matching an operation's fields anew may take seconds, in which keys are not read."""
        width, height = self._console.size
        with self._console:
            self._console.control(Control.move_to(0, max(height - 2, 0)))
            self._console.print(Text("Working…".ljust(width), "dim"), end="", no_wrap=True, overflow="crop")

    def everything(self, session: ReviewSession) -> list[Text]:
        row = session.line.row
        evidence = [_text(f"Evidence: {line}") for line in (row.evidence if row else ()) if not line.startswith(DOUBT)]
        title = _rule(_preview_title(session.sheet), self._console.width)
        return [*_about(session), *evidence, title, *_previewed(session.preview, brief=False)]

    def _title(self, session: ReviewSession) -> str:
        sheet = session.sheet
        pair = f"{sheet.view.sender.name} → {sheet.view.receiver.name}"
        if sheet.concept is None:
            return f"{pair} · other pending mappings · saving to {self._saved_in}"
        part = "reply of operation" if sheet.view.backward else "operation"
        return f"{pair} · {part} {session.place + 1:,} of {len(session.topics):,} · saving to {self._saved_in}"

    def _wrapped(self, paragraphs: Iterable[Text]) -> list[Block]:
        width = self._console.width
        return [
            list(each.wrap(self._console, width, no_wrap=each.no_wrap, overflow=each.overflow)) for each in paragraphs
        ]

    def _draw(self, body: list[Text], *footer: Text) -> None:
        width, height = self._console.size
        room = max(height - len(footer), 0)
        lines = [line.copy() for line in (*body[:room], *[Text()] * (room - len(body)), *footer)]
        for line in lines:
            line.truncate(width, overflow="ellipsis", pad=True)
        with self._console:
            self._console.control(Control.home())
            self._console.print(Text("\n").join(lines), end="", no_wrap=True, overflow="crop")


def units_of(sheet: Sheet, line: SheetLine) -> UnitExplanation | None:
    own, theirs = line.own.field, line.counterpart and line.counterpart.field
    if not (own and theirs and line.row) or line.ruled:
        return None
    return explain_units(sheet.view.sender, own, sheet.view.receiver, theirs, line.row)


def _listed(line: SheetLine, is_current: bool, column: int, width: int) -> Text:
    word, colour = _state(line)
    star = "*" if line.own.field and line.own.field.required else ""
    own = Text("  " * line.depth) + _text(line.own.name + star)
    own.truncate(column + 1, overflow="ellipsis", pad=True)
    theirs = Text()
    if line.row:
        sign = {Relation.EQUIVALENT: "→"}.get(line.row.relation, line.row.relation)
        theirs = _text(f"{sign} {line.options[line.row.target].name}", "dim" if line.status == Status.REJECTED else "")
    theirs.truncate(max(min(width - column - 19, column + 16), 1), overflow="ellipsis", pad=True)
    marker, style = ("> ", "bold") if is_current else ("  ", "")
    return Text.assemble(marker, own, " ", theirs, " ", (word, colour), style=style)


def _state(line: SheetLine) -> tuple[str, str]:
    if line.ruled:
        return "by a rule", "green"
    if line.role is LineRole.NEEDED:
        return "needs a value", "yellow"
    if line.row is None:
        return "no counterpart", "dim"
    if line.status == Status.REVIEW:
        word = "likely" if line.row.is_likely_guess else "in doubt" if line.row.doubts else "guess"
        return f"{word} {min(line.row.confidence, 0.99):.2f}", "cyan" if line.row.is_likely_guess else "yellow"
    if line.status == Status.REJECTED:
        return "rejected", "red"
    return "accepted, bulk" if line.row.in_bulk else "accepted", "green"


def _about(session: ReviewSession) -> Iterator[Text]:
    sheet, line = session.sheet, session.line
    yield _described((sheet.view.receiver if line.role is LineRole.NEEDED else sheet.view.sender).name, line.own)
    if drafted := session.gaps and session.gaps.drafted(line):
        doubts = [note for note in drafted.notes if not note.startswith("GUESS: the mapping")]
        doubts = [note for note in doubts if not (line.row and note in line.row.doubts)]
        yield _text(f"w writes {scalar(drafted.keys)}" + "".join(f"; {note}" for note in doubts), _CAUTION)
    if line.row:
        yield _described(sheet.view.receiver.name, line.options[line.row.target])
    if units := units_of(sheet, line):
        yield from (_text(text, "cyan") for text in units.lines)
        if units.temperature:
            yield _text(
                f"{'Set' if line.rows[0].temperature else 'Assumed'} to be a {units.temperature}; t switches that.",
                "cyan",
            )
    if line.row and line.counterpart:
        yield from (_text(text, _CAUTION) for text in _cautions(sheet, line, line.row))
    elif not line.ruled:
        yield _text(_why_unmapped(sheet, line), _CAUTION)
    taken = taken_by_others(sheet, line)
    for number, option in enumerate(session.next_best(), 1):
        yield Text.assemble((f" {number} ", "reverse"), " ", _offered(option, taken), no_wrap=True, overflow="ellipsis")


def _described(vendor: str, option: Option) -> Text:
    own = option.field
    facts = [describe_type(own.value), "required" if own.required else "optional"] if own else []
    facts += [f"default {own.default}"] if own and own.default is not None else []
    name = _text(f"{vendor} {option.name}", "bold")
    return Text.assemble(name, _text(f" ({'; '.join(facts)})" if facts else ""), ": ", _description(option))


def _description(option: Option) -> Text:
    return _text(option.description) if option.description else _text("no description", "dim")


def _offered(option: Option, taken: set[str]) -> Text:
    kind = f" ({option.field.value.kind}{', required' if option.field.required else ''})" if option.field else ""
    note = _text(" [taken]" if option.iri in taken else "", "yellow")
    return Text.assemble(_text(option.name, "bold"), kind, note, "  ", _text(option.description, "dim"))


def _search_hit(option: Option, taken: set[str], is_current: bool) -> Text:
    return Text.assemble("> " if is_current else "  ", _offered(option, taken), style="reverse" if is_current else "")


def _cautions(sheet: Sheet, line: SheetLine, row: Mapping) -> Iterator[str]:
    rivals = (each for each in sheet.view.rows(line.own.iri) if each.status == Status.ACCEPTED)
    if (
        line.waits
        and line.role is not LineRole.FIELD
        and (names := [each.target_label or each.target for each in rivals])
    ):
        yield f"It is already mapped to {listing(names, 3)}."
    if row.source != line.own.iri:
        yield f"It has no mapping of its own; this one is its ancestor's, {row.source_label or row.source}."
    if row.relation == Relation.BROADER:
        yield "The sender's term is broader, so this mapping delivers nothing. Pick the target to make them equal."
    if row.status == Status.REVIEW and row.doubts:
        yield f"Doubt: {'; '.join(row.doubts)}."


def _why_unmapped(sheet: Sheet, line: SheetLine) -> str:
    if line.role is LineRole.NEEDED:
        return "The receiver requires it, and nothing fills it. c sets a constant."
    cause = "No counterpart is known"
    if line.row:
        cause = (
            f"Rejected by {line.row.decided_by or 'a person'}"
            if line.row.is_decision
            else "It conflicts with other mappings"
        )
    if line.role is not LineRole.FIELD:
        return f"{cause}, so its messages are rejected." if sheet.concept else f"{cause}."
    if sheet.view.writes_rules:
        return f"{cause}, so a message that has it is rejected. Pick a target; d drops it, and m moves it."
    rule = scalar({"from": format_pointer(line.path), "drop": True})
    return f"{cause}, so a message that has it is rejected. Pick a target, or drop it with the rule {rule}"


def _preview_title(sheet: Sheet) -> str:
    what = "your messages" if sheet.contents else "an example"
    return f"{what}, if the guesses above were accepted" if any(line.waits for line in sheet.lines) else what


def _previewed(preview: Preview | None, *, brief: bool) -> Iterator[Text]:
    if preview is None:
        return
    messages = sorted(preview.messages, key=lambda each: not each[1].problems) if brief else preview.messages
    for content, verdict in messages[: 1 if brief else None]:
        yield Text.assemble(("Sent    ", "bold"), _json(content), no_wrap=brief, overflow="ellipsis" if brief else None)
        if not verdict.problems:
            yield Text.assemble(("Arrives ", "bold green"), _json(masked(verdict.content)))
        else:
            yield from _problems("Rejected", "red", verdict.problems, brief)
    if brief and len(messages) > 1:
        passing = sum(not verdict.problems for _, verdict in messages)
        yield _text(f"{passing:,} of {counted(len(messages), 'message')} would pass; e shows each.")
    # With little room, the example's problems come first: they stop every message, and the others only some.
    if (compatibility := preview.compatibility) and not (brief and messages[0][1].problems):
        reasons = [*compatibility.reasons, *compatibility.differing_defaults]
        colour = "red" if compatibility.passes == "never" else "yellow" if reasons else "green"
        yield from _problems(f"{compatibility.passes.capitalize()} passes", colour, reasons, brief)


def _problems(heading: str, colour: str, problems: list[Problem], brief: bool) -> Iterator[Text]:
    worded = [f"{each.path}: {each.detail}" for each in problems]
    if brief and worded:
        count = f" ({len(worded)} reasons; e shows all)" if len(worded) > 1 else ""
        yield Text.assemble((heading, f"bold {colour}"), count, ": ", _text(worded[0]))
    else:
        yield Text(heading + (":" if worded else "."), f"bold {colour}")
        yield from (_text(f"- {text}") for text in worded)


def _prompt(session: ReviewSession) -> str:
    line = session.line
    if session.is_sheet_done:
        return "Nothing is pending here: n continues, q quits."
    hints = [f"l accepts {counted(likely, 'likely mapping')}."] if (likely := len(session.likely_rows())) else []
    if session.sheet.view.backward:
        hints.append("n skips the reply.")
    elif line.counterpart is None and line.options and not line.ruled:
        hints.append("Pick by number, or p to search.")
    elif line.role is LineRole.OPERATION and line.waits and not all(each.row for each in session.sheet.lines):
        hints.append("Confirming it matches its fields again.")
    return " ".join(hints)


def _fitted(blocks: list[Block], room: int, width: int) -> list[Block]:
    """Shortens the longest blocks first, and cautions last, until all fit."""
    sizes = [min(len(block), max(room, 1)) for block in blocks]
    while sum(sizes) > room and max(sizes, default=0) > 1:
        longer = (at for at, size in enumerate(sizes) if size > 1)
        sizes[max(longer, key=lambda at: sizes[at] - 2 * (blocks[at][0].style == _CAUTION))] -= 1
    cut = [block[:size] for block, size in zip(blocks, sizes, strict=True)]
    for block, whole in zip(cut, blocks, strict=True):
        if len(block) < len(whole):
            block[-1].rstrip()
            block[-1].truncate(width - 1, overflow="crop")
            block[-1].append("…")
    return cut


def _top(cursor: int, rows: int, count: int) -> int:
    return max(min(cursor - rows // 2, count - rows), 0)


def _rule(title: str, width: int) -> Text:
    return Text((f"── {title} " if title else "").ljust(width, "─"), "dim")


def _json(content: object) -> Text:
    """With spaces, at which it can wrap."""
    return _text(_JSON_TOKEN.sub(lambda found: found[1] or f"{found[0]} ", write_json(content)))


def _text(words: str, style: str = "") -> Text:
    """On one line, and never read as markup or as a command to the terminal."""
    return Text(printable(words[:_LONGEST_TEXT].translate(dict.fromkeys(map(ord, "\t\r\n\u2028\u2029"), " "))), style)
