"""The languages that two sides are written in, and whether a model can bridge them."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from semantic.model import Ontology, Term

from .background import common_words
from .embeddings import Embedder
from .term_index import description_of, label_of, language_of
from .words import Phrase, words_of

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_TRANSLATIONS = {"dog": "Hund", "kitchen": "cocina", "water": "вода", "teacher": "老师"}
_TRANSLATED = 0.4
"""How much closer a multilingual model finds a word's translation than another word's."""
_SAMPLED_TERMS = 300
_FEWEST_WORDS = 8
_ENGLISH_SHARE = 0.25
"""A text with this share of common English words needs no closer look."""
_SURE = 0.6
_SHARED_WORDS = 0.25
"""Two sides that share more of their words have a language in common, whatever it is."""


def language_warnings(source: Ontology, target: Ontology, embedder: Embedder | None) -> list[str]:
    ours, theirs = set(_sampled_words(source)), set(_sampled_words(target))
    is_tagged = any(map(_tags, (*_terms(source), *_terms(target))))
    if not is_tagged and len(ours & theirs) >= _SHARED_WORDS * min(len(ours), len(theirs)):
        return []
    ones, others = (set().union(*languages_of_terms(side, _terms(side))) or {"en"} for side in (source, target))
    if ones & others or (embedder and reads_other_languages(embedder)):
        return []
    return [
        f"the two sides share no language ({source.name}: {', '.join(sorted(ones))}; "
        f"{target.name}: {', '.join(sorted(others))}), so most matches will be missed; install the "
        f"sentence-transformers extra and pass the model {MULTILINGUAL_MODEL}"
    ]


def languages_of_terms(ontology: Ontology, terms: Iterable[Term]) -> list[set[str]]:
    """By the tags of each term's names. Where they have none, it is the ontology's."""
    usual = set().union(*map(_tags, _terms(ontology))) or {_language_of(_sampled_words(ontology))}
    return [_tags(term) or usual for term in terms]


def reads_other_languages(embedder: Embedder) -> bool:
    cosines = embedder.embed([*_TRANSLATIONS]) @ embedder.embed([*_TRANSLATIONS.values()]).T
    return bool(cosines.diagonal().mean() - cosines[::-1].diagonal().mean() > _TRANSLATED)


def _terms(ontology: Ontology) -> list[Term]:
    return [*ontology.concepts.values(), *ontology.properties.values()]


def _tags(term: Term) -> set[str]:
    return {language_of(text) for text in term.labels + term.synonyms} - {""}


def _sampled_words(ontology: Ontology) -> Phrase:
    terms = _terms(ontology)
    sample = islice(terms, 0, None, 1 + len(terms) // _SAMPLED_TERMS)
    words = words_of(" ".join(f"{label_of(term)} {description_of(term)[:100]}" for term in sample))
    return tuple(word for word in words if word.isalpha() and (len(word) > 2 or not word.isascii()))


@lru_cache(maxsize=4)
def _language_of(words: Phrase) -> str:
    """English, unless they are plainly something else."""
    if len(set(words)) < _FEWEST_WORDS or sum(map(common_words().__contains__, words)) >= _ENGLISH_SHARE * len(words):
        return "en"
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # Its tables are large, and seldom needed.

    language, probability = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True).classify(" ".join(words))
    return str(language) if probability >= _SURE and language != "la" else "en"  # Science names things in Latin.
