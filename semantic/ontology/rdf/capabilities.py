"""OWL-S processes and schema.org's potential actions are individuals. This restates each as a class with shapes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from urllib.parse import quote, unquote, urldefrag

from ..warnings import LoadWarnings
from .datatypes import datatype, number
from .graph import Graph, Literal, Node, Triple, is_iri
from .namespaces import OM, OURS, OWL, QUDT, RDF, RDFS, SCHEMA, SH, SKOS, XSD, local_name, usual_spelling

_OWL_S = re.compile(r"/owl-s/[^/]+/(Process|Profile|Service)\.owl#(\w+)\Z")
_PROCESSES = {"Process.AtomicProcess", "Process.SimpleProcess", "Process.CompositeProcess", "Process.Process"}
_ONE = Literal("1", XSD.integer)


def add_capabilities(graph: Graph, namespace: str, warnings: LoadWarnings) -> None:
    """`namespace` is for the capabilities that have no IRI."""
    predicates = {term: iri for iri in graph.predicates if (term := _owl_s_term(iri))}
    if predicates or SCHEMA.potentialAction in graph.predicates:
        writer = _Writer(graph, namespace)
        _Processes(graph, predicates, writer, warnings).restate()
        for action in dict.fromkeys(action for _, action in graph.having(SCHEMA.potentialAction)):
            if graph.about(action):
                _restate_action(graph, action, writer)
        graph.add(writer.triples)


def _owl_s_term(iri: Node) -> str:
    """Such as `Process.hasInput`, in any release of OWL-S."""
    found = _OWL_S.search(iri) if isinstance(iri, str) and "/owl-s/" in iri else None
    return f"{found[1]}.{found[2]}" if found else ""


class _Writer:
    def __init__(self, graph: Graph, namespace: str) -> None:
        self.triples: list[Triple] = []
        self._graph, self._namespace = graph, namespace
        self._blanks = (f"_:capability {number}" for number in count())
        self._minted: set[str] = set()

    def say(self, subject: str, about: Mapping[str, Sequence[Node]]) -> str:
        self.triples += ((subject, predicate, value) for predicate, values in about.items() for value in values)
        return subject

    def blank(self, about: Mapping[str, Sequence[Node]]) -> str:
        return self.say(next(self._blanks), about)

    def listed(self, item: Node) -> str:
        return self.blank({RDF.first: [item], RDF.rest: [RDF.nil]})

    def named(self, node: Node | None, name: str, prefix: str = "") -> str:
        """The node's IRI. Without one, a new term that has the name, and all that is said of the node."""
        if is_iri(node):
            return node
        for ending in count(1):
            own = name if ending == 1 else f"{name}_{ending}"
            iri = (prefix or self._namespace) + quote(own, safe="", errors="backslashreplace")
            if iri not in self._minted and iri not in self._graph.nodes:
                break
        self._minted.add(iri)
        return self.say(iri, {**(self._graph.about(node) if node else {}), SKOS.notation: [Literal(own)]})

    def concept(self, iri: str, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        self.say(iri, {RDF.type: [OWL.Class], SH.property: inputs})
        if outputs:
            name = self._graph.text(iri, SKOS.notation) or unquote(local_name(iri))
            reply = self.say(
                f"{iri}_result",
                {RDF.type: [OWL.Class], SKOS.notation: [Literal(f"{name}_result")], SH.property: outputs},
            )
            self.say(iri, {OURS.reply: [reply]})


class _Processes:
    def __init__(self, graph: Graph, predicates: Mapping[str, str], writer: _Writer, warnings: LoadWarnings) -> None:
        self._graph, self._predicates, self._writer, self._warnings = graph, predicates, writer, warnings

    def restate(self) -> None:
        """A profile lends its words to its process, and stands for a process that the file lacks."""
        if not self._predicates:
            return
        typed = (node for node, kind in self._graph.having(RDF.type) if _owl_s_term(kind) in _PROCESSES)
        processes: dict[Node, list[Node]] = {node: [] for node in (*typed, *self._with_parameters("Process"))}
        services = self._pairs("Service.presents", "Service.presentedBy")
        described = self._pairs("Service.describedBy", "Service.describes")
        profiled = [(profile, process) for own, profile in services for other, process in described if own == other]
        self._graph.spend(len(services) * len(described) // 100)
        for profile, process in (*profiled, *self._pairs("Profile.has_process")):
            if process in processes:
                processes[process].append(profile)
        for process, profiles in processes.items():
            self._restate(process, "Process", profiles)
        lending = {profile for profiles in processes.values() for profile in profiles}
        for profile in self._with_parameters("Profile"):
            if profile not in lending:
                self._restate(profile, "Profile", [profile])

    def _with_parameters(self, part: str) -> list[Node]:
        pairs = self._pairs(f"{part}.hasInput") + self._pairs(f"{part}.hasOutput")
        return list(dict.fromkeys(node for node, _ in pairs))

    def _pairs(self, term: str, inverse: str = "") -> list[tuple[Node, Node]]:
        backward = self._graph.having(self._predicates.get(inverse, ""))
        return [*self._graph.having(self._predicates.get(term, "")), *((one, other) for other, one in backward)]

    def _values(self, node: Node, term: str) -> Sequence[Node]:
        return self._graph.values(node, self._predicates.get(term, ""))

    def _restate(self, node: Node, part: str, profiles: Sequence[Node]) -> None:
        names = [name for profile in profiles for name in self._values(profile, "Profile.serviceName")]
        texts = [text for profile in profiles for text in self._values(profile, "Profile.textDescription")]
        iri = self._writer.named(node, self._name(node, names) or "process")
        self._writer.say(iri, {RDFS.label: names, RDFS.comment: texts})
        inputs = [self._shape(iri, each, is_input=True) for each in self._values(node, f"{part}.hasInput")]
        outputs = [self._shape(iri, each, is_input=False) for each in self._values(node, f"{part}.hasOutput")]
        self._writer.concept(iri, inputs, outputs)

    def _name(self, node: Node, others: Sequence[Node] = ()) -> str:
        names = (node, *self._graph.values(node, RDFS.label), *others)
        return next((name.text for name in names if isinstance(name, Literal)), "")

    def _shape(self, owner: str, parameter: Node, *, is_input: bool) -> str:
        """A process needs all its inputs, but which outputs it gives depends on its result."""
        iri = self._writer.named(parameter, self._name(parameter) or ("input" if is_input else "output"), f"{owner}.")
        types = [_resolved(each, owner) for each in self._values(parameter, "Process.parameterType")]
        if not types:
            self._warnings.add("this parameter has no process:parameterType, so it takes any value", local_name(iri))
        given = [each for each in self._values(parameter, "Process.parameterValue") if isinstance(each, Literal)]
        self._writer.say(iri, {RDF.type: [RDF.Property], RDFS.range: types, SH.defaultValue: given})
        has_default = given or not {SH.defaultValue, SCHEMA.defaultValue}.isdisjoint(self._graph.about(parameter))
        least = [_ONE] if is_input and not has_default else []
        return self._writer.blank({SH.path: [iri], SH.minCount: least, SH.maxCount: [_ONE]})


def _resolved(written: Node, base: str) -> Node:
    """OWL-S writes the IRI of a type as a literal."""
    if not isinstance(written, Literal):
        return written
    text = written.text.strip()
    if text.startswith("xsd:"):
        return f"{XSD}{text.removeprefix('xsd:')}"
    return urldefrag(base).url + text if text.startswith("#") else text if ":" in text else written


_SPECIFIED = re.compile(r"(?:(?P<name>.+)-)?(?P<way>input|output)")
_ATTRIBUTE = re.compile(r"""([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_SHORT_FORMS = {
    "default": SCHEMA.defaultValue,
    "value": SCHEMA.defaultValue,
    "max": SCHEMA.maxValue,
    "maxlength": SCHEMA.valueMaxLength,
    "min": SCHEMA.minValue,
    "minlength": SCHEMA.valueMinLength,
    "multiple": SCHEMA.multipleValues,
    "name": SCHEMA.valueName,
    "pattern": SCHEMA.valuePattern,
    "readonly": SCHEMA.readonlyValue,
    "required": SCHEMA.valueRequired,
    "step": SCHEMA.stepValue,
}
_AS_IN_SHAPES = {
    SCHEMA.minValue: SH.minInclusive,
    SCHEMA.maxValue: SH.maxInclusive,
    SCHEMA.valueMinLength: SH.minLength,
    SCHEMA.valueMaxLength: SH.maxLength,
}
_UNITS = (QUDT.hasUnit, QUDT.unit, OM.hasUnit, SCHEMA.unitCode, SCHEMA.unitText)
_KEPT = (*_UNITS, SCHEMA.defaultValue, SCHEMA.name, SCHEMA.description, RDFS.label, RDFS.comment)
_Specification = Mapping[str, Sequence[Node]]


def _restate_action(graph: Graph, action: Node, writer: _Writer) -> None:
    kinds = [kind for kind in graph.values(action, RDF.type) if is_iri(kind)]
    iri = writer.named(action, graph.text(action, SCHEMA.name) or next(map(local_name, kinds), "action"))
    shapes: dict[str, list[str]] = {"input": [], "output": []}
    for way, name, about in _specifications(graph, action):
        name = _text(about, SCHEMA.valueName) or name
        field = writer.named(None, name, f"{iri}." if way == "input" else f"{iri}_result.")
        shapes[way].append(_specified_shape(field, about, writer))
    writer.concept(iri, shapes["input"], shapes["output"])


def _specifications(graph: Graph, action: Node) -> Iterator[tuple[str, str, _Specification]]:
    """Each `-input`, `-output` and PropertyValueSpecification of the action, or of what it acts on or gives."""
    waiting, seen = [(action, "input")], {action}
    for node, usual_way in waiting:
        graph.spend(len(graph.about(node)))
        for predicate, values in graph.about(node).items():
            found = _SPECIFIED.fullmatch(local_name(predicate)) if predicate.startswith(str(SCHEMA)) else None
            way = "output" if predicate == SCHEMA.result else usual_way
            for value in () if predicate in (RDF.type, SCHEMA.potentialAction) else values:
                if found and found["name"]:
                    yield found["way"], found["name"], graph.about(value) or _short_form(value)
                elif _is_specification(graph, value):
                    yield way, local_name(predicate), graph.about(value)
                elif value not in seen and graph.about(value) and SCHEMA.potentialAction not in graph.about(value):
                    seen.add(value)
                    waiting.append((value, way))


def _is_specification(graph: Graph, node: Node) -> bool:
    kinds = (usual_spelling(kind) for kind in graph.values(node, RDF.type) if is_iri(kind))
    return SCHEMA.PropertyValueSpecification in kinds


def _short_form(written: Node) -> _Specification:
    """Such as `required maxlength=100 name=q`, with the attributes of an HTML input."""
    found = _ATTRIBUTE.finditer(written.text if isinstance(written, Literal) else "")
    pairs = ((each[1], each[2] or each[3] or each[4] or "true") for each in found)
    return {_SHORT_FORMS.get(key.lower(), f"{SCHEMA}{key}"): [Literal(text)] for key, text in pairs}


def _text(about: _Specification, predicate: str) -> str:
    """A flag may also be the IRI schema:True."""
    value = next(iter(about.get(predicate, ())), "")
    return value.text if isinstance(value, Literal) else local_name(value)


def _specified_shape(field: str, about: _Specification, writer: _Writer) -> str:
    """In the terms of an export, since SHACL has no steps."""
    is_required, is_list, is_fixed = (
        _text(about, flag).lower() in ("true", "1")
        for flag in (SCHEMA.valueRequired, SCHEMA.multipleValues, SCHEMA.readonlyValue)
    )
    writer.say(field, {RDF.type: [OWL.DatatypeProperty]} | {key: about[key] for key in _KEPT if key in about})
    shape = {ours: about[theirs] for theirs, ours in _AS_IN_SHAPES.items() if theirs in about}
    shape |= {key: about[key] for key in (*_UNITS, SCHEMA.defaultValue) if key in about}
    shape |= {SH.path: [field], SH.minCount: [_ONE] if is_required else [], **_kind(about)}
    shape |= {OURS.list: [writer.blank({OURS.kind: [Literal("list")]})]} if is_list else {SH.maxCount: [_ONE]}
    if pattern := _text(about, SCHEMA.valuePattern):
        shape |= {SH.pattern: [Literal(f"^(?:{pattern})$")], OURS.dialect: [Literal("ecma")]}
    if is_fixed and SCHEMA.defaultValue in about:
        shape[f"{SH}in"] = [writer.listed(about[SCHEMA.defaultValue][0])]
    step, start = (number(next(iter(about.get(key, ())), None)) for key in (SCHEMA.stepValue, SCHEMA.minValue))
    if step and step > 0 and not (start or 0) % step and shape[OURS.kind] == [Literal("number")]:
        shape[OURS.multipleOf] = about[SCHEMA.stepValue]
    elif step:
        name, detail = f"{local_name(field)}.stepValue", f"the steps of {local_name(field)} do not start at 0"
        flaw = writer.blank({OURS.name: [Literal(name)], OURS.detail: [Literal(f"{detail}, so can't be enforced")]})
        shape[OURS.unenforceable] = [writer.listed(flaw)]
    return writer.blank(shape)


def _kind(about: _Specification) -> _Specification:
    """A specification has no type, so its constraints must show one."""
    bounds = [bound for key in (SCHEMA.minValue, SCHEMA.maxValue) for bound in about.get(key, ())]
    if timed := next((each for each in bounds if isinstance(each, Literal) and number(each) is None), None):
        known = datatype(timed.datatype)
        format = (known and known.format) or ("local-date-time" if "T" in timed.text else "zoned-date")
        return {OURS.kind: [Literal("text")], OURS.format: [Literal(format)]}
    if bounds or not about.keys().isdisjoint((*_UNITS, SCHEMA.stepValue)):
        return {OURS.kind: [Literal("number")]}
    is_text = not about.keys().isdisjoint((SCHEMA.valuePattern, SCHEMA.valueMinLength, SCHEMA.valueMaxLength))
    return {OURS.kind: [Literal("text" if is_text else "any")]}
