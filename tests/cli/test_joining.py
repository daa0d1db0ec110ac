"""The steps of docs/joining-apis.md."""

import re
import shutil
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/joining"


def test_from_two_schemas_to_a_translated_call(run, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    pair, call = ("helpdesk", "casefile"), ("call.json", "--from", "helpdesk", "--to", "casefile", "--json")
    assert run("load", "helpdesk.json", "casefile.yaml").status == 0
    assert run("align", *pair, "--draft-rules", "draft.yaml").status == 0
    assert run("review", *pair, "--likely").status == 0
    assert run("compat", *pair, "--rules", "draft.yaml", "--json").lines[0]["passes"] == "never"

    draft = (tmp_path / "draft.yaml").read_text(encoding="utf-8")
    finished = draft.replace("  draft: true\n", "").replace(
        '# - {from: [/team, /board], join: "?"', "- {from: [/team, /board], join: /"
    )
    finished = re.sub(r"# (- .*# GAP: GUESS)", r"\1", finished)
    (tmp_path / "finished.yaml").write_text(finished, encoding="utf-8")
    for rules in ("finished.yaml", "rules.yaml"):
        assert run("adopt", *pair, "--rules", rules, "--overwrite").status == 0
        assert run("validate", *call).lines[0]["content"] == {
            "type": "createTicket",
            "queue": "billing/refunds",
            "title": "Charged twice",
            "status": "opened",
            "estimate": 1.5,
            "schedule": {"deadline": "2030-01-01T12:00:00Z"},
        }

    assert run("export", *pair, "-o", "alignment.sssom.tsv").status == 0
    guard = ("--alignment", "alignment.sssom.tsv", "--rules", "rules.yaml")
    schema = (tmp_path / "casefile.yaml").read_text(encoding="utf-8")
    (tmp_path / "v2.yaml").write_text(schema.replace("[queue, title]", "[queue, title, owner]"), encoding="utf-8")
    assert run("compat", "helpdesk.json", "casefile.yaml", *guard).status == 0
    assert run("compat", "helpdesk.json", "v2.yaml", *guard).status == 1
