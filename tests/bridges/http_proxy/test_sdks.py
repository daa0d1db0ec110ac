"""Three vendors' own SDKs talk to another vendor through `semantic http`, with only the base URL changed."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import jsonschema
import pytest
from starlette.responses import JSONResponse, Response, StreamingResponse

from semantic._util.document import read_document
from semantic._util.yaml_reader import read_yaml
from tests.bridges.http_proxy.gitea import OWNER, running_gitea
from tests.bridges.http_proxy.rig import JSON, LINES, Receiver, running
from tests.serving import client_of, eventually
from tests.support import SHARED, need

EXAMPLES, APIS = Path(__file__).parents[3] / "examples", SHARED / "data/apis"
TOKEN = "the-proxys-token"


def sdk(name):
    need(find_spec(name), f"the package {name}")
    need(APIS.is_dir(), "the published APIs")
    return import_module(name)


@pytest.fixture(autouse=True)
def no_system_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@contextmanager
def proxy(root, pair, url, *options, **environment):
    """Runs the command on a pair folder of examples/, and gives its URL."""
    (root / "apis").symlink_to(APIS)
    folder, log = shutil.copytree(EXAMPLES / pair, root / pair), root / "log"
    command = [sys.executable, "-m", "semantic", "http", url, "--pair", folder, "--port", "0", *options]
    environment = os.environ | {"SEMANTIC_TOKEN": TOKEN} | environment

    def started():
        return [json.loads(line) for line in log.read_text().split("\n")[:-1] if '"serving"' in line]

    with log.open("w") as errors, subprocess.Popen(command, stderr=errors, env=environment) as process:
        try:
            eventually(lambda: started() or process.poll() is not None, 240)
            assert started(), log.read_text()
            yield started()[0]["url"]
        finally:
            process.terminate()
    assert process.returncode == 0


def checking(file, answer):
    """A stand-in for a vendor, which answers 400 unless a call's body fits that vendor's own file."""
    api = read_yaml(read_document(APIS / file))

    def check(call):
        operation = api["paths"][call.target.removeprefix("/v3")][call.method.lower()]
        schema = operation["requestBody"]["content"][JSON]["schema"] | {"components": api["components"]}
        faults = [each.message for each in jsonschema.Draft202012Validator(schema).iter_errors(call.json())]
        return JSONResponse({"error": faults}, 400) if faults else answer(call.json())

    return Receiver(check)


def test_pygithub_creates_comments_on_and_lists_issues_in_a_real_gitea(tmp_path):
    github = sdk("github")
    with running_gitea() as (url, key), client_of(f"{url}/api/v1", key) as gitea:
        gitea.post("/user/repos", json={"name": "app"}).raise_for_status()
        with proxy(tmp_path, "github-gitea", url, "--header", "Authorization: token ${KEY}", KEY=key) as base_url:
            client = github.Github(base_url=base_url, auth=github.Auth.Token(TOKEN), per_page=2)
            repo = client.get_repo(f"{OWNER}/app")
            issues = [repo.create_issue(f"Crash {number}", "Café ../?") for number in (1, 2, 3)]
            comment = issues[0].create_comment("Seen too")
            issues[1].edit(state="closed")
            assert (issues[0].number, comment.body, comment.user.login) == (1, "Seen too", OWNER)
            listed = sorted((each.number, each.state) for each in repo.get_issues(state="all"))
            assert listed == [(1, "open"), (2, "closed"), (3, "open")]
            with pytest.raises(github.GithubException, match="unaligned-value at /labels/0"):
                repo.create_issue("Never made", labels=["2024"])
            with pytest.raises(github.UnknownObjectException):
                repo.get_issue(99)
        stored = sorted(
            (each["title"], each["body"], each["comments"])
            for each in gitea.get(f"/repos/{OWNER}/app/issues?state=all").json()
        )
    assert stored == [("Crash 1", "Café ../?", 1), ("Crash 2", "Café ../?", 0), ("Crash 3", "Café ../?", 0)]
    assert key not in (tmp_path / "log").read_text()


def ollama_chat(call):
    def item(text, **more):
        message = {"role": "assistant", "content": text}
        return {
            "model": call["model"],
            "created_at": "2031-03-04T05:06:07.5Z",
            "message": message,
            "done": False,
        } | more

    ended = {"done": True, "done_reason": "unload" if call["model"] == "odd" else "stop"}
    ended |= {"prompt_eval_count": 3, "eval_count": 2, "total_duration": 9}
    if call["model"] == "absent":
        return JSONResponse({"error": "model 'absent' not found"}, 404)
    if not call.get("stream", True):
        return item("Blue light", **ended)
    lines = (json.dumps(each) + "\n" for each in (item("Blue"), item(" light"), item("", **ended)))
    return StreamingResponse(lines, media_type=LINES)


def test_openai_chats_and_streams_with_ollama(tmp_path):
    openai = sdk("openai")
    ollama, messages = checking("ollama.yaml", ollama_chat), [{"role": "user", "content": "Why is the sky blue?"}]
    with running(ollama) as url, proxy(tmp_path, "openai-ollama", url) as base_url:
        chat = openai.OpenAI(base_url=f"{base_url}/v1", api_key=TOKEN).chat.completions
        whole = chat.create(model="qwen3", messages=messages, max_completion_tokens=9)
        assert (whole.choices[0].message.content, whole.usage.total_tokens) == ("Blue light", 5)
        choices = [each.choices[0] for each in chat.create(model="qwen3", messages=messages, stream=True)]
        assert [(each.delta.content, each.finish_reason) for each in choices] == [
            ("Blue", None),
            (" light", None),
            ("", "stop"),
        ]
        with client_of(base_url, TOKEN) as raw:
            call = {"model": "qwen3", "messages": messages, "stream": True}
            assert raw.post("/v1/chat/completions", json=call).text.endswith("data: [DONE]\n\n")
        with pytest.raises(openai.UnprocessableEntityError, match="unaligned-field at /n"):
            chat.create(model="qwen3", messages=messages, n=2)
        with pytest.raises(openai.NotFoundError, match="model 'absent' not found"):
            chat.create(model="absent", messages=messages)
        with pytest.raises(openai.APIStatusError, match="The call was made"):
            chat.create(model="odd", messages=messages)
        with pytest.raises(openai.APIError, match="The call was made"):
            list(chat.create(model="odd", messages=messages, stream=True))
    assert [each.json()["model"] for each in ollama.calls] == ["qwen3", "qwen3", "qwen3", "absent", "odd", "odd"]
    assert ollama.calls[0].json() == {
        "model": "qwen3",
        "messages": messages,
        "stream": False,
        "options": {"num_predict": 9},
    }
    assert TOKEN not in repr(ollama.calls)


def test_resend_sends_through_sendgrid(tmp_path, monkeypatch):
    resend = sdk("resend")
    sendgrid = checking("sendgrid.json", lambda _: Response(status_code=202, headers={"X-Message-Id": "m-1"}))
    (tmp_path / "key").write_text("sendgrids-key\n")
    header = f"Authorization: Bearer ${{file:{tmp_path / 'key'}}}"
    email = {"from": "Acme <shop@example.org>", "to": ["jo@example.org"], "subject": "Hi", "html": "<p>Hi</p>"}
    with running(sendgrid) as url, proxy(tmp_path, "resend-sendgrid", url, "--header", header) as base_url:
        monkeypatch.setattr(resend, "api_url", base_url)
        monkeypatch.setattr(resend, "api_key", TOKEN)
        assert resend.Emails.send(email)["id"] == "m-1"
        with pytest.raises(resend.exceptions.ResendError, match="at /scheduled_at"):
            resend.Emails.send(email | {"scheduled_at": "in an hour"})
    [call] = sendgrid.calls
    assert (call.target, call.headers["authorization"]) == ("/v3/mail/send", "Bearer sendgrids-key")
    assert call.json()["from"] == {"name": "Acme", "email": "shop@example.org"}
