"""A stand-in for the invented vendor Casefile, which knows nothing of the proxy.

CASEFILE_KEY=example-key python examples/rest/casefile_server.py --port 3000
"""

import argparse
import itertools
import os
from typing import Annotated

import uvicorn
from fastapi import FastAPI, Header, HTTPException
from pydantic import BaseModel

app, numbers = FastAPI(), itertools.count(1)


class NewTicket(BaseModel):
    queue: str
    title: str


@app.post("/tickets", status_code=201)
def create_ticket(ticket: NewTicket, api_key: Annotated[str, Header()] = ""):
    if api_key != os.environ["CASEFILE_KEY"]:
        raise HTTPException(401, "wrong Api-Key")
    print("Casefile got", ticket)
    return {"number": next(numbers)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int, default=3000)
    uvicorn.run(app, port=parser.parse_args().port, log_level="warning")
