import asyncio
import logging
import runpy
from dataclasses import dataclass, field, make_dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from enum import Enum
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import UUID

import pydantic
import pytest

import semantic
from semantic import Alignment, Mapping
from tests.support import need, refused

if not find_spec("autogen_core"):
    need(False, "the autogen extra")

from autogen_core import (
    AgentId,
    BaseAgent,
    CancellationToken,
    DefaultInterventionHandler,
    DropMessage,
    SingleThreadedAgentRuntime,
    TopicId,
    TypeSubscription,
)
from autogen_core.exceptions import MessageDroppedException

from semantic.bridges.autogen import RejectedError, Vocabulary, connect

PLANNER, FLEET = AgentId("planner", "default"), AgentId("fleet", "default")
NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


class Comfort(Enum):
    BASIC = "basic"
    EXTRA_ROOM = "extra-room"
    PRAM = "pram"


@dataclass
class Stop:
    street: str
    wait_min: float | None = None


@dataclass
class Trip:
    length_km: float
    stops: list[Stop] = field(default_factory=list)
    comfort: Comfort = Comfort.BASIC
    leaves: datetime = NOON
    note: str | None = None


@dataclass
class Quote:
    takes_min: int


class Seating(Enum):
    BASIC = "BASIC"
    ROOMY = "EXTRA_ROOM"


class Waypoint(pydantic.BaseModel):
    address: str
    pause_seconds: int = 0


class Ride(pydantic.BaseModel, strict=True):
    meters: int = pydantic.Field(alias="distanceMeters", le=100_000)
    waypoints: list[Waypoint]
    seating: Seating
    departure: datetime

    @pydantic.field_validator("meters")
    @classmethod
    def not_unlucky(cls, meters):
        if meters == 13_000:
            raise ValueError("no driver takes it")
        return meters


class Fare(pydantic.BaseModel):
    duration_seconds: int


SAME = {
    "Trip": "Ride",
    "Trip.length_km": "Ride.distanceMeters",
    "Trip.stops": "Ride.waypoints",
    "Trip.comfort": "Ride.seating",
    "Trip.leaves": "Ride.departure",
    "Stop": "Waypoint",
    "Stop.street": "Waypoint.address",
    "Stop.wait_min": "Waypoint.pause_seconds",
    "Quote": "Fare",
    "Quote.takes_min": "Fare.duration_seconds",
}
UNITS = {"length_km": "km", "wait_min": "min", "takes_min": "min"}


def alignment(pairs):
    return Alignment(tuple(Mapping(f"urn:semantic:planner#{a}", f"urn:semantic:fleet#{b}") for a, b in pairs.items()))


class Scripted(BaseAgent):
    def __init__(self, heard, answer):
        super().__init__("notes what it hears")
        self.heard, self.answer = heard, answer

    async def on_message_impl(self, message: Any, ctx):
        self.heard.append((self.id.type, message))
        return await self.answer() if callable(self.answer) else self.answer


def play(scene, *, answer=None, handlers=None, sides=None, pairs=SAME, **rules):
    """Runs the scene until the runtime is idle, and gives its result and what the agents heard."""
    planner, fleet = sides or (
        Vocabulary("planner", [Trip, Quote], topics=["quotes"], units=UNITS),
        Vocabulary("fleet", [Ride, Fare], topics=["rides"]),
    )
    heard = []

    async def main():
        runtime = SingleThreadedAgentRuntime(intervention_handlers=handlers)
        connect(runtime, planner, fleet, alignment(pairs), **rules)
        for name in ("planner", "fleet", "bystander"):
            await Scripted.register(runtime, name, lambda: Scripted(heard, answer))
        await runtime.add_subscription(TypeSubscription("rides", "fleet"))
        await runtime.add_subscription(TypeSubscription("news", "bystander"))
        runtime.start()
        result = await scene(runtime)
        await runtime.stop_when_idle()
        return result

    return asyncio.run(asyncio.wait_for(main(), 30)), heard


