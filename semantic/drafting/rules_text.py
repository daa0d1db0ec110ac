"""Edits one entry of a rules file as text, so that people's comments and layout stay and a diff is small."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from semantic._util.document import Document
from semantic._util.yaml_lines import rule_line
from semantic._util.yaml_reader import read_yaml
from semantic.errors import Code, SemanticError
from semantic.model import Json, Rule, RuleEntry, Rules
from semantic.rules import load_rules

from .entry_draft import GAP, OTHER_WAY, DraftedRule

_MARKED = re.compile(rf"\s*# - (\{{.*?\}})  # (?:{GAP}|{OTHER_WAY}$)")
_DRAFT_MARK = re.compile(r"\s+draft: *true\b")
_RULES_KEY = re.compile(r"(\s*(?:- )?)rules: *(\[\])?\s*(?:#.*)?$")


class EntryText:
    def __init__(self, rules: Rules, entry: RuleEntry) -> None:
        self._rules, self._entry = rules, entry
        self._newline = "\r\n" if "\r\n" in rules.text else "\n"
        lines = rules.text.replace("\r\n", "\n").split("\n")
        start = (entry.line or 1) - 1
        end = min((each.line - 1 for each in rules.entries if each.line and each.line - 1 > start), default=len(lines))
        # A comment at the margin is about the next entry.
        while end > start + 1 and not (lines[end - 1].strip() and lines[end - 1].startswith(" ")):
            end -= 1
        self._before, self._lines, self._after = lines[:start], lines[start:end], lines[end:]

    @property
    def is_bare(self) -> bool:
        """Whether it has neither a rule nor a comment."""
        return not (self._entry.rules or any("#" in line for line in self._lines))

    def with_rules(self, added: Sequence[dict[str, Json]], notes: Sequence[str] = ()) -> Rules:
        """Approves the entry, and puts the rules after those that it has, each with any note."""
        entry, new = self._entry, [rule_line(keys, notes[at : at + 1]) for at, keys in enumerate(added)]
        if entry.draft and entry.rules:
            detail = "this draft holds rules that nobody has approved; check them and delete its `draft: true` first"
            raise SemanticError(Code.BAD_RULES, detail, self._rules.file, entry.line)
        lines = self._opened([line for line in self._lines if not _DRAFT_MARK.match(line)])
        at = len(lines)
        while lines[at - 1].lstrip().startswith("#") or not lines[at - 1].strip():
            at -= 1
        lines[at:at] = [self._indent(lines) + line for line in new]
        expected = replace(entry, draft=False, rules=(*entry.rules, *map(parsed_rule, added)))
        if (edited := self._checked(lines, expected)) is None:
            detail = f"a rule can't be added to an entry that is laid out like this; add it yourself: {' '.join(new)}"
            raise SemanticError(Code.BAD_RULES, detail, self._rules.file, entry.line)
        return edited

    def without_rule(self, rule: Rule) -> Rules:
        first = (rule.line or 0) - (self._entry.line or 1)
        end, depth = first + 1, _depth(self._lines[first])
        while end < len(self._lines) and _depth(self._lines[end]) > depth:
            end += 1
        expected = replace(self._entry, rules=tuple(each for each in self._entry.rules if each is not rule))
        if (edited := self._checked(self._lines[:first] + self._lines[end:], expected)) is None:
            detail = "this rule is to be replaced, which can't be done where it is laid out like this; edit it yourself"
            raise SemanticError(Code.BAD_RULES, detail, self._rules.file, rule.line)
        return edited

    def with_gaps(self, gaps: Sequence[DraftedRule]) -> Rules:
        """Takes out the marks of the gaps that are settled, and marks the new ones. Other marks stay as they are."""
        wanted = {_subject(each.keys): each for each in gaps}
        marked = [(line, _marked_subject(line)) for line in self._lines]
        lines = [line for line, subject in marked if subject is None or subject in wanted]
        present = {subject for _, subject in marked}
        if new := [each.as_gap for subject, each in wanted.items() if subject not in present]:
            lines += [self._indent(lines) + line for line in new]
        return self._checked(lines, self._entry) or self._rules

    def removed(self) -> Rules:
        return reread(self._rules, self._newline.join([*self._before, *self._after[self._after[:1] == [""] :]]))

    def _opened(self, lines: list[str]) -> list[str]:
        """With a `rules` key below which a list can follow."""
        if not any(map(_RULES_KEY.match, lines)):
            return [*lines, " " * (lines[0].find("-") + 2) + "rules:"]
        return [line.replace(" []", "", 1) if (key := _RULES_KEY.match(line)) and key[2] else line for line in lines]

    def _indent(self, lines: list[str]) -> str:
        first = self._entry.rules[0].line if self._entry.rules else None
        written = self._rules.text.split("\n")[first - 1] if first else ""
        if written.lstrip().startswith("-"):
            return written[: written.index("-")]
        return " " * (next((len(key[1]) for key in map(_RULES_KEY.match, lines) if key), 2) + 2)

    def _checked(self, lines: list[str], expected: RuleEntry) -> Rules | None:
        """The edited file, if it reads as it was meant to."""
        with suppress(SemanticError):
            edited = reread(self._rules, self._newline.join([*self._before, *lines, *self._after]))
            meant = (expected if each is self._entry else each for each in self._rules.entries)
            if [*map(_without_lines, edited.entries)] == [*map(_without_lines, meant)]:
                return edited
        return None


def with_entry(rules: Rules, lines: Sequence[str]) -> Rules:
    """With a new last entry."""
    newline = "\r\n" if "\r\n" in rules.text else "\n"
    before = [rules.text.rstrip(), ""] if rules.text.strip() else []
    try:
        return reread(rules, newline.join([*before, *lines, ""]))
    except SemanticError:
        detail = "an entry can't be added to a file that is laid out like this; start each with `- from:` at the margin"
        raise SemanticError(Code.BAD_RULES, detail, rules.file) from None


def parsed_rule(keys: dict[str, Json]) -> Rule:
    try:
        rules = reread(Rules(), f"- from: a\n  to: b\n  rules:\n  {rule_line(keys)}")
    except SemanticError as error:
        raise SemanticError(error.code, error.detail) from None  # No file holds it.
    return replace(rules.entries[0].rules[0], line=None)


def reread(rules: Rules, text: str) -> Rules:
    return load_rules(Document(rules.file or "rules", text.encode(errors="replace")))


def written_as(rules: Rules, rule: Rule) -> str:
    """Its first line."""
    return rules.text.split("\n")[(rule.line or 1) - 1].strip().removeprefix("- ")


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _without_lines(entry: RuleEntry) -> RuleEntry:
    return replace(entry, line=None, rules=tuple(replace(each, line=None) for each in entry.rules))


def _subject(keys: dict[str, Json]) -> str:
    return repr((keys.get("from"), keys.get("to")))


def _marked_subject(line: str) -> str | None:
    with suppress(SemanticError):
        if marked := _MARKED.match(line):
            return _subject(read_yaml(Document("mark.yaml", marked[1].encode())))
    return None
