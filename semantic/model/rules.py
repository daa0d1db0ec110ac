"""Rules that reshape messages, for one direction."""

from dataclasses import dataclass, field

from .pointers import Pointer


@dataclass(frozen=True, slots=True)
class Rule:
    """What every rule has. Its kind is its class, one of `semantic.rules.kinds`."""

    sources: tuple[Pointer, ...] = ()
    targets: tuple[Pointer, ...] = ()
    line: int | None = None
    file: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class RuleEntry:
    """Maps one of the sender's concepts to one of the receiver's, both named as a message would."""

    source: str
    target: str
    rules: tuple[Rule, ...] = ()
    draft: bool = False
    """Marked `draft: true`: it does not act until a person removes the mark."""
    line: int | None = None
    waits: str = field(default="", compare=False)
    """Why a store holds it back. Until a person has checked it, messages that it would act on are rejected."""

    @property
    def acts(self) -> bool:
        """Whether it does more than map its two concepts."""
        return not self.draft and bool(self.rules or self.waits)


@dataclass(frozen=True, slots=True)
class Rules:
    """A parsed rules file, or with `Rules()` no rules."""

    entries: tuple[RuleEntry, ...] = ()
    file: str | None = None
    text: str = field(default="", repr=False)
    """As written, with its comments: this is what the store keeps."""
