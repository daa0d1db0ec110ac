"""The conversation with a reviewer: draw the screen, read a key, do what it says."""

from collections.abc import Callable
from contextlib import suppress

import typer
from rich.console import Console
from rich.text import Text

from semantic.drafting.rule_options import BLANK
from semantic.errors import SemanticError
from semantic.model import Json, Temperature
from semantic.model.pointers import format_pointer
from semantic.review.answers import answer_text, read_answer
from semantic.review.counterparts import search_options
from semantic.review.gaps import NewRules, SheetGaps, constant_rule
from semantic.review.pair_view import Option
from semantic.review.session import ReviewSession
from semantic.review.sheets import LineRole

from .review_screen import HELP, Screen, units_of

# As POSIX terminals send them, and as Windows does.
_NAMES = {
    **dict.fromkeys(("\x1b[A", "\x1bOA", "\xe0H", "\x00H"), "up"),
    **dict.fromkeys(("\x1b[B", "\x1bOB", "\xe0P", "\x00P"), "down"),
    **dict.fromkeys(("\x1b[5~", "\xe0I", "\x00I"), "page up"),
    **dict.fromkeys(("\x1b[6~", "\xe0Q", "\x00Q"), "page down"),
    **dict.fromkeys(("\r", "\n"), "enter"),
    **dict.fromkeys(("\x7f", "\x08"), "backspace"),
    "\x1b": "escape",
}
_STEPS = {"up": -1, "down": 1, "page up": -10, "page down": 10}
_LETTER_STEPS = {**_STEPS, "k": -1, "j": 1}


def run_review(session: ReviewSession, saved_in: str) -> None:
    """Returns when the reviewer quits or the last sheet is left."""
    if session.is_over:
        return
    console = Console(force_terminal=True, highlight=False)
    with suppress(KeyboardInterrupt, EOFError), console.screen():
        _KeyLoop(session, Screen(console, saved_in)).run()


