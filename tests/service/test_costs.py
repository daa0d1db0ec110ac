from semantic.acl import write_json
from tests.support import message


def test_traffic_is_counted_as_each_receiver_got_it(market):
    for sent in [
        message({"type": "ocr", "size": 2500}, sender="manager", receiver=["mia", "ian"], conversation_id="job"),
        message("x" * 400, "inform", sender="mia", receiver="manager", conversation_id="chat"),
        message({"type": "unknown"}, sender="mia", receiver="manager", conversation_id="chat"),
        message(None, "inform", sender="ian", receiver="max"),
    ]:
        market.messages.dispatch(sent)
    size = {
        agent: len(write_json({name: value for name, value in market.inboxes.read(agent)[0].items() if name != "id"}))
        for agent in ("manager", "mia", "ian", "max")
    }
    assert market.costs.by_conversation() == [
        {"conversation": "chat", "messages": 1, "bytes": size["manager"], "tokens": 100},
        {"conversation": "job", "messages": 2, "bytes": size["mia"] + size["ian"], "tokens": 0},
        {"conversation": None, "messages": 1, "bytes": size["max"], "tokens": 0},
    ]
    assert [cost["agent"] for cost in market.costs.by_agent()] == ["manager", "mia", "ian", "max"]
    assert market.costs.by_agent(agent="mia", conversation="job") == [
        {
            "agent": "mia",
            "sent": {"messages": 0, "bytes": 0, "tokens": 0},
            "received": {"messages": 1, "bytes": size["mia"], "tokens": 0},
        }
    ]
    assert [cost["conversation"] for cost in market.costs.by_conversation(agent="max")] == [None]
