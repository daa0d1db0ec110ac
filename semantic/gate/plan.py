"""The compiled plan for a pair of ontologies: for each of the sender's concepts, its target and its step."""

from dataclasses import dataclass

from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Alignment, Concept, Json, Ontology, Rules
from semantic.model.operation_rows import operations_of
from semantic.model.wording import listing, show

from .compiler import Compiler
from .routes import Route, Routes
from .rules.binding import BoundRule, bind, bind_rule
from .rules.reshaping import Reshaping
from .sides import Nowhere, Side
from .trail import Step


@dataclass(frozen=True, slots=True)
class ConceptPlan:
    target: Concept
    step: Step
    rules: tuple[BoundRule, ...]
    source_key: str
    target_key: str
    """The keys that name the two concepts."""


class Plan:
    def __init__(self, source: Ontology, target: Ontology, alignment: Alignment, rules: Rules) -> None:
        self.entries = bind(rules, source, target)
        self._alignment = alignment.between(source, target)
        self._limits = {row.operation for row in self._alignment if row.operation}
        self._ruled = {iri: each.target.iri for iri, each in self.entries.items()}
        self.routes = Routes(source, target, self._alignment.within(), self._ruled)
        self.compiler = Compiler(self.routes)
        self.unused_rows = len(alignment) - len(self._alignment)
        self.by_name: dict[str, ConceptPlan] = {}

    def named(self, name: Json) -> ConceptPlan:
        """Raises for a concept that is unknown, faulty or has no way to the receiver."""
        if not isinstance(name, str) or name not in self.by_name:
            self.by_name[name] = self.for_concept(self.concept_named(name))
        return self.by_name[name]

    def for_concept(self, concept: Concept) -> ConceptPlan:
        compiler = self._compiler_for(concept)
        route = compiler.routes.concept(concept)
        if concept.fault:
            raise SemanticError(concept.fault.code, f"the sender's {concept.name} is faulty: {concept.fault.detail}")
        if isinstance(route, Nowhere):
            raise SemanticError(route.code, route.detail)
        target = route.target
        if target.fault:
            raise SemanticError(
                Code.UNALIGNED_CONCEPT, f"the receiver's {target.name} is faulty: {target.fault.detail}"
            )
        sender = Side.root(self.routes.source, "sender", concept)
        receiver = Side.root(self.routes.target, "receiver", target)
        rules = self._rules_for(concept, route, sender, receiver)
        step = Reshaping(compiler, sender, receiver, rules) if rules else compiler.step(sender, receiver)
        return ConceptPlan(target, step, rules, concept.type_key, target.type_key)

    def _compiler_for(self, concept: Concept) -> Compiler:
        """An operation with mappings of its own shares no steps with the others."""
        if not self._limits:
            return self.compiler
        source, target = self.routes.source, self.routes.target
        certain, possible = operations_of(source, concept)
        route = Routes(source, target, self._alignment.within(certain, possible), self._ruled).concept(concept)
        if isinstance(route, Route):
            their_certain, their_possible = operations_of(target, route.target)
            certain, possible = certain | their_certain, possible | their_possible
        if self._limits.isdisjoint(certain | possible):
            return self.compiler
        return Compiler(Routes(source, target, self._alignment.within(certain, possible), self._ruled))

    def _rules_for(self, concept: Concept, route: Route, sender: Side, receiver: Side) -> tuple[BoundRule, ...]:
        """A concept that uses an ancestor's mapping uses its rules too, or a dropped field would get through."""
        ruled = [iri for iri in route.through if iri in self.entries]
        rules = tuple(rule for iri in ruled for rule in self.entries[iri].rules)
        if ruled in ([], [concept.iri]):
            return rules
        reason = "several of its ancestors have rules"
        if len(ruled) == 1:
            try:
                return tuple(bind_rule(bound.rule, sender, receiver) for bound in rules)
            except SemanticError as error:
                reason = f"its ancestor's rules don't fit it ({error.detail})"
        detail = f"{concept.name} can't be delivered: {reason}; give it an entry of its own"
        raise SemanticError(Code.UNALIGNED_CONCEPT, detail)

    def message_concepts(self) -> list[Concept]:
        return [each for each in self.routes.source.concepts.values() if each.is_message]

    def concept_named(self, name: Json) -> Concept:
        source = self.routes.source
        found = source.named(name) if isinstance(name, str) else []
        if len(found) == 1:
            return found[0]
        if found:
            detail = f"several concepts of {source.name} are called {show(name)}: {listing(c.iri for c in found)}"
            raise SemanticError(Code.UNKNOWN_CONCEPT, detail)
        names = [concept.name for concept in self.message_concepts()]
        hint = (did_you_mean(name, names) if isinstance(name, str) else "") or f"; it has {listing(names) or 'none'}"
        if name is None:
            raise SemanticError(Code.UNKNOWN_CONCEPT, f'the content needs a "type": a concept of {source.name}{hint}')
        raise SemanticError(Code.UNKNOWN_CONCEPT, f"{source.name} has no concept {show(name)}{hint}")
