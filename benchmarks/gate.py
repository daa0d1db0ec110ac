"""`Gate.check` beside hand-written validators that do the same job, in one run.

python benchmarks/gate.py
"""

import random
import time
from collections.abc import Callable
from typing import Any, Literal

import jsonschema
import pint
import pyshacl
import rdflib
from pydantic import BaseModel, ConfigDict, Field

import semantic
from semantic.model import Alignment, Mapping

UNITS = pint.UnitRegistry()
KB, MB, S, MS, G, KG, IN, MM = map(UNITS.Unit, ["kB", "MB", "s", "ms", "g", "kg", "inch", "mm"])
PREFIXES = """
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix schema: <https://schema.org/> .
@prefix a: <https://example.org/a#> . @prefix b: <https://example.org/b#> .
"""
SENDER = """
a:ocr a owl:Class, sh:NodeShape ; sh:targetClass a:ocr ; sh:property
    [ sh:path a:file_url ; sh:datatype xsd:anyURI ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path a:file_size ; sh:datatype xsd:decimal ; sh:maxCount 1 ; schema:unitText "kB" ],
    [ sh:path a:timeout ; sh:datatype xsd:decimal ; sh:maxCount 1 ; schema:unitText "s" ] .
a:order a owl:Class, sh:NodeShape ; sh:targetClass a:order ; sh:property
    [ sh:path a:shop ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path a:number ; sh:datatype xsd:integer ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path a:lines ; sh:class a:line ] .
a:line a owl:Class, sh:NodeShape ; sh:targetClass a:line ; sh:property
    [ sh:path a:sku ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path a:weight ; sh:datatype xsd:decimal ; sh:maxCount 1 ; schema:unitText "g" ],
    [ sh:path a:width ; sh:datatype xsd:decimal ; sh:maxCount 1 ; schema:unitText "in" ] .
"""
RECEIVER = """
b:text-extraction a owl:Class, sh:NodeShape ; sh:targetClass b:text-extraction ; sh:property
    [ sh:path b:documentUrl ; sh:datatype xsd:anyURI ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path b:sizeMb ; sh:datatype xsd:decimal ; sh:maxCount 1 ; schema:unitText "MB" ],
    [ sh:path b:timeLimit ; sh:datatype xsd:integer ; sh:maxCount 1 ; schema:unitText "ms" ;
      sh:minInclusive 1 ; sh:maxInclusive 600000 ] .
b:Consignment a owl:Class, sh:NodeShape ; sh:targetClass b:Consignment ; sh:property
    [ sh:path b:reference ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path b:items ; sh:class b:Item ] .
b:Item a owl:Class, sh:NodeShape ; sh:targetClass b:Item ; sh:property
    [ sh:path b:article ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path b:mass ; sh:datatype xsd:decimal ; sh:maxCount 1 ; schema:unitText "kg" ],
    [ sh:path b:box ; sh:class b:Box ; sh:maxCount 1 ] .
b:Box a owl:Class, sh:NodeShape ; sh:targetClass b:Box ; sh:property
    [ sh:path b:width ; sh:datatype xsd:decimal ; sh:maxCount 1 ; schema:unitText "mm" ] .
"""
PAIRS = {
    "ocr": "text-extraction",
    "file_url": "documentUrl",
    "file_size": "sizeMb",
    "timeout": "timeLimit",
    "lines": "items",
    "sku": "article",
    "weight": "mass",
}
RULES = b"""
- from: order
  to: Consignment
  rules:
    - {from: [/shop, /number], to: /reference, join: /}
    - {from: /lines/*/width, to: /items/*/box/width}
"""

Message = dict[str, Any]


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Envelope(Closed):
    performative: Literal["request", "inform"]
    sender: str
    receiver: str


class Ocr(Closed):
    type: Literal["ocr"]
    file_url: str
    file_size: float
    timeout: float


class OcrMessage(Envelope):
    content: Ocr


class TextExtraction(Closed):
    type: Literal["text-extraction"] = "text-extraction"
    document_url: str = Field(alias="documentUrl")
    size_mb: float = Field(alias="sizeMb")
    time_limit: int = Field(alias="timeLimit", ge=1, le=600_000)


class Line(Closed):
    sku: str
    weight: float
    width: float


class Order(Closed):
    type: Literal["order"]
    shop: str
    number: int
    lines: list[Line]


class OrderMessage(Envelope):
    content: Order


class Box(Closed):
    width: float


class Item(Closed):
    article: str
    mass: float
    box: Box


class Consignment(Closed):
    type: Literal["Consignment"] = "Consignment"
    reference: str
    items: list[Item]


def converted(number: float, source: pint.Unit, target: pint.Unit) -> float:
    return UNITS.Quantity(number, source).m_as(target)