def sending(message, to=FLEET, sender=PLANNER):
    async def scene(runtime):
        try:
            return await runtime.send_message(message, to, sender=sender)
        except (RejectedError, MessageDroppedException) as error:
            return error

    return scene


def problems(error):
    return [(each.code, each.path) for each in error.verdict.problems]


def test_a_message_and_its_reply_arrive_in_each_sides_own_classes():
    trip = Trip(1.5, [Stop("Elm", 2.5), Stop("Oak")], Comfort.EXTRA_ROOM)
    reply, heard = play(sending(trip), answer=Fare(duration_seconds=600))
    stops = [Waypoint(address="Elm", pause_seconds=150), Waypoint(address="Oak")]
    assert heard == [("fleet", Ride(distanceMeters=1500, waypoints=stops, seating=Seating.ROOMY, departure=NOON))]
    assert reply == Quote(10)


def test_either_side_may_speak_first():
    ride = Ride(distanceMeters=250, waypoints=[], seating=Seating.ROOMY, departure=datetime(2030, 1, 1, 9))
    reply, heard = play(sending(ride, PLANNER, FLEET), answer=Quote(2))
    assert heard == [("planner", Trip(0.25, [], Comfort.EXTRA_ROOM, datetime(2030, 1, 1, 9)))]
    assert reply == Fare(duration_seconds=120)


@dataclass
class SchoolTrip(Trip):
    pupils: int = 20


@dataclass
class LongStop(Stop):
    nights: int = 1


def endless():
    stops = []
    stops.append(stops)
    return stops


@pytest.mark.parametrize(
    ("message", "problem"),
    [
        (Trip(101), ("out-of-range", "/length_km")),
        (Trip(0.0001), ("precision-loss", "/length_km")),
        (Trip(float("nan")), ("wrong-type", "/length_km")),
        (Trip(object()), ("wrong-type", "/length_km")),
        (Trip(1, note="ring twice"), ("unaligned-field", "/note")),
        (Trip(1, comfort=Comfort.PRAM), ("unaligned-value", "/comfort")),
        (Trip(1, [LongStop("Elm")]), ("unknown-field", "/stops/0/nights")),
        (Trip(1, endless()), ("out-of-range", "")),
        (SchoolTrip(1), ("unknown-concept", "/type")),
        ({"length_km": 1}, ("unknown-concept", "/type")),
        ("take me 5 miles", ("ambiguous-content", "")),
        (5, ("unit-missing", "")),
    ],
)
def test_a_rejection_reaches_the_sender_and_the_runtime_goes_idle(message, problem):
    error, heard = play(sending(message))
    assert (problems(error), error.code, error.is_reply, heard) == ([problem], problem[0], False, [])
    assert isinstance(error, semantic.SemanticError)


def test_the_receivers_own_validators_have_the_last_word():
    error, heard = play(sending(Trip(13)))
    assert "no driver takes it" in str(error)
    assert heard == []


def test_a_reply_that_cannot_be_translated_is_raised_as_a_reply():
    error, heard = play(sending(Trip(1)), answer=Fare(duration_seconds=90))
    assert (problems(error), error.is_reply, len(heard)) == ([("precision-loss", "/duration_seconds")], True, 1)


@pytest.mark.parametrize("answer", [Fare(duration_seconds=60).model_dump_json(), " [60]"])
def test_a_reply_that_is_json_in_text_is_not_handed_over(answer):
    error, _ = play(sending(Trip(1)), answer=answer)
    assert (error.code, error.is_reply) == ("ambiguous-content", True)


@pytest.mark.parametrize("answer", [None, "booked", "[done] {ok}", True])
def test_a_plain_reply_passes_without_a_warning(answer, recwarn):
    assert play(sending(Trip(1)), answer=answer)[0] == answer
    assert not [each for each in recwarn if "returned None" in str(each.message)]


