"""A courier that counts in feet and seconds, and takes only short trips."""

from typing import Annotated

from pydantic import BaseModel

from semantic.client import agent, unit


class Estimate(BaseModel):
    wait: Annotated[float, unit("s")]


@agent("stroll")
async def walk(span: Annotated[float, unit("ft")]) -> str:
    return f"stroll walked {span:.0f} ft"


@walk.bid
async def estimate(span: float) -> Estimate | None:
    return Estimate(wait=span / 5) if span < 30_000 else None


if __name__ == "__main__":
    walk.run()
