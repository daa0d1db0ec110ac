"""Checks each message between one pair of ontologies."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from semantic import limits, units
from semantic._util.argcheck import expect, one_or_many
from semantic._util.json_codec import written_size
from semantic._util.work_budget import IDLE, ran_out, this_thread
from semantic.acl import envelope_problem
from semantic.acl.envelope import asks
from semantic.errors import Code, SemanticError
from semantic.model import MINTED, Alignment, Concept, Json, Ontology, Problem, Rule, Rules, Status, Verdict
from semantic.model.content import NUMBERS, identity_of, type_key_in
from semantic.model.wording import listing, show

from .compat.report import Analyser, Compatibility, report
from .compiler import ConceptPlan, Planner
from .envelopes import check_in_envelope
from .json_ld import JsonLdReading, may_be_json_ld
from .lookup import how_to_confirm
from .state import CheckState, LimitError

_PAST_A_LIMIT = "the translated content passed a limit on problems, depth or time; send fewer or simpler values"
# With no more than these, a message can't grow by much. A rule can copy a long value, and a mapping can't.
_FEW_WRITES, _FEW_CHANGES = 16, 256


class Gate:
    """Passes, translates or rejects messages from the ontology `source` to `target`. Threads may share one.

    It raises only for rules that don't fit the ontologies. `opposite_rules` are those from `target` to `source`: a
    value that they change does not come back unchanged. With `free_text`, the receiver reads requests that are plain
    text. A gate may be shared between threads.
    """

    def __init__(
        self,
        source: Ontology,
        target: Ontology,
        alignment: Alignment,
        rules: Rules | None = None,
        *,
        opposite_rules: Rules | None = None,
        free_text: bool = False,
    ) -> None:
        rules, opposite_rules = rules or Rules(), opposite_rules or Rules()
        expect(source, Ontology, "source must be what semantic.load returns")
        expect(target, Ontology, "target must be what semantic.load returns")
        expect(alignment, Alignment, "alignment must be what semantic.align or load_alignment returns")
        expect(rules, Rules, "rules must be what semantic.load_rules returns")
        expect(opposite_rules, Rules, "opposite_rules must be what semantic.load_rules returns")
        units.prepare()
        self._planner = self._plan(source, target, alignment, rules, opposite_rules)
        self._source = source
        self._free_text = free_text
        # To a schema, "@context" is a key like any other.
        self._reads_json_ld = not all(iri.startswith(MINTED) for iri in source.concepts)
        self._has_contexts = bool(source.contexts)
        self.warnings = _warnings(self._planner, alignment, rules)

    def _plan(self, source: Ontology, target: Ontology, alignment: Alignment, rules: Rules, opposite: Rules) -> Planner:
        return Planner(source, target, alignment, rules, opposite)

    def check(self, message: Json) -> Verdict:
        """Checks the envelope and its content. It never raises, and never alters the message."""
        if problem := envelope_problem(message):
            return Verdict("rejected", problems=[problem])
        # Three parameters are required, so any that speaks of the content is a fifth.
        if len(message) > 4:
            return check_in_envelope(message, self._source, self.check_content)
        return self._check_content(message.get("content"), message["performative"], self._reads_json_ld)

    def check_content(self, content: Json, performative: str = "request") -> Verdict:
        """Checks content that comes without an envelope, and names its concept."""
        return self._check_content(content, performative, self._reads_json_ld)

    def _check_content(self, content: Json, performative: str, reads_json_ld: bool) -> Verdict:
        if not isinstance(content, dict):
            return self._check_untyped(content, performative)
        if reads_json_ld and "@context" in content:
            return self._check_json_ld(content, performative)
        fields, key = {**content}, type_key_in(content)
        name = fields.pop(key, None)
        try:
            plan = self._planner.named(name)
        except SemanticError as error:
            verdict = self._rejection([Problem(error.code, "/type", error.detail)], name)
        else:
            if plan.entity and plan.entity.source_name and (key == "type" or plan.entity.names_source):
                fields.setdefault("type", plan.entity.source_name)
            elif key != plan.source_key and fields.get("type") == name:
                del fields["type"]
            verdict = self._check(plan, name, fields, content, key)
            verdict.via = plan.via
        if verdict.problems and reads_json_ld and (self._has_contexts or may_be_json_ld(content)):
            as_json_ld = self._check_json_ld(content, performative)
            return verdict if as_json_ld.problems and not may_be_json_ld(content) else as_json_ld
        return verdict

    def _check_json_ld(self, content: dict[str, Json], performative: str) -> Verdict:
        reading = JsonLdReading(self._planner.lookup.source, content)
        if reading.problems:
            return Verdict("rejected", problems=reading.problems)
        verdict = self._check_content(reading.content, performative, reads_json_ld=False)
        return reading.explained(verdict).through(verdict.via)

    def check_fields(self, concept: Concept | str, fields: Json, *, request: Json = None) -> Verdict:
        """Checks the bare fields of a concept, such as a tool's arguments.

        Neither `fields` nor the verdict's content names a concept, so `type` and `@type` are ordinary fields.
        For a reply, `request` is the call that it answers, which rules may read.
        """
        name = concept.name if isinstance(concept, Concept) else concept
        try:
            plan = self._planner.named(concept.iri if isinstance(concept, Concept) else concept)
        except SemanticError as error:
            return self._rejection([Problem(error.code, "/type", error.detail)], name)
        if not isinstance(fields, dict):
            return Verdict.rejection(Code.WRONG_TYPE, "", f"the fields of {name} must be an object, not {show(fields)}")
        return self._check(plan, name, fields, fields, None, request).through(plan.via)

    def target_of(self, concept: str) -> Concept | None:
        """The receiver's concept that one of the sender's becomes."""
        with suppress(SemanticError):
            return self._planner.named(concept).target
        return None

    def compat(self, concepts: Iterable[str] | None = None) -> list[Compatibility]:
        """What can pass, for the named concepts or for each one that can be a message."""
        if concepts is not None:
            names = one_or_many(concepts, str, "concepts are given by name")
            return self._report(map(self._planner.concept_named, names))
        return self._report(self._planner.message_concepts())

    def failing_rules(self, concept: Concept) -> dict[Rule, Problem]:
        """For a review: the concept's rules that can deliver no value, each with a cause."""
        return Analyser(self._planner).failing_rules(concept) if self.target_of(concept.iri) else {}

    def _report(self, concepts: Iterable[Concept]) -> list[Compatibility]:
        return report(self._planner, concepts)

    def _check(
        self, plan: ConceptPlan, name: str, fields: Json, content: Json, type_key: str | None, request: Json = None
    ) -> Verdict:
        """`content` is what was sent: the fields, with the concept's name under `type_key` if there is one."""
        if plan.json_forms:
            check = partial(self._check_decoded, replace(plan, json_forms=None), name, type_key, request)
            return plan.json_forms.check(check, fields, content)
        state, work = CheckState(content, request), this_thread.work
        work.steps = 0
        try:
            delivered = plan.step.run(fields, None, state)
            if work.steps or len(state.events) > _FEW_WRITES:
                _end_costly_check(plan, content, delivered, state, work.steps)
        except LimitError:
            delivered = {}
            if not state.problems:
                # The limit was reached on a value that a rule made, or while trying a union's other options.
                return Verdict.rejection(Code.OUT_OF_RANGE, "", _PAST_A_LIMIT)
        finally:
            work.steps = IDLE
        if state.problems:
            return self._rejection(state.problems.values(), name)
        if plan.entity and (verdict := plan.entity.verdict(name, content, delivered, type_key, state)):
            return verdict
        target_name = plan.target_name
        if type_key:
            target_key = plan.target_key
            if target_key in delivered:
                detail = f"the receiver reads {target_key} as the name of the concept; leave it out"
                return Verdict.rejection(Code.UNALIGNED_FIELD, f"/{target_key}", detail)
            delivered = {target_key: target_name, **delivered}
            if type_key != target_key:
                state.retyping = "/type", name, f"{target_name} under {target_key}"
                return Verdict("translated", delivered, state)
        if name != target_name:
            state.retyping = "/type" if type_key else "", name, target_name
            return Verdict("translated", delivered, state)
        # Rules can fire and still leave the content as it was.
        untouched = not (state.events or plan.rules)
        unchanged = untouched or (delivered == content and identity_of(delivered) == identity_of(content))
        return Verdict("accepted" if unchanged else "translated", delivered, state)

    def _check_decoded(
        self, plan: ConceptPlan, name: str, type_key: str | None, request: Json, fields: dict[str, Json]
    ) -> Verdict:
        return self._check(plan, name, fields, {type_key: name} | fields if type_key else fields, type_key, request)

    def _rejection(self, problems: Iterable[Problem], concept: str) -> Verdict:
        return Verdict("rejected", problems=self._planner.lookup.explained(problems, concept))

    def _check_untyped(self, content: Json, performative: str) -> Verdict:
        if isinstance(content, str) and asks(performative) and not self._free_text:
            detail = f'a {performative} in plain text is ambiguous; send an object whose "type" names a concept'
            return Verdict.rejection(Code.AMBIGUOUS_CONTENT, "", detail)
        if content is None or isinstance(content, str | bool):
            return Verdict("accepted", content)
        if not isinstance(content, NUMBERS):
            detail = f'the content is {show(content)}; send an object whose "type" names a concept'
            return Verdict.rejection(Code.WRONG_TYPE, "", detail)
        try:
            number = units.with_all_digits(units.exact(content))
        except SemanticError as error:
            return Verdict.rejection(error.code, "", error.detail)
        if self._planner.lookup.same_ontology:
            return Verdict("accepted", number)
        detail = "a bare number says nothing of its unit to another ontology; send it as a field of a concept"
        return Verdict.rejection(Code.UNIT_MISSING, "", detail)