def test_many_messages_at_once_each_get_their_own_outcome():
    async def scene(runtime):
        return await asyncio.gather(*(sending(Trip(km))(runtime) for km in [1, 500] * 20))

    results, heard = play(scene, answer=Fare(duration_seconds=60))
    assert [type(each) for each in results] == [Quote, RejectedError] * 20
    assert len(heard) == 20


def test_a_rejection_for_a_sender_that_gave_up_does_not_end_the_runtime():
    async def scene(runtime):
        token = CancellationToken()
        token.cancel()
        with pytest.raises(asyncio.CancelledError):
            await runtime.send_message(Trip(500), FLEET, sender=PLANNER, cancellation_token=token)
        return await sending(Trip(1))(runtime)

    assert play(scene, answer=Fare(duration_seconds=60))[0] == Quote(1)


def test_nor_does_a_bad_reply_that_comes_too_late():
    late = asyncio.Event()

    async def answer():
        await late.wait()
        return Fare(duration_seconds=90)

    async def scene(runtime):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(sending(Trip(1))(runtime), 0.05)
        late.set()
        return await sending(Trip(1))(runtime)

    assert play(scene, answer=answer)[0].is_reply


def test_a_published_message_is_translated_for_its_topic(caplog):
    async def scene(runtime):
        for topic, km in (("rides", 500), ("rides", 2), ("news", 3)):
            await runtime.publish_message(Trip(km), TopicId(topic, "default"), sender=PLANNER)

    with caplog.at_level(logging.ERROR):
        heard = dict(play(scene)[1])
    assert (heard["fleet"].meters, heard["bystander"]) == (2000, Trip(3))
    assert "out-of-range at /length_km" in caplog.text


def test_other_traffic_is_left_alone():
    bystander, trip, fare = AgentId("bystander", "default"), Trip(500), Fare(duration_seconds=1)
    assert play(sending(trip, bystander))[1] == [("bystander", trip)]
    assert play(sending("stop", sender=bystander), answer=fare) == (fare, [("fleet", "stop")])


@pytest.mark.parametrize("asker", [None, AgentId("bystander", "default")], ids=str)
def test_an_asker_that_no_vocabulary_names_gets_the_reply_in_the_classes_that_it_used(asker):
    ride, fare = Ride(distanceMeters=1, waypoints=[], seating=Seating.BASIC, departure=NOON), Fare(duration_seconds=60)

    async def both_at_once(runtime):
        return await asyncio.gather(*(sending(each, sender=asker)(runtime) for each in (Trip(1), ride, Trip(2))))

    assert play(both_at_once, answer=fare)[0] == [Quote(1), fare, Quote(1)]
    for answer, code in [
        (Fare(duration_seconds=90), "precision-loss"),
        ({"s": 1}, "unknown-concept"),
        (60, "unit-missing"),
    ]:
        error, heard = play(sending(Trip(1), sender=asker), answer=answer)
        assert (error.code, error.is_reply, len(heard)) == (code, True, 1)


def test_code_outside_the_runtime_gets_replies_in_the_vocabulary_that_claims_it():
    fare = Fare(duration_seconds=60)
    sides = Vocabulary("planner", [Trip, Quote], agents=[None], units=UNITS), Vocabulary("fleet", [Ride, Fare])
    assert play(sending(Trip(1), sender=None), answer=fare, sides=sides)[0] == Quote(1)


class Detour(DefaultInterventionHandler):
    async def on_send(self, message, *, message_context, recipient):
        return Trip(message.length_km + 1) if message.length_km else DropMessage


def test_earlier_handlers_still_count():
    assert play(sending(Trip(1)), handlers=[Detour(), Detour()])[1][0][1].meters == 3000
    error, heard = play(sending(Trip(0)), handlers=[Detour()])
    assert (type(error), heard) == (MessageDroppedException, [])


