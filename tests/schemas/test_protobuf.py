"""Protobuf and gRPC, against the JSON that protobuf's own runtime writes and reads."""

from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semantic
from tests.gate.pairs import INTEGER, Rejected, measured, record, tool
from tests.schemas.languages import document, passing_examples, reply_of, sent
from tests.schemas.reading import concept, messages
from tests.support import need, refused

MONEY = 'syntax = "proto3"; package shared; message Money { int64 cents = 1; }'
PARCELS = """// Parcels, and how to ship them.
syntax = "proto3";
package depot.v1;
import "google/api/field_behavior.proto";
import "google/protobuf/duration.proto";
import "google/protobuf/empty.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
import "shared/money.proto";

service Depot {
  // Books a courier.
  rpc Ship(Parcel) returns (Receipt);
  rpc Clock(google.protobuf.Empty) returns (stream google.protobuf.Duration);
}
message Parcel {
  enum Pace { option allow_alias = true; PACE_UNSPECIFIED = 0; FAST = 1; QUICK = 1; }
  int64 weight_grams = 1;
  uint32 item_count = 2 [json_name = "items"];
  Pace pace = 3;
  oneof place { string street = 4; fixed64 locker = 5; }
  map<int32, sint64> stock = 6;
  repeated Parcel inner_parcels = 7;
  bytes label = 8;
  google.protobuf.Duration max_wait = 9;
  google.protobuf.Timestamp due = 10;
  google.protobuf.UInt64Value serial = 11;
  google.protobuf.Value note = 12;
  shared.Money price = 13;
  optional float ratio = 14;
}
message Receipt { string id = 1 [(google.api.field_behavior) = REQUIRED]; }
message Lost { string id = 1; }
"""
VALIDATE = """syntax = "proto2"; package buf.validate; import "google/protobuf/descriptor.proto";
extend google.protobuf.FieldOptions { optional Rules field = 1159; }
extend google.protobuf.OneofOptions { optional Rules oneof = 1159; }
message Rules { optional bool required = 1; optional Numbers int64 = 2; optional Text string = 3;
  optional List repeated = 4; repeated string cel = 5; }
message Numbers { optional int64 gt = 1; optional int64 lt = 2; repeated int64 not_in = 3; }
message Text { optional uint64 min_len = 1; optional string prefix = 2; optional bool email = 3; }
message List { optional uint64 max_items = 1; optional Rules items = 2; }
"""


@pytest.fixture(autouse=True, scope="module")
def _extra():
    need(find_spec("grpc_tools"), "the protobuf extra")


@pytest.fixture(scope="module")
def depot():
    return semantic.load(document("depot.proto", PARCELS), imports=[document("money.proto", MONEY)])


@pytest.fixture(scope="module")
def runtime():
    """Protobuf's `json_format`, and its class for a parcel."""
    from google.protobuf import json_format, message_factory

    from semantic.ontology.schemas.idl.protoc import compile_proto

    descriptors, _ = compile_proto(document("depot.proto", PARCELS), [document("money.proto", MONEY)])
    return json_format, message_factory.GetMessages(descriptors.file)["depot.v1.Parcel"]


def test_methods_are_operations_with_replies(depot):
    assert messages(depot) == ["Ship", "Clock", "Receipt", "Clock_result", "Lost"]
    assert [reply_of(depot, name) for name in ("Ship", "Clock")] == ["Receipt", "Clock_result"]
    assert (concept(depot, "Ship").descriptions[0].value, depot.warnings) == ("Books a courier.", ())
    assert sent(depot, "Receipt", {}) == Rejected({"/id": "missing-field"})


def test_the_runtime_reads_an_example(depot, runtime):
    json_format, parcel = runtime
    assert json_format.ParseDict(passing_examples(depot)["Ship"], parcel()).weight_grams


def integers(bits, signed=True):
    return st.integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else st.integers(0, 2**bits - 1)


