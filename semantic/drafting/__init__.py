"""A first draft of a rules file, for a person to correct and approve."""

from .drafts import draft_rules

__all__ = ["draft_rules"]