def test_one_runtime_takes_several_pairs():
    async def scene(runtime):
        hop = make_dataclass("Hop", [("distance_mm", int)])
        pair = [("Trip", "Hop"), ("Trip.length_km", "Hop.distance_mm")]
        short = make_dataclass("Trip", [("length_km", float)])
        rows = Alignment(tuple(Mapping(f"urn:semantic:a#{a}", f"urn:semantic:bystander#{b}") for a, b in pair))
        connect(runtime, Vocabulary("a", [short]), Vocabulary("bystander", [hop]), rows)
        await sending(short(1), AgentId("bystander", "default"), None)(runtime)
        await sending(Trip(1))(runtime)

    (_, hop), (_, ride) = play(scene)[1]
    assert (hop.distance_mm, ride.meters) == (1_000_000, 1000)


def test_rules_apply_each_way():
    rules = semantic.load_rules(b"- {from: Trip, to: Ride, rules: [{from: /note, drop: true}]}")
    rounding = b"- {from: Fare, to: Quote, rules: [{from: /duration_seconds, to: /takes_min, round: up}]}"
    scene, answer = sending(Trip(1, note="ring")), Fare(duration_seconds=90)
    assert play(scene, answer=answer, rules=rules, reply_rules=semantic.load_rules(rounding))[0] == Quote(2)


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (pydantic.SecretStr, pydantic.SecretStr("open sesame")),
        (Decimal, Decimal("19.99")),
        (Decimal, Decimal("0.12345678901234567890123")),
        (UUID, UUID(int=7)),
        (timedelta, timedelta(days=400, seconds=1.5)),
        (frozenset[int], frozenset({1, 2})),
        (tuple[int, str], (1, "a")),
        (dict[int, datetime], {1: NOON}),
        (bytes, b"abc"),
        (int | None, None),
        (int, 2**70 + 1),
        (pydantic.RootModel[list[int]], pydantic.RootModel[list[int]]([1])),
    ],
)
@pytest.mark.parametrize("name", ["value", "type"])
def test_pythons_values_arrive_unchanged(kind, value, name):
    hidden = pydantic.Field(validation_alias=name, serialization_alias="other", exclude=True)
    ours, theirs = pydantic.create_model("A", held=(kind, hidden)), make_dataclass("B", [(name, kind)])
    sides = Vocabulary("planner", [ours]), Vocabulary("fleet", [theirs])
    outcome = play(sending(ours(**{name: value})), sides=sides, pairs={"A": "B", f"A.{name}": f"B.{name}"})
    assert outcome == (None, [("fleet", theirs(value))])


def test_a_field_whose_alias_is_a_path_is_not_lost():
    ours = make_dataclass("A", [("seats", int)])
    theirs = pydantic.create_model("B", seats=(int, pydantic.Field(1, validation_alias=pydantic.AliasPath("car", 0))))
    sides = Vocabulary("planner", [ours]), Vocabulary("fleet", [theirs])
    assert play(sending(ours(4)), sides=sides, pairs={"A": "B", "A.seats": "B.seats"})[1][0][1].seats == 4


def test_a_wrong_set_up_is_refused():
    planner = Vocabulary("planner", [Trip], topics=["rides"])
    fleet = Vocabulary("fleet", [Ride], topics=["rides"])
    assert "rides" in refused("bad-argument", connect, SingleThreadedAgentRuntime(), planner, fleet, Alignment()).detail
    refused("bad-argument", connect, object(), planner, fleet, Alignment())
    refused("bad-argument", Vocabulary, "fleet", [Ride], topics="rides")
    refused("bad-schema", Vocabulary, "fleet", [int])


def test_the_example(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "autogen_handler.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "distance_meters=12500" in printed
    assert "FareQuote(duration_minutes=25.0)" in printed
    assert "out-of-range at /distance_km" in printed


def test_a_decimal_that_a_float_would_round_is_refused():
    ours, theirs = make_dataclass("A", [("rate", Decimal)]), make_dataclass("B", [("rate", float)])
    sides = Vocabulary("planner", [ours]), Vocabulary("fleet", [theirs])
    error, received = play(
        sending(ours(Decimal("0.10000000000000000001"))), sides=sides, pairs={"A": "B", "A.rate": "B.rate"}
    )
    assert "precision-loss" in str(error) and not received
