"""A first draft of a rules file, for a person to mend and approve."""

from .drafts import draft_rules

__all__ = ["draft_rules"]
