"""The conversation with a reviewer: draw the screen, read a key, do what it says."""

from collections.abc import Callable
from contextlib import suppress

import typer
from rich.console import Console
from rich.text import Text

from semantic.drafting.entry_draft import BLANK
from semantic.model import Temperature
from semantic.model.pointers import format_pointer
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
            "a": session.accept,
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
                said = session.pick(picked)
            else:
                said = "That key does nothing here; ? lists the keys."

    def _switch_temperature(self) -> str:
        units = units_of(self._session.sheet, self._session.line)
        if units is None or units.temperature is None:
            return "These are not two temperatures."
        is_reading = units.temperature == Temperature.READING
        return self._session.set_temperature(Temperature.DIFFERENCE if is_reading else Temperature.READING)

    def _rule_key(self, rules_of: Callable[[SheetGaps], NewRules | None]) -> Callable[[], str]:
        """`rules_of` gives None where the reviewer backs out."""

        def act() -> str:
            gaps = self._session.gaps
            rules = rules_of(gaps) if gaps else []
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
        return None if place is None else [{"from": format_pointer(line.path), "to": place.iri}]

    def _drafted(self, gaps: SheetGaps) -> NewRules | None:
        if (drafted := gaps.drafted(self._session.line)) is None:
            return []
        keys = dict(drafted.keys)
        for key in [key for key in keys if keys[key] == BLANK]:
            if (typed := self._read_text(f"The rule's {key}")) is None:
                return None
            keys[key] = typed
        return [keys]

    def _read_text(self, question: str) -> str | None:
        text = ""
        while True:
            self._screen.show_sheet(self._session, "", typing=f"{question}: {text}")
            key, typed = _read_key()
            if key in ("escape", "enter"):
                return text if key == "enter" else None
            text = text[:-1] if key == "backspace" else text + typed

    def _search(self) -> str:
        chosen = self._choose(self._session.all_options())
        if chosen is None:
            return ""
        self._screen.show_busy()
        return self._session.pick(chosen)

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
