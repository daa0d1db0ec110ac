"""A world's two vendors as HTTP APIs, with the HTTP proxy between them, all in this process."""

import asyncio
from dataclasses import replace
from functools import cache

import httpx

import semantic
from semantic import acl
from semantic.bridges.http import ProxyApp
from semantic.model.operation import Operation, Response
from tests.laws.worlds import load_rules


def served(vendor, media_type):
    """Each concept is an operation at the path of its name."""
    responses = (Response("204"),)
    concepts = vendor.ontology.concepts.values()
    routes = {each.iri: Operation("POST", f"/{each.name}", "", media_type, (), responses) for each in concepts}
    return replace(vendor.ontology, operations=routes)


@cache
def proxies(world, media_type):
    """The world's proxy, which writes `media_type`, and one that reads that for their agent, and gives it JSON."""
    theirs, as_json = served(world.theirs, media_type), served(world.theirs, "application/json")
    first = semantic.Pair(served(world.ours, "application/json"), theirs, world.alignment, load_rules(world.rules))
    terms = (*theirs.concepts, *theirs.properties)
    last = semantic.Pair(theirs, as_json, semantic.Alignment(tuple(semantic.Mapping(iri, iri) for iri in terms)))
    apps = [ProxyApp(pair, "http://127.0.0.1") for pair in (first, last)]
    apps[0].upstream.transport = InProcess(apps[1])
    return apps


class InProcess(httpx.ASGITransport):
    async def handle_async_request(self, request):
        request.url = request.url.copy_with(raw_path=request.extensions["target"])
        return await super().handle_async_request(request)


def through_proxy(world, content, media_type):
    """What their agent gets, or None."""
    first, last = proxies(world, media_type)
    arrived = []

    def agent(request):
        arrived.append({"type": request.extensions["target"][1:].decode(), **acl.read_json(request.content)})
        return httpx.Response(204)

    async def call():
        fields = {key: value for key, value in content.items() if key != "type"}
        async with httpx.AsyncClient(transport=httpx.ASGITransport(first), base_url="http://127.0.0.1") as client:
            await client.post(f"/{content['type']}", content=acl.write_json(fields))

    last.upstream.transport = httpx.MockTransport(agent)
    asyncio.run(call())
    return arrived[0] if arrived else None