FLAT = {
    "weight_grams": integers(64),
    "item_count": integers(32, signed=False),
    "pace": st.integers(0, 1),
    "locker": integers(64, signed=False),
    "stock": st.dictionaries(integers(32), integers(64), max_size=2),
    "label": st.binary(max_size=5),
    "max_wait": st.fixed_dictionaries({"seconds": st.integers(0, 315_575_999_999), "nanos": st.integers(0, 10**9 - 1)}),
    "due": st.fixed_dictionaries({"seconds": st.integers(0, 2**33), "nanos": st.integers(0, 10**9 - 1)}),
    "serial": st.fixed_dictionaries({"value": integers(64, signed=False)}),
    "note": st.sampled_from([{"null_value": 0}, {"string_value": "a"}]),
    "price": st.fixed_dictionaries({"cents": integers(64)}),
    "ratio": st.floats(width=32, allow_nan=False, allow_infinity=False),
}
INNER = st.lists(st.fixed_dictionaries({}, optional=FLAT), max_size=1)


@given(st.fixed_dictionaries({"inner_parcels": INNER}, optional=FLAT), st.booleans(), st.booleans())
def test_each_way_of_writing_a_message_arrives_as_the_runtime_writes_it(depot, runtime, values, as_named, as_numbers):
    json_format, parcel = runtime
    message = parcel(**values)
    written = json_format.MessageToDict(
        message, preserving_proto_field_name=as_named, use_integers_for_enums=as_numbers
    )
    assert sent(depot, "Ship", written) == json_format.MessageToDict(message)


@pytest.mark.parametrize(
    ("fields", "problems"),
    [
        ({"weight_grams": str(2**63)}, {"/weight_grams": "out-of-range"}),
        ({"inner_parcels": [{"item_count": -1}]}, {"/inner_parcels/0/item_count": "out-of-range"}),
        ({"street": "a", "locker": "1"}, {"/locker": "out-of-range"}),
        ({"stock": {str(2**31): 1}}, {f"/stock/{2**31}": "unknown-field"}),
        ({"pace": "SLOW"}, {"/pace": "out-of-range"}),
        ({"due": "2016-12-31t23:59:59z"}, {"/due": "out-of-range"}),
        ({"ratio": 1e39}, {"/ratio": "out-of-range"}),
        ({"colour": 1}, {"/colour": "unknown-field"}),
    ],
)
def test_what_the_runtime_refuses_is_rejected_where_it_was_sent(depot, runtime, fields, problems):
    json_format, parcel = runtime
    with pytest.raises(json_format.ParseError):
        json_format.ParseDict(fields, parcel())
    assert sent(depot, "Ship", fields) == Rejected(problems)


def test_other_spellings(depot):
    fields = {"pace": "QUICK", "items": "3", "street": None, "locker": 1, "label": "_-8", "note": None}
    assert sent(depot, "Ship", fields) == {"pace": "FAST", "items": 3, "locker": "1", "label": "/+8=", "note": None}
    assert sent(depot, "Ship", {"items": 1, "item_count": 2}) == Rejected({"/item_count": "unknown-field"})


def test_units_convert_both_ways_and_rules_see_plain_values(depot):
    other = tool("other", record(kg=measured("kg"), wait=measured("ms"), n=INTEGER), "Ship")
    names = {"weightGrams": "kg", "maxWait": "wait"}
    rule = {"from": "/items", "to": "/n", "when": {"/items": 2}}
    fields = {"weight_grams": "2500", "maxWait": "1.5s", "item_count": "2"}
    arrived = sent(depot, "Ship", fields, other, names, [{"from": "Ship", "to": "Ship", "rules": [rule]}])
    assert arrived == {"kg": 2.5, "wait": 1500, "n": 2}
    back = sent(other, "Ship", {"kg": 2.5, "wait": -1500}, depot, {new: old for old, new in names.items()})
    assert back == {"weightGrams": "2500", "maxWait": "-1.500s"}


def test_a_zero_that_is_left_out_still_converts():
    text = 'syntax = "proto3"; message Oven { double heat = 1; // In degrees %s.\n }'
    source, target = (semantic.load((text % unit).encode(), name=unit) for unit in ("Celsius", "Fahrenheit"))
    assert sent(source, "Oven", {}, target) == {"heat": 32}


def test_proto2():
    text = """syntax = "proto2"; message Job { required string id = 1; optional int32 tries = 2 [default = 3];
        extensions 9; } extend Job { optional int64 extra = 9; }"""
    ontology = semantic.load(text.encode())
    assert sent(ontology, "Job", {"id": "a", "[extra]": 1}) == {"id": "a", "[extra]": "1"}
    assert sent(ontology, "Job", {}) == Rejected({"/id": "missing-field"})
    assert [field.default for field in concept(ontology, "Job").fields] == [None, "3", None]


