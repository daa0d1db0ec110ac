"""A courier that counts in metres and minutes."""

import time
from typing import Annotated

from pydantic import BaseModel

from semantic.client import agent, unit


class Offer(BaseModel):
    eta: Annotated[float, unit("min")]


@agent("swift")
def ride(length: Annotated[float, unit("m")]) -> str:
    """Delivers a parcel."""
    time.sleep(length / 2500)
    return f"swift rode {length:g} m"


@ride.bid
def offer(length: float) -> Offer:
    return Offer(eta=length / 500)


if __name__ == "__main__":
    ride.run()
