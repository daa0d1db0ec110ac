"""A courier that counts in miles and hours, with a model for its jobs."""

from typing import Annotated

from pydantic import BaseModel

from semantic.client import agent, unit


class Haul(BaseModel):
    way: Annotated[float, unit("mi")]


class Quote(BaseModel):
    duration: Annotated[float, unit("h")]


@agent("hauler")
def haul(job: Haul) -> str:
    return f"hauler drove {job.way:.2f} mi"


@haul.bid
def quote(job: Haul) -> Quote:
    return Quote(duration=job.way / 10)


if __name__ == "__main__":
    haul.run()
