"""A shop that puts a delivery out to tender among three couriers, and sees it through.

Run each of these in a terminal of its own, in this folder:

    semantic serve
    python swift.py
    python hauler.py
    python stroll.py
    python manager.py

Swift wins. Kill it while it rides, and the delivery goes to Hauler.
"""

import os
from pathlib import Path

from semantic import Alignment, Mapping
from semantic.client import Client

# What a person would confirm in review: each courier's terms for the shop's four.
SHOP = ("delivery", "delivery.distance", "bid", "bid.time")
COURIERS = {
    "swift": ("ride", "ride.length", "Offer", "Offer.eta"),
    "hauler": ("Haul", "Haul.way", "Quote", "Quote.duration"),
    "stroll": ("walk", "walk.span", "Estimate", "Estimate.wait"),
}


def join(client: Client) -> None:
    client.ontologies.put(Path(__file__).with_name("shop.yaml"))
    client.agents.put("shop", "shop")
    for courier, terms in COURIERS.items():
        pairs = zip(SHOP, terms, strict=True)
        rows = (Mapping(f"urn:semantic:shop#{ours}", f"urn:semantic:{courier}#{theirs}") for ours, theirs in pairs)
        client.alignments.put("shop", courier, Alignment(tuple(rows)), by="the shop")


def deliver(client: Client, kilometres: float) -> None:
    job = {"type": "delivery", "distance": kilometres}
    task = client.tasks.announce("shop", job, bid="bid", by="time", seconds=60, on_failure="next-bid", finish_within=10)
    task = client.tasks.wait(task.id)
    for failure in task.failures:
        print(f"{failure.worker} won, but {failure.cause}")
    for envelope in client.inbox("shop"):
        if envelope["performative"] == "inform":
            print(envelope["content"])
        client.acknowledge("shop", envelope["id"])
    print(task.status, "by", task.winner)


if __name__ == "__main__":
    url = os.environ.get("SEMANTIC_URL", "http://127.0.0.1:8000")
    with Client(url, token=os.environ.get("SEMANTIC_TOKEN")) as shop:
        join(shop)
        deliver(shop, 5)
