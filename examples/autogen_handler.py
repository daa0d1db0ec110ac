"""A planner that thinks in kilometres and minutes books a fleet that thinks in metres and seconds.

pip install ".[autogen]" && python examples/autogen_handler.py
"""

import asyncio
from dataclasses import dataclass, replace

from autogen_core import AgentId, MessageContext, RoutedAgent, SingleThreadedAgentRuntime, message_handler
from pydantic import BaseModel, Field

import semantic
from semantic.bridges.autogen import RejectedError, Vocabulary, connect


@dataclass
class BookTaxi:
    distance_km: float
    passengers: int | None = None


@dataclass
class FareQuote:
    duration_minutes: float


class TaxiBooking(BaseModel):
    distance_meters: int = Field(le=100_000)
    passengers: int = 1


class QuotedFare(BaseModel):
    duration_seconds: int


class Fleet(RoutedAgent):
    @message_handler
    async def book(self, message: TaxiBooking, ctx: MessageContext) -> QuotedFare:
        print("the fleet got", repr(message))
        return QuotedFare(duration_seconds=message.distance_meters * 12 // 100)


async def main() -> None:
    planner = Vocabulary("planner", [BookTaxi, FareQuote], agents=[None])  # None is this script, outside the runtime.
    fleet = Vocabulary("fleet", [TaxiBooking, QuotedFare])

    runtime = SingleThreadedAgentRuntime()
    guesses = semantic.align(planner.ontology, fleet.ontology, model=None)
    # These few were read and are right. Real code loads an alignment that a person has reviewed.
    connect(runtime, planner, fleet, semantic.Alignment(tuple(replace(row, status="accepted") for row in guesses)))
    await Fleet.register(runtime, "fleet", lambda: Fleet("Books taxis"))
    runtime.start()
    for booking in (BookTaxi(12.5), BookTaxi(500)):
        try:
            print("the planner got", await runtime.send_message(booking, AgentId("fleet", "default")))
        except RejectedError as error:
            print(error)
    await runtime.stop_when_idle()


if __name__ == "__main__":
    asyncio.run(main())
