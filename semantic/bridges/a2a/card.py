"""The upstream agent's card, in the caller's vocabulary."""

from collections.abc import Iterator

from a2a.types import AgentCard, AgentExtension, AgentInterface, AgentSkill
from a2a.utils.constants import PROTOCOL_VERSION_0_3, PROTOCOL_VERSION_1_0, TransportProtocol

from semantic._util.json_codec import write_json
from semantic.errors import Code, SemanticError
from semantic.gate import Compatibility, loosely
from semantic.model import Concept, Ontology, Text
from semantic.model.wording import listing
from semantic.ontology import example_content
from semantic.translator import Translator

from .message_parts import EXTENSION, JSON
from .upstream import Upstream

ONTOLOGY_PATH = "/ontology.ttl"
TURTLE = "text/turtle"
_TEXT = "text/plain"
_TOKEN_SCHEME = "semanticToken"
_MOST_REASONS = 5


def offered_skills(translator: Translator, card: AgentCard) -> tuple[list[tuple[Concept, AgentSkill]], list[str]]:
    """The caller's concepts that can pass, each with the upstream skill that it reaches, and warnings."""
    pair, gate = translator.pair, translator.calls
    skills = dict(_skills_by_concept(card, pair.target))
    replies = pair.source.replies | pair.target.replies
    concepts = [each for each in translator.operations if each.iri not in replies]
    found, warnings = [], []
    for concept, report in zip(concepts, gate.compat(each.iri for each in concepts), strict=True):
        target = gate.target_of(concept.iri)
        if target is None or report.passes == "never":
            warnings.append(f"{concept.name} is not offered: {_reasons(report)}")
        # Where no skill is named like a concept, the card can't say which concepts the agent serves.
        elif target.iri in replies or (skills and target.iri not in skills):
            warnings.append(f"{concept.name} is not offered: {target.name} is not a skill of the agent")
        else:
            found.append((concept, skills.get(target.iri, AgentSkill())))
            warnings += [f"{concept.name}: {each.path}: {each.detail}" for each in report.differing_defaults]
            warnings += _reply_warnings(concept, target, translator)
    if not found:
        start = f"no concept of {pair.source.name} can reach a skill of the agent; `semantic compat` says more"
        raise SemanticError(Code.NOTHING_PASSES, "\n  ".join([start, *gate.warnings, *warnings[:_MOST_REASONS]]))
    return found, warnings


def proxy_card(
    upstream: Upstream, translator: Translator, skills: list[tuple[Concept, AgentSkill]], url: str, *, free_text: bool
) -> AgentCard:
    """Leaves out what would bypass the gate or be untrue: addresses, push notifications and signatures."""
    theirs = upstream.card
    card = AgentCard(
        name=theirs.name,
        description=theirs.description,
        version=theirs.version,
        provider=theirs.provider if theirs.HasField("provider") else None,
        supported_interfaces=[
            AgentInterface(url=f"{url}/", protocol_binding=TransportProtocol.JSONRPC, protocol_version=version)
            for version in (PROTOCOL_VERSION_1_0, PROTOCOL_VERSION_0_3)
        ],
        default_input_modes=[JSON, *(mode for mode in theirs.default_input_modes if _passes(mode, free_text))],
        default_output_modes=dict.fromkeys([JSON, *theirs.default_output_modes]),
        skills=[_skill(concept, skill, translator, bool(upstream.forward_headers)) for concept, skill in skills],
    )
    card.capabilities.streaming = theirs.capabilities.streaming
    card.capabilities.extensions.append(_extension(translator.pair.source, [concept for concept, _ in skills], url))
    card.capabilities.extensions.extend(each for each in theirs.capabilities.extensions if each.uri != EXTENSION)
    if upstream.forward_headers:
        card.security_schemes.MergeFrom(theirs.security_schemes)
        card.security_requirements.extend(theirs.security_requirements)
    return card


def require_token(card: AgentCard, upstream: Upstream) -> None:
    """Declares the proxy's token beside each way to authenticate that the agent offers."""
    scheme = card.security_schemes[_TOKEN_SCHEME]
    if "authorization" in upstream.forward_headers:
        scheme.api_key_security_scheme.location, scheme.api_key_security_scheme.name = "header", "Semantic-Token"
    else:
        scheme.http_auth_security_scheme.scheme = "bearer"
    if not card.security_requirements:
        card.security_requirements.add()
    for requirements in (card.security_requirements, *(skill.security_requirements for skill in card.skills)):
        for requirement in requirements:
            requirement.schemes.get_or_create(_TOKEN_SCHEME)


def _reply_warnings(concept: Concept, target: Concept, translator: Translator) -> Iterator[str]:
    for report in translator.replies.compat([target.reply] if target.reply else []):
        if report.passes == "never":
            yield f"{concept.name} will fail after the agent acts, if it answers {report.concept}: {_reasons(report)}"


def _reasons(report: Compatibility) -> str:
    return listing((each.detail for each in report.reasons), most=_MOST_REASONS)


def _passes(mode: str, free_text: bool) -> bool:
    return mode != JSON and (free_text or mode not in (_TEXT, "text"))


def _skills_by_concept(card: AgentCard, ontology: Ontology) -> Iterator[tuple[str, AgentSkill]]:
    by_spelling = {loosely(each.name): each for each in ontology.concepts.values()}
    for skill in card.skills:
        for name in (skill.name, skill.id):
            if concept := next(iter(ontology.named(name)), None) or by_spelling.get(loosely(name)):
                yield concept.iri, skill


def _skill(concept: Concept, theirs: AgentSkill, translator: Translator, secured: bool) -> AgentSkill:
    example = example_content(translator.pair.source, concept)
    name = _first(concept.labels) or concept.name
    return AgentSkill(
        id=concept.name,
        name=name,
        # The upstream skill's description and examples may speak of its own fields and units.
        description=_first(concept.descriptions) or name,
        tags=theirs.tags or [concept.name],
        examples=[] if translator.calls.check_content(example).problems else [write_json(example)],
        security_requirements=theirs.security_requirements if secured else [],
    )


def _first(texts: tuple[Text, ...]) -> str:
    """In English, where there is a choice."""
    return min(texts, key=lambda text: text.language[:2] not in ("", "en"), default=Text("")).value


def _extension(ontology: Ontology, concepts: list[Concept], url: str) -> AgentExtension:
    extension = AgentExtension(
        uri=EXTENSION, description="A data part is an object whose `type` names a concept of this ontology."
    )
    skills = {each.name: each.iri for each in concepts}
    extension.params.update({"name": ontology.name, "url": url + ONTOLOGY_PATH, "mediaType": TURTLE, "skills": skills})
    return extension
