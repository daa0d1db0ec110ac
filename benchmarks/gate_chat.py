"""A chat call from OpenAI to Ollama, by the example pair's rules, beside an adapter written by hand.

python -m benchmarks.gate_chat APIS

APIS is a folder with `openai.yaml` and `ollama.yaml`; examples/apis/README.md says where they are published.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

import semantic
from benchmarks.gate import Closed, Message, compare

PAIR = Path(__file__).parents[1] / "examples/openai-ollama"


class TextPart(Closed):
    type: Literal["text"]
    text: str


class Called(Closed):
    name: str
    arguments: str


class ToolCall(Closed):
    id: str
    type: Literal["function"]
    function: Called


class Turn(Closed):
    role: Literal["developer", "system", "user", "assistant", "tool"]
    content: str | list[TextPart] | None
    tool_calls: list[ToolCall] = Field(default_factory=list)
    tool_call_id: str | None = None


class Function(Closed):
    name: str
    description: str
    parameters: dict[str, Any]


class Tool(Closed):
    type: Literal["function"]
    function: Function


class Completion(Closed):
    model: str
    messages: Annotated[list[Turn], Field(min_length=1)]
    tools: list[Tool]
    stream: bool
    temperature: Annotated[float, Field(ge=0, le=2)]
    max_tokens: int


class OllamaCalled(Closed):
    name: str
    arguments: dict[str, Any]


class OllamaToolCall(Closed):
    function: OllamaCalled


class OllamaTurn(Closed):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: list[OllamaToolCall] = Field(default_factory=list)


class Options(Closed):
    temperature: float
    num_predict: int


class Chat(Closed):
    model: str
    messages: list[OllamaTurn]
    tools: list[Tool]
    stream: bool
    options: Options


def adapted_turn(turn: Message) -> Message:
    content = turn["content"] or ""
    text = content if isinstance(content, str) else "\n".join(part["text"] for part in content)
    out = {"role": "system" if turn["role"] == "developer" else turn["role"], "content": text}
    if "tool_calls" in turn:
        called = (each["function"] for each in turn["tool_calls"])
        out["tool_calls"] = [{"function": {"name": c["name"], "arguments": json.loads(c["arguments"])}} for c in called]
    return out


def adapted(call: Message) -> Message:
    options = {"temperature": call["temperature"], "num_predict": call["max_tokens"]}
    kept = {key: call[key] for key in ("model", "stream", "tools")}
    return kept | {"messages": [*map(adapted_turn, call["messages"])], "options": options}


def adapted_with_pydantic(call: Message) -> Message:
    """Its models hold only what this call uses."""
    Completion.model_validate(call)
    Chat.model_validate(delivered := adapted(call))
    return delivered


def chat_call(number: int) -> Message:
    """Two tools, and five turns with a call of one of them."""
    port = {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}
    functions = (
        {"name": name, "description": f"The {name} in a port.", "parameters": port} for name in ("tide", "wind")
    )
    called = {"name": "tide", "arguments": json.dumps({"port": f"Port {number}"})}
    turns = [
        {"role": "developer", "content": "Answer briefly."},
        {"role": "user", "content": [{"type": "text", "text": "Hello."}, {"type": "text", "text": f"Tide {number}?"}]},
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "call_0", "type": "function", "function": called}],
        },
        {"role": "tool", "tool_call_id": "call_0", "content": "14:05"},
        {"role": "user", "content": "And the wind?"},
    ]
    settings = {"model": "qwen3", "stream": False, "temperature": 0.5, "max_tokens": 100 + number}
    return settings | {"messages": turns, "tools": [{"type": "function", "function": each} for each in functions]}


def load_example(apis: Path) -> semantic.Pair:
    with tempfile.TemporaryDirectory() as root:
        (Path(root) / "apis").symlink_to(apis.resolve())
        return semantic.load_pair(shutil.copytree(PAIR, Path(root) / PAIR.name))


def main(apis: str) -> None:
    pair, calls = load_example(Path(apis)), [chat_call(number) for number in range(50)]

    def translate(call: Message) -> semantic.Verdict:
        return pair.translate(call, "createChatCompletion")

    assert all(translate(call).content == adapted_with_pydantic(call) for call in calls)
    checks = {
        "Pair.translate": translate,
        "the same, verdict written out": lambda call: translate(call).to_dict(),
        "by hand, with pydantic": adapted_with_pydantic,
        "by hand, checking nothing": adapted,
    }
    compare("A chat call with five turns and two tools", calls, checks)


if __name__ == "__main__":
    main(sys.argv[1])