def test_validation_options_are_enforced_or_refused():
    text = """syntax = "proto3"; import "buf/validate/validate.proto"; import "google/protobuf/any.proto";
    message Job {
      int64 size = 1 [(buf.validate.field).int64 = {gt: 0, lt: 9, not_in: [5]}];
      repeated string tags = 2 [(buf.validate.field).repeated = {max_items: 1, items: {string: {prefix: "a."}}}];
      optional string even = 3 [(buf.validate.field).cel = "this.size() % 2 == 0"];
      google.protobuf.Any load = 4;
      oneof to { option (buf.validate.oneof).required = true;
        string mail = 5 [(buf.validate.field).string.email = true]; bool nobody = 6; }
    }"""
    files = {"source": document("job.proto", text), "imports": [document("validate.proto", VALIDATE)]}
    ontology, valid = semantic.load(**files), {"size": "1", "tags": ["a.b"], "mail": "a@example.org"}
    assert sent(ontology, "Job", valid) == valid
    for key, value in [("size", "5"), ("size", 9), ("size", None), ("tags", ["ab"]), ("mail", "a"), ("mail", None)]:
        assert isinstance(sent(ontology, "Job", valid | {key: value}), Rejected), (key, value)
    unchecked = valid | {"even": "a", "load": {"@type": "x/y"}}
    assert sent(ontology, "Job", unchecked) == Rejected({"/even": "unenforceable", "/load": "unenforceable"})
    assert "job.proto, line 5" in ontology.warnings[0]
    assert sent(semantic.load(**files, waive=["Job.even.cel", "google.protobuf.Any"]), "Job", unchecked) == unchecked


@pytest.mark.parametrize(
    ("imported", "code", "place", "cause"),
    [
        (None, "bad-schema", ("depot.proto", 10), "shared/money.proto, and nothing is fetched"),
        ('syntax = "proto3";\nmessage Money { int64 cents = 1 }', "bad-syntax", ("in/money.proto", 2), 'Expected ";"'),
        ('syntax = "proto3";', "bad-syntax", ("depot.proto", 30), '"shared.Money" is not defined'),
    ],
)
def test_an_error_names_file_line_and_cause(imported, code, place, cause):
    imports = [document("in/money.proto", imported)] if imported else []
    error = refused(code, semantic.load, document("depot.proto", PARCELS), imports=imports)
    assert (error.file, error.line) == place and cause in error.detail


def test_a_file_beside_it_is_read_only_when_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "money.proto").write_text(MONEY)
    saved_on_windows = b'\xef\xbb\xbfsyntax = "proto3";\r\nimport "money.proto";\r\nmessage A { bool b = 1; }'
    (tmp_path / "own.proto").write_bytes(saved_on_windows)
    refused("bad-schema", semantic.load, "own.proto")
    assert messages(semantic.load("own.proto", imports=["money.proto"])) == ["A"]


def test_a_clash_in_a_oneof_names_both_fields(depot):
    verdict = semantic.Gate(depot, depot, semantic.Alignment()).check_fields("Ship", {"street": "a", "locker": 1})
    assert "beside street" in verdict.problems[0].detail


def test_a_pair_folder_joins_grpc_to_graphql(tmp_path):
    need(find_spec("graphql"), "the graphql extra")
    files = {
        "a.proto": """syntax = "proto3"; service S { rpc Count(Ask) returns (Sum); }
            message Ask { int64 wait_ms = 1; } message Sum { int64 total = 1; }""",
        "b.graphql": "type Query { count(waitSeconds: Float): Int! }",
        "pair.yaml": "{source: a.proto, target: b.graphql}",
        "rules.yaml": "- {from: Count, to: count, rules: [{from: /waitMs, to: /waitSeconds}]}",
        "reply-rules.yaml": "- {from: count_result, to: Sum, rules: [{from: /result, to: /total}]}",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    pair = semantic.load_pair(tmp_path)
    assert pair.translate({"wait_ms": "1500"}, "Count").content == {"waitSeconds": 1.5}
    assert pair.translate_reply(7, "Count").content == {"total": "7"}
