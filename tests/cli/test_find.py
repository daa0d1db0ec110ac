import semantic

REQUEST = "please extract the text from this scanned document"


def test_find_in_files(run):
    result = run("find", REQUEST, "papyra.ttl", "velofleet.ttl", "--lexical", "--json")
    assert (result.status, result.lines[0]["name"], result.lines[0]["agents"]) == (0, "text-extraction", [])


def test_find_among_agents(run):
    run("load", "inkwell.ttl", "papyra.ttl")
    with semantic.Hub() as hub:
        hub.agents.put("reader", "papyra")
    result = run("find", REQUEST, "--lexical")
    first = result.out.splitlines()[1].split()
    assert (first[:2], first[-1], "inkwell" in result.out) == (["text-extraction", "papyra"], "reader", False)


def test_find_with_nothing_to_search(run):
    result = run("find", REQUEST)
    assert (result.status, "name one or more files" in result.err) == (2, True)
