"""Learnt rules in a rules file. Each line ends in a checksum, and one that a person has edited is theirs."""

import re
import zlib
from collections.abc import Iterable, Sequence

from semantic._util.yaml_lines import rule_line, scalar
from semantic.drafting.rules_text import EntryText, reread, with_entry
from semantic.model import RuleEntry, Rules
from semantic.model.pointers import Pointer, field_names
from semantic.rules import RejectRule, RuleKind

from .program import LearntRule

_LEARNT = re.compile(r"\s*(- \{.*\})  # learnt ([0-9a-f]{4})(?::.*)?\s*")


def without_learnt(rules: Rules) -> Rules:
    def is_learnt(line: str) -> bool:
        found = _LEARNT.fullmatch(line)
        return found is not None and found[2] == _checksum(found[1])

    return reread(rules, "\n".join(line for line in rules.text.split("\n") if not is_learnt(line)))


def entry_for(rules: Rules, name: str) -> RuleEntry | None:
    return next((each for each in rules.entries if each.source == name and not each.draft), None)


def with_learnt(rules: Rules, source: str, target: str, learnt: Iterable[LearntRule]) -> Rules:
    """After the rules that people wrote for that concept."""
    keys = list({rule_line(each): each for each in map(LearntRule.written, learnt)}.values())
    notes = [f"learnt {_checksum(rule_line(each))}{_remark(each)}" for each in keys]
    if entry := entry_for(rules, source):
        return EntryText(rules, entry).with_rules(keys, notes)
    lines = (f"    {rule_line(each, [note])}" for each, note in zip(keys, notes, strict=True))
    return with_entry(rules, [f"- from: {scalar(source)}", f"  to: {scalar(target)}", "  rules:", *lines])


def is_written_in(lines: Iterable[str], rule: LearntRule) -> bool:
    return any((found := _LEARNT.fullmatch(line)) and found[1] == rule_line(rule.written()) for line in lines)


class PeoplesRules:
    """The places that the learner leaves to them."""

    def __init__(self, entry: RuleEntry | None) -> None:
        rules: Sequence[RuleKind] = [each for each in (entry.rules if entry else ()) if isinstance(each, RuleKind)]
        beside = ((*rule.targets[0][:-1], name) for rule in rules for name, _ in rule.beside)
        self._filled = {field_names(each) for each in (*(to for rule in rules for to in rule.targets), *beside)}
        tested = (rule.when[0].pointer for rule in rules if isinstance(rule, RejectRule) and rule.when)
        self._read = {field_names(each) for each in (*(one for rule in rules for one in rule.sources), *tested)}

    def fill(self, target: Pointer) -> bool:
        return field_names(target) in self._filled

    def settle(self, guard: LearntRule) -> bool:
        return bool(guard.when) and field_names(guard.when[0].pointer) in self._read


def _remark(keys: dict[str, object]) -> str:
    is_assumed = "value" in keys and not keys.keys() & {"when", "unless"}
    return ": taken for a constant, as no example has another value" * is_assumed


def _checksum(line: str) -> str:
    return f"{zlib.crc32(line.encode(errors='replace')):08x}"[:4]
