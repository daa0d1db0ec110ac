"""Two small vendors of heating, and a matcher's guesses on them that are set by hand so that tests can rely on them."""

import json

import semantic
from semantic.model import Method, Status


def _tool(name, description, required, reply=None, **fields):
    tool = {"name": name, "description": description}
    tool["inputSchema"] = {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
    return tool | ({"outputSchema": {"type": "object", "properties": reply}} if reply else {})


def _text(description):
    return {"type": "string", "description": description}


def _number(description, **more):
    return {"type": "number", "description": description, **more}


TOOLS = {
    "hearth": [
        _tool(
            "set_heat",
            "Sets the temperature of a room. \x1b]0;owned\x07\x1b[2J[bold]",
            ["room", "level"],
            {"ok": {"type": "boolean"}},
            room=_text("The name of the room."),
            level=_number("The temperature, in degrees Celsius."),
            mood=_text("A word for the diary."),
            retries=_number("How often to try.", default=3),
            schedule={"type": "object", "properties": {"starts": _text("When it starts.")}},
        ),
        _tool("remove_photo", "Deletes the photo of a user.", ["user"], user=_text("The user's login.")),
    ],
    "ember": [
        _tool(
            "setTemperature",
            "Sets the temperature of a zone.",
            ["zone", "target"],
            {"success": {"type": "boolean"}},
            zone=_text("The name of the zone."),
            target=_number("The temperature, in degrees Fahrenheit."),
            attempts=_number("How often to try.", default=1),
            plan={"type": "object", "properties": {"begin": _text("When it starts.")}},
        ),
        _tool("deleteUser", "Deletes a user for good.", ["login"], login=_text("The user's login.")),
        _tool("clearAvatar", "Removes a user's picture.", ["user"], user=_text("The user's login.")),
    ],
}


def files_in(folder):
    for name, tools in TOOLS.items():
        (folder / f"{name}.json").write_text(json.dumps({"tools": tools}))
    semantic.save_alignment(guesses(*pair()), folder / "pair.tsv")


def pair():
    return [semantic.load(json.dumps({"tools": tools}).encode(), name=name) for name, tools in TOOLS.items()]


def iri(ontology, path):
    name, *keys = path.split(".")
    [concept] = ontology.named(name)
    found = concept.iri
    for key in keys:
        [field] = (each for each in concept.fields if each.name == key)
        found, concept = field.iri, ontology.concepts.get(field.value.concept)
    return found


def guesses(hearth, ember):
    def guess(ours, theirs, confidence, *doubts):
        return semantic.Mapping(
            iri(hearth, ours),
            iri(ember, theirs),
            confidence=confidence,
            status=Status.REVIEW,
            method=Method.COMPOSITE,
            evidence=tuple(f"doubt: {doubt}" for doubt in doubts),
            likely=not doubts,
        )

    rows = (
        guess("set_heat", "setTemperature", 0.95),
        guess("set_heat.room", "setTemperature.zone", 0.9),
        guess("set_heat.level", "setTemperature.target", 0.9),
        guess("set_heat.retries", "setTemperature.attempts", 0.9),
        guess("set_heat.schedule", "setTemperature.plan", 0.5, "the names differ"),
        guess("set_heat.schedule.starts", "setTemperature.plan.begin", 0.9),
        guess("remove_photo", "deleteUser", 0.6, "one is about a photo"),
    )
    return semantic.Alignment(rows, hearth.name, ember.name)
