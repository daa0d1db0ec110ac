"""The outlook for quantity nodes and enumerated individuals."""

from semantic import units
from semantic.errors import Code, SemanticError
from semantic.model import Kind, ValueType
from semantic.model.operation_rows import types_within

from ..quantity_forms import NamedUnit, QuantityForm
from ..state import CheckStep
from ..steps.quantity_steps import ConsumeStep, QuantityStep, TakenApartStep, Way
from ..steps.reference_steps import IndividualStep, TextReferenceStep
from ..steps.wrapped_quantity_steps import UnwrapStep, WrapQuantityStep
from .analysis import Analysis, Edge, analyse


def _through(step: CheckStep) -> Analysis:
    return Analysis(edges=[Edge(step, certain=True)], always_fails_if=[[step]])


@analyse.register
def _of_individual(step: IndividualStep) -> Analysis:
    return _through(step.step)


@analyse.register
def _of_text_reference(step: TextReferenceStep) -> Analysis:
    return Analysis().add_risk(Code.WRONG_TYPE, step.only_references)


@analyse.register
def _of_consumed(step: ConsumeStep) -> Analysis:
    return Analysis()


@analyse.register
def _of_taken_apart(step: TakenApartStep) -> Analysis:
    analysis = _through(step.step)
    if step.takes_unit_along and not step.own.spec.unit:
        analysis.add_risk(Code.UNIT_MISMATCH, f"each message names the unit of {step.own.spec}, which must fit")
    return analysis


@analyse.register
def _of_unwrapped(step: UnwrapStep) -> Analysis:
    analysis = Analysis(edges=[Edge(each, branch=each) for each in (step.quantity, step.whole)])
    analysis.always_fails_if.append([step.quantity, step.whole])
    return analysis.add_risk(Code.WRONG_TYPE, f"{step.sender} passes only with one {step.key}")


@analyse.register
def _of_wrapped(step: WrapQuantityStep) -> Analysis:
    analysis = _through(step.quantity)
    return analysis.add_risk(Code.MISSING_FIELD, step.refusal, is_certain=True) if step.lacking else analysis


def analyse_quantity(step: QuantityStep) -> Analysis:
    own, theirs, analysis = step.own, step.theirs, Analysis()
    if theirs is None or step.is_one_node:
        return analysis
    is_open = not (own.spec.unit or own.listed)
    ways = []
    for unit in _units_to_try(own, theirs):
        try:
            ways.append(step.way(unit))
        except SemanticError as error:
            if unit and step.passes_unread(unit):
                analysis.edges.append(Edge(step.as_object, branch=step.as_object))
            else:
                analysis.add_risk(error.code, error.detail)
    has_unread = bool(analysis.edges)
    analysis.edges += [Edge(way.number, branch=way.number) for way in ways]
    if not (is_open and ways):
        analysis.always_fails_if += [] if has_unread else [[way.number for way in ways]]
    elif not own.is_flat:
        _add_risks_of_any_unit(own, theirs, analysis)
    if own.node and ways:
        _add_other_keys(step, max(ways, key=lambda way: way.converts), analysis)
    if theirs.node and not step.context.unfinished:
        _add_required_keys(step, ways, analysis)
    return analysis


def _units_to_try(own: QuantityForm, theirs: QuantityForm) -> list[NamedUnit | None]:
    """Each unit that the sender may use. Where it may use any, a typical one stands for them."""
    if own.spec.unit:
        return [own.implied]
    unnamed = [] if own.requires_unit or own.spec.type.format == "duration" else [own.implied]
    if own.listed:
        return [*(NamedUnit(each.text, each.name) for each in own.listed), *unnamed]
    examples = [str(unit) for form in (own, theirs) for kind in form.kinds if (unit := units.example_unit(kind))]
    taken = [*filter(None, [theirs.spec.unit_text]), *(each.text for each in theirs.listed)]
    fitting = [text for text in taken if (unit := units.unit_or_none(text)) and own.fits_kind(unit)]
    typical = "s" if own.spec.type.format == "duration" else next(iter(fitting + examples), "m")
    is_worth_trying = not own.is_flat or not theirs.is_flat or theirs.spec.unit
    return [*([NamedUnit(typical, typical)] if is_worth_trying else []), *unnamed]


def _add_risks_of_any_unit(own: QuantityForm, theirs: QuantityForm, analysis: Analysis) -> None:
    is_converted = theirs.spec.unit or theirs.listed
    if not any(map(units.example_unit, own.kinds)):
        if is_converted or theirs.kinds:
            analysis.add_risk(Code.UNIT_MISMATCH, f"{own.spec} may be in any unit, and must fit {theirs.spec}")
        elif not theirs.is_flat and not any(key.notation is units.Notation.TEXT for key in theirs.keys):
            analysis.add_risk(Code.UNKNOWN_UNIT, f"{own.spec} may be in a unit that {theirs.spec} has no name for")
    number = theirs.number_spec(None).type
    if number.kind is Kind.INTEGER:
        analysis.add_risk(Code.PRECISION_LOSS, f"{theirs.spec} must be an integer, and not every value comes out whole")
    if number != ValueType(number.kind, number.nullable):
        analysis.add_risk(
            Code.OUT_OF_RANGE, f"{own.spec} may be in any unit, and {theirs.spec} is {theirs.spec.expects}"
        )


def _add_other_keys(step: QuantityStep, way: Way, analysis: Analysis) -> None:
    node, others, theirs = step.own.node, way.others, step.theirs
    assert node and others and theirs
    required = {own.name for own in step.required}
    for key, own in others.fields.items():
        if key not in node.own_keys and key not in required and any(each.concept for each in types_within(own.value)):
            # In schema.org such a key leads on to every class there is.
            analysis.add_risk(Code.UNALIGNED_FIELD, f"{key} holds an object, which needs mappings of its own", key)
        elif key not in node.own_keys:
            name, inner = others.field_step(key)
            analysis.edges.append(Edge(inner, (key,), (name,) if name else None, key in required))
            analysis.always_fails_if += [[inner]] * (key in required)
            may_be_number = own.value.element.kind not in (Kind.BOOLEAN, Kind.OBJECT) and not own.value.element.format
            if name and may_be_number and (doubt := step.doubt_about(key, way)):
                analysis.add_risk(Code.AMBIGUOUS_UNIT, doubt, key)
    if others.is_open:
        analysis.add_risk(Code.UNALIGNED_FIELD, f"{step.own.spec} may hold other keys, which may have no place")


def _add_required_keys(step: QuantityStep, ways: list[Way], analysis: Analysis) -> None:
    theirs, others = step.theirs, ways[0].others if ways else None
    assert theirs and theirs.node
    for own in theirs.spec.fields:
        if own.required and own.name not in theirs.node.own_keys:
            keys = others.keys_for(own.name) if others else []
            if not (others and others.required.intersection(keys)):
                detail = f"{theirs.spec} needs its {own.name}; accept a mapping or add a rule for it"
                analysis.add_risk(Code.MISSING_FIELD, detail, is_certain=not keys)
