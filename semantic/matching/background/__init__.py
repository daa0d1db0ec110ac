"""What is known before two ontologies meet: synonyms, abbreviations, opposites and the words for secrets."""

from .thesaurus import Background, Link

__all__ = ["Background", "Link"]
