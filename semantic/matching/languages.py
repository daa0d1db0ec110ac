"""Whether two ontologies can be read side by side."""

from semantic.model import Ontology

from .embeddings import DEFAULT_MODEL
from .terms import language_of

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def language_warnings(source: Ontology, target: Ontology, model: object) -> list[str]:
    ones, others = _languages(source), _languages(target)
    if ones & others or model not in (None, DEFAULT_MODEL):
        return []
    return [
        f"the two sides share no language ({source.name}: {', '.join(sorted(ones))}; "
        f"{target.name}: {', '.join(sorted(others))}), so most matches will be missed; install the "
        f"sentence-transformers extra and pass the model {MULTILINGUAL_MODEL}"
    ]


def _languages(ontology: Ontology) -> set[str]:
    """Names without a language tag count as English where no name has one."""
    terms = [*ontology.concepts.values(), *ontology.properties.values()]
    return {language_of(text) for term in terms for text in term.labels + term.synonyms} - {""} or {"en"}