class _KeyLoop:
    def __init__(self, session: ReviewSession, screen: Screen) -> None:
        self._session, self._screen = session, screen
        self._actions: dict[str, Callable[[], str]] = {
            "a": lambda: self._confirming(session.line.counterpart, session.accept),
            "r": session.reject,
            "l": session.accept_likely,
            "s": session.skip,
            "n": session.next_sheet,
            "b": session.previous_sheet,
            "u": session.undo,
            "t": self._switch_temperature,
            "p": self._search,
            "/": self._search,
            "d": self._rule_key(lambda gaps: gaps.drop(session.line)),
            "D": self._rule_key(SheetGaps.drop_unmatched),
            "c": self._rule_key(self._constant),
            "m": self._rule_key(self._move),
            "w": self._rule_key(self._drafted),
            "e": lambda: self._page(screen.everything(session)),
            "?": lambda: self._page([Text(line) for line in HELP.splitlines()]),
        }

    def run(self) -> None:
        session, said = self._session, ""
        while not session.is_over:
            self._screen.show_sheet(session, said)
            key, _ = _read_key()
            if key == "q":
                return
            if key in _LETTER_STEPS:
                said = session.move(_LETTER_STEPS[key])
                continue
            self._screen.show_busy()
            if key in self._actions:
                said = self._actions[key]()
            elif picked := {str(at): each for at, each in enumerate(session.next_best(), 1)}.get(key):
                said = self._pick(picked)
            else:
                said = "That key does nothing here; ? lists the keys."

    def _pick(self, option: Option) -> str:
        return self._confirming(option, lambda: self._session.pick(option))

    def _confirming(self, option: Option | None, accept: Callable[[], str]) -> str:
        """A number or a flag that may be misread needs a rule, or outside a pair folder the reviewer's word."""
        session = self._session
        if sign := session.opposite_sense(option):
            if session.gaps:
                return "Not accepted: the two flags may be opposites. Press w or m to say whether they are."
            self._screen.show_question(session, f"{sign}.", "y they mean the same  any other key: back")
            if _read_key()[0] != "y":
                return "Not accepted. To invert a flag, write a rule with values: {true: false, false: true}."
        elif assumption := session.assumption(option):
            if session.gaps:
                return "Not accepted: only one side gives a unit. Press w or m to state the other's."
            self._screen.show_question(session, f"Accepting assumes that {assumption}.", "y it is  any other key: back")
            if _read_key()[0] != "y":
                return "Not accepted. State the unit with semantic load --unit, or in a rule."
        self._screen.show_busy()
        return accept()

    def _switch_temperature(self) -> str:
        units = units_of(self._session.sheet, self._session.line)
        if units is None or units.temperature is None:
            return "These are not two temperatures."
        is_reading = units.temperature == Temperature.READING
        line, other = self._session.line, Temperature.DIFFERENCE if is_reading else Temperature.READING
        return self._confirming(None if line.waits else line.counterpart, lambda: self._session.set_temperature(other))

    def _rule_key(self, rules_of: Callable[[SheetGaps], NewRules | None]) -> Callable[[], str]:
        """`rules_of` gives None where the reviewer backs out."""

        def act() -> str:
            gaps = self._session.gaps
            try:
                rules = rules_of(gaps) if gaps else []
            except SemanticError as error:
                return f"Not written: {error.detail}."
            if rules is None:
                return ""
            self._screen.show_busy()
            return self._session.add_rules(rules)

        return act

    def _constant(self, gaps: SheetGaps) -> NewRules | None:
        line = self._session.line
        place = line.own if line.role is LineRole.NEEDED else self._choose(gaps.places())
        typed = self._read_text(f"The constant for {place.iri}") if place else None
        return None if place is None or typed is None else [constant_rule(gaps.owner, place.iri, typed)]

    def _move(self, gaps: SheetGaps) -> NewRules | None:
        line = self._session.line
        if line.role is not LineRole.FIELD:
            return []
        place = self._choose(gaps.places(line))
        return None if place is None else self._answered(gaps, {"from": format_pointer(line.path), "to": place.iri})

    def _drafted(self, gaps: SheetGaps) -> NewRules | None:
        if (drafted := gaps.drafted(self._session.line)) is None:
            return []
        keys = drafted.keys
        asked = {key: value for key, value in keys.items() if value in (BLANK, {})}
        return self._answered(gaps, keys, asked | ({"values": keys["values"]} if drafted.lacking_rows else {}))

    def _answered(
        self, gaps: SheetGaps, keys: dict[str, Json], asked: dict[str, Json] | None = None
    ) -> NewRules | None:
        """Asks for the keys in `asked`, and for those that the rule leaves open. Each starts as its suggestion."""
        questions = gaps.owner.questions({key: value for key, value in keys.items() if value != BLANK})
        if questions and (choices := dict(enumerate(questions[0].choices.items(), 1))):
            offered = "  ".join(f"{number} {meaning}" for number, (meaning, _) in choices.items())
            self._screen.show_question(self._session, f"{questions[0].cause}.", f"{offered}  any other key: back")
            chosen = {str(number): answer for number, (_, answer) in choices.items()}.get(_read_key()[0])
            return None if chosen is None else [keys | chosen]
        open_ones = {key: value for each in questions for key, value in each.suggested.items()}
        for key, suggested in (open_ones | (asked or {})).items():
            typed = self._read_text(f"The rule's {key}", "" if suggested == BLANK else answer_text(suggested))
            if typed is None:
                return None
            keys = keys | {key: read_answer(key, typed)}
        return [keys]

    def _read_text(self, question: str, text: str = "") -> str | None:
        while True:
            self._screen.show_typing(self._session, f"{question}: {text}")
            key, typed = _read_key()
            if key in ("escape", "enter"):
                return text if key == "enter" else None
            text = text[:-1] if key == "backspace" else text + typed

    def _search(self) -> str:
        chosen = self._choose(self._session.all_options())
        return "" if chosen is None else self._pick(chosen)

    def _choose(self, options: list[Option]) -> Option | None:
        query, at = "", 0
        while True:
            hits = search_options(options, query)
            at = max(min(at, len(hits) - 1), 0)
            self._screen.show_search(self._session, query, hits, at, len(options))
            key, typed = _read_key()
            if key == "escape":
                return None
            if key == "enter" and hits:
                return hits[at]
            if key in _STEPS:
                at += _STEPS[key]
            else:
                query, at = query[:-1] if key == "backspace" else query + typed, 0

    def _page(self, lines: list[Text]) -> str:
        top = 0
        while True:
            top = self._screen.show_page(lines, top)
            key, _ = _read_key()
            if key not in _LETTER_STEPS:
                return ""
            top += _LETTER_STEPS[key]


def _read_key() -> tuple[str, str]:
    """Its name, and the text that it types. Keys pressed before the screen was drawn are dropped."""
    pressed = typer.getchar()
    if not pressed:
        raise EOFError
    if pressed in _NAMES:
        return _NAMES[pressed], ""
    # Pasted text comes in one piece, and is no command.
    return pressed if len(pressed) == 1 else "", pressed if pressed.isprintable() else ""
