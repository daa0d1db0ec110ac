import semantic
from tests.serving import populate, trip


def test_costs_by_agent_and_by_conversation(run):
    assert "No such traffic" in run("costs").err
    with semantic.Hub() as hub:
        populate(hub)
        for _ in range(2):
            hub.messages.dispatch(trip(conversation_id="c1"))
    assert run("costs", "--agent", "b", "--json").lines[0]["received"]["messages"] == 2
    assert run("costs", "--by-conversation").out.splitlines()[1].split()[:2] == ["c1", "2"]
    assert run("costs").out.splitlines()[1].split()[:2] == ["a", "2"]
