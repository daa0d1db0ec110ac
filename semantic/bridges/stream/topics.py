"""The three topics of a bridge: how each kind of broker writes them, and where a message's translation goes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from semantic import limits
from semantic.errors import Code, SemanticError

_PLACEHOLDER = re.compile(r"\{([0-9]{1,3})\}")


@dataclass(frozen=True, slots=True)
class TopicSyntax:
    separator: str
    one: str
    rest: str
    """The wildcards for one level, and for all that remain."""
    rest_may_be_none: bool
    bad_level: re.Pattern[str]
    """Is found in a level on which nobody can publish."""
    reserved: tuple[str, ...]
    """How the broker's own topics begin."""

    def overlap(self, one: Sequence[str], other: Sequence[str]) -> bool:
        """Whether some topic matches both filters, which are given as levels.

        >>> MQTT.overlap(["a", "#"], ["a"]), NATS.overlap(["a", ">"], ["a"]), MQTT.overlap(["+", "b"], ["a", "+"])
        (True, False, True)
        """
        for levels in zip_longest(one, other):
            if self.rest in levels:
                return self.rest_may_be_none or None not in levels
            if None in levels or (levels[0] != levels[1] and self.one not in levels):
                return False
        return True

    def fault_in(self, topic: str) -> str | None:
        """Why the bridge can't publish on this topic."""
        levels = topic.split(self.separator)
        if not topic or any(map(self.bad_level.search, levels)):
            return "it is empty, or has a level with a wildcard or with characters that the broker does not allow"
        if topic.startswith(self.reserved):
            return f"topics that begin with {' or '.join(self.reserved)} are the broker's own"
        if len(levels) > limits.TOPIC_LEVELS or len(topic.encode()) > limits.TOPIC_BYTES:
            return f"it has more than {limits.TOPIC_LEVELS} levels or {limits.TOPIC_BYTES:,} bytes"
        return None


_UNPRINTABLE = r"\x00-\x1f\x7f-\x9f\ud800-\udfff"
MQTT = TopicSyntax("/", "+", "#", True, re.compile(rf"[+#{_UNPRINTABLE}]"), ("$",))
NATS = TopicSyntax(".", "*", ">", False, re.compile(rf"^[*>]?$|[\s{_UNPRINTABLE}]"), ("$", "_INBOX"))


class Topics:
    """In `write`, the level `{1}` stands for what the first wildcard of `read` matched.

    >>> Topics(MQTT, "sensors/+/raw/#", "plant/{1}/{2}", "rejected").target_of("sensors/s1/raw/air/in")
    'plant/s1/air/in'
    """

    def __init__(self, syntax: TopicSyntax, read: str, write: str, rejected: str) -> None:
        self.syntax, self.read, self.write, self.rejected = syntax, read, write, rejected
        self.read_levels = read.split(syntax.separator)
        self._wildcards = [at for at, level in enumerate(self.read_levels) if level in (syntax.one, syntax.rest)]
        self._check_read()
        self._template = [self._read_level(level) for level in write.split(syntax.separator)]
        self.write_levels = [self.read_levels[each] if isinstance(each, int) else each for each in self._template]
        """As a filter for all that the bridge may write."""
        self._is_fixed = all(isinstance(each, str) for each in self._template)
        self._check_outputs()

    def target_of(self, topic: str) -> str:
        """Raises where what the wildcards matched makes no topic to publish on."""
        if self._is_fixed:
            return self.write
        sent, levels = topic.split(self.syntax.separator), []
        for each in self._template:
            if isinstance(each, str):
                levels.append(each)
            else:
                levels += sent[each:] if self.read_levels[each] == self.syntax.rest else sent[each : each + 1]
        target = self.syntax.separator.join(levels)
        if fault := self.syntax.fault_in(target):
            raise SemanticError(Code.MALFORMED_MESSAGE, f"this topic makes no target out of {self.write}: {fault}")
        return target

    def _check_read(self) -> None:
        syntax = self.syntax
        if syntax.rest in self.read_levels[:-1]:
            raise _bad("--read", self.read, f"{syntax.rest} can only be the last level")
        if self.read.startswith("$share/"):
            raise _bad("--read", self.read, "give the topic alone, and its group as --group")
        if syntax is NATS and {MQTT.one, MQTT.rest} & set(re.split("[./]", self.read)):
            raise _bad("--read", self.read, "NATS writes its wildcards as * and >, between dots")
        example = ("x" if at in self._wildcards else level for at, level in enumerate(self.read_levels))
        # The broker's own topics may be read.
        if fault := syntax.fault_in(syntax.separator.join(example).lstrip("$")):
            raise _bad("--read", self.read, f"{fault}; a wildcard is a whole level")

    def _read_level(self, level: str) -> str | int:
        """A level of `write`: its text, or the position in `read` of the wildcard that it stands for."""
        if level in (self.syntax.one, self.syntax.rest):
            raise _bad("--write", self.write, "write {1} for what the first wildcard of --read matched, and so on")
        if "{" not in level and "}" not in level:
            return level
        if not (placeholder := _PLACEHOLDER.fullmatch(level)):
            raise _bad("--write", self.write, "a placeholder is a wildcard's number as a whole level, such as {1}")
        if not 1 <= int(placeholder[1]) <= len(self._wildcards):
            raise _bad("--write", self.write, f"--read {self.read} has no wildcard number {placeholder[1]}")
        return self._wildcards[int(placeholder[1]) - 1]

    def _check_outputs(self) -> None:
        syntax, rejected = self.syntax, self.rejected.split(self.syntax.separator)
        if syntax.rest in self.write_levels[:-1]:
            raise _bad("--write", self.write, f"what {syntax.rest} matched may be several levels, so it comes last")
        if _PLACEHOLDER.search(self.rejected):
            raise _bad("--rejected", self.rejected, "it is one fixed topic; each rejection names where it came from")
        for flag, topic, levels in (
            ("--write", self.write, self.write_levels),
            ("--rejected", self.rejected, rejected),
        ):
            if fault := syntax.fault_in(topic):
                raise _bad(flag, topic, fault)
            if syntax.overlap(self.read_levels, levels):
                raise _bad(flag, topic, f"--read {self.read} matches it, so the bridge would read its own output")
        if syntax.overlap(self.write_levels, rejected):
            raise _bad("--rejected", self.rejected, f"--write {self.write} matches it, so receivers would read it")


def _bad(flag: str, topic: str, cause: str) -> SemanticError:
    return SemanticError(Code.BAD_USAGE, f"{flag} {topic}: {cause}")
