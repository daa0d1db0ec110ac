"""Two small APIs, and a pair folder that joins them."""

import json

TEXT = {"type": "string"}
MEMO = {"heading": "Hi", "type": "memo"}

MANIFEST = """\
source: ../notes.json  # Ours.
target:
  schema: ../posts.json
operations: [addNote, listNotes]
"""
RULES = """\
- from: addNote
  to: createPost
  rules:
    - {from: /heading, to: /title}
    - {from: /type, to: /type}
    - {from: /colour, drop: true}
    - {to: /visibility, value: private}
- from: listNotes
  to: listPosts
"""
REPLY_RULES = """\
- from: Post
  to: Note
  rules:
    - {from: /number, to: /id}
    - {from: /title, to: /heading}
"""
CALL = {"concept": "addNote", "source": MEMO, "target": {"title": "Hi", "type": "memo", "visibility": "private"}}
REPLY = {"concept": "addNote", "reply": True, "source": {"number": 7}, "target": {"id": "7"}}


def record(fields, *required):
    return {"type": "object", "properties": fields, "required": list(required)}


def api(path, names, call, reply_name, reply):
    def content(schema):
        return {"description": "", "content": {"application/json": {"schema": schema}}}

    item = {"$ref": f"#/components/schemas/{reply_name}"}
    add = {"operationId": names[0], "requestBody": content(call), "responses": {"201": content(item)}}
    listing = {"operationId": names[1], "responses": {"200": content({"type": "array", "items": item})}}
    document = {"openapi": "3.0.3", "paths": {path: {"post": add, "get": listing}}}
    return json.loads(json.dumps(document | {"components": {"schemas": {reply_name: reply}}}))


def notes():
    call = record({"heading": TEXT, "type": TEXT, "colour": TEXT}, "heading")
    return api("/notes", ("addNote", "listNotes"), call, "Note", record({"id": TEXT, "heading": TEXT}))


def posts():
    call = record({"title": TEXT, "type": TEXT, "visibility": {"enum": ["private", "public"]}}, "title", "visibility")
    reply = record({"number": {"type": "integer"}, "title": TEXT})
    return api("/posts", ("createPost", "listPosts"), call, "Post", reply)


def write_schemas(root):
    root.mkdir(exist_ok=True)
    for name, schema in (("notes", notes()), ("posts", posts())):
        (root / f"{name}.json").write_text(json.dumps(schema))


def folder_of(root, manifest, rules=None, reply_rules=None, examples=None):
    folder = root / "pair"
    folder.mkdir(exist_ok=True)
    files = {"pair.yaml": manifest, "rules.yaml": rules, "reply-rules.yaml": reply_rules, "examples.jsonl": examples}
    for name, text in files.items():
        if text is not None:
            (folder / name).write_bytes(text.encode())
    return folder


def joined(root, examples=(CALL, REPLY), manifest=MANIFEST):
    write_schemas(root)
    return folder_of(root, manifest, RULES, REPLY_RULES, "".join(json.dumps(each) + "\n" for each in examples))