def _end_costly_check(plan: ConceptPlan, sent: Json, delivered: Json, state: CheckState, steps: int) -> None:
    state.trials.clear()  # They refer to each other, and would wait for the garbage collector.
    if len(state.events) + steps > (_FEW_WRITES if plan.rules else _FEW_CHANGES) and not state.problems:
        _check_growth(sent, delivered, state)
    # A step that only asks whether a value fits, as a rule's condition does, took the time-out for a no.
    if not state.problems and ran_out():
        raise LimitError


def _check_growth(sent: Json, delivered: Json, state: CheckState) -> None:
    size = written_size(delivered)
    if size > limits.DELIVERED_BYTES and size > limits.DELIVERED_GROWTH * written_size(sent):
        detail = f"translated, it would hold over {limits.DELIVERED_BYTES >> 20} MiB; send fewer or shorter values"
        state.reject(None, Code.OUT_OF_RANGE, detail)


def _warnings(planner: Planner, alignment: Alignment, rules: Rules) -> list[str]:
    lookup, warnings = planner.lookup, []
    unused = planner.unused_rows
    if unused > 0:
        pair = f"{lookup.source.name} and {lookup.target.name}"
        cause = f"name terms that {pair} don't have or describe otherwise"
        warnings.append(
            f"{unused} of the {len(alignment)} mappings {cause}, and do nothing unless a message refers to them"
        )
    waiting = sum(row.status == Status.REVIEW for row in lookup.alignment)
    confirmed = (lookup.targets_among(iri, lookup.target.concepts) for iri in lookup.source.concepts)
    if waiting and not (lookup.has_routes or any(confirmed)):
        how = how_to_confirm(lookup.source, lookup.target, lookup.alignment)
        pair = f"from {lookup.source.name} to {lookup.target.name}"
        warnings.append(
            f"no concept is confirmed {pair}, so nothing passes; confirm the {waiting:,} pending mappings {how}"
        )
    warnings += (entry.waits for entry in rules.entries if entry.waits and not entry.draft)
    drafts = [entry.source for entry in rules.entries if entry.draft]
    if drafts:
        warnings.append(f"the rules for {listing(drafts)} are a draft and do nothing; to approve, delete `draft: true`")
    return warnings