def extraction_of(url: str, size: float, timeout: float) -> Message:
    limit = round(converted(timeout, S, MS))
    return {"type": "text-extraction", "documentUrl": url, "sizeMb": converted(size, KB, MB), "timeLimit": limit}


def flat_by_pydantic(message: Message) -> Message:
    ocr = OcrMessage.model_validate(message).content
    delivered = extraction_of(ocr.file_url, ocr.file_size, ocr.timeout)
    TextExtraction.model_validate(delivered)
    return delivered


def nested_by_pydantic(message: Message) -> Message:
    order = OrderMessage.model_validate(message).content
    items = [
        {"article": line.sku, "mass": converted(line.weight, G, KG), "box": {"width": converted(line.width, IN, MM)}}
        for line in order.lines
    ]
    delivered = {"type": "Consignment", "reference": f"{order.shop}/{order.number}", "items": items}
    Consignment.model_validate(delivered)
    return delivered


SENT, DELIVERED = (jsonschema.Draft202012Validator(each.model_json_schema()) for each in (OcrMessage, TextExtraction))


def flat_by_jsonschema(message: Message) -> Message:
    SENT.validate(message)
    ocr = message["content"]
    delivered = extraction_of(ocr["file_url"], ocr["file_size"], ocr["timeout"])
    DELIVERED.validate(delivered)
    return delivered


SHAPES = rdflib.Graph().parse(data=PREFIXES + SENDER)
A = rdflib.Namespace("https://example.org/a#")


def flat_by_pyshacl(message: Message) -> Message:
    """Judges the sender's side only."""
    ocr, graph, node = message["content"], rdflib.Graph(), rdflib.BNode()
    graph.add((node, rdflib.RDF.type, A.ocr))
    graph.add((node, A.file_url, rdflib.Literal(ocr["file_url"], datatype=rdflib.XSD.anyURI)))
    for name in ("file_size", "timeout"):
        graph.add((node, A[name], rdflib.Literal(str(ocr[name]), datatype=rdflib.XSD.decimal)))
    assert pyshacl.validate(graph, shacl_graph=SHAPES)[0]
    return extraction_of(ocr["file_url"], ocr["file_size"], ocr["timeout"])


def enveloped(content: Message) -> Message:
    return {"performative": "request", "sender": "a", "receiver": "b", "content": content}


def flat_message(draw: random.Random) -> Message:
    amounts = {"file_size": draw.randint(1, 50_000), "timeout": draw.randint(1, 600_000) / 1000}
    return enveloped({"type": "ocr", "file_url": "https://example.org/a.png", **amounts})


def nested_message(draw: random.Random) -> Message:
    lines = [{"sku": f"S{n}", "weight": draw.randint(1, 9000), "width": draw.randint(1, 400) / 10} for n in range(100)]
    return enveloped({"type": "order", "shop": "north", "number": draw.randint(1, 9999), "lines": lines})


def compare(title: str, messages: list[Message], checks: dict[str, Callable[[Message], object]]) -> None:
    """The best of interleaved rounds in CPU time, so that a busy machine slows all alike."""
    best = dict.fromkeys(checks, float("inf"))
    for _ in range(15):
        for name, check in checks.items():
            batch = messages[:20] if name == "pySHACL with pint" else messages
            started = time.process_time()
            for message in batch:
                check(message)
            best[name] = min(best[name], (time.process_time() - started) / len(batch))
    print(title)
    first = next(iter(checks))
    for name, seconds in best.items():
        print(f"  {name:32}{seconds * 1e6:10.1f} µs {seconds / best[first]:8.2f} times {first}")


def main() -> None:
    sender, receiver = (semantic.load((PREFIXES + body).encode()) for body in (SENDER, RECEIVER))
    rows = tuple(Mapping(f"https://example.org/a#{a}", f"https://example.org/b#{b}") for a, b in PAIRS.items())
    gate = semantic.Gate(sender, receiver, Alignment(rows), semantic.load_rules(RULES))
    draw = random.Random(0)
    flat, nested = [flat_message(draw) for _ in range(1000)], [nested_message(draw) for _ in range(20)]
    assert all(gate.check(message).status == "translated" for message in flat + nested)
    ours = {"Gate.check": gate.check, "the same, verdict written out": lambda message: gate.check(message).to_dict()}
    peers = {"jsonschema with pint": flat_by_jsonschema, "pySHACL with pint": flat_by_pyshacl}
    compare("A flat message, two conversions", flat, {**ours, "pydantic with pint": flat_by_pydantic, **peers})
    compare(
        "100 items with two conversions each, and rules", nested, {**ours, "pydantic with pint": nested_by_pydantic}
    )


if __name__ == "__main__":
    main()
