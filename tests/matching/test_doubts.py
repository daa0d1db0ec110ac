"""Look-alikes are not likely and say why; the same thing in other words is. The pairs are model-labelled."""

import json
from dataclasses import replace

import pytest

import semantic
from semantic import Alignment, Mapping, Status

from .pairs import iri, outline


def tool(side, name, description, /, **fields):
    schema = {"type": "object", "properties": fields}
    body = {"tools": [{"name": name, "description": description, "inputSchema": schema}]}
    return semantic.load(semantic.Document(f"{side}.json", json.dumps(body).encode()))


def field(name, kind, description="", **keywords):
    return {name: {"type": kind, **({"description": description} if description else {}), **keywords}}


def field_rows(ours, theirs):
    other = field("guest", "string", "Who is staying.")
    sides = (
        tool(side, "book_stay", "Books a stay at a hotel.", **own, **other)
        for side, own in (("a", ours), ("b", theirs))
    )
    return [row for row in semantic.align(*sides) if f".{next(iter(ours))}" in row.source and row.relation == "="]


def operation_rows(ours, theirs):
    key = field("key", "string", "Its key.")
    alignment = semantic.align(tool("a", *ours, **key), tool("b", *theirs, **key))
    return [row for row in alignment if row.source.endswith(ours[0]) and row.relation == "="]


def assert_doubted(rows, words):
    assert rows
    for row in rows:
        assert not row.likely
        assert all(word in " ".join(row.doubts) for word in words.split()), row.doubts


@pytest.mark.parametrize(
    ("name", "kind", "ours", "theirs", "words"),
    [
        ("floor", "integer", "Floor, where the ground floor is 0.", "Floor, where the ground floor is 1.", "“0” “1”"),
        ("rate", "number", "Rate for a night.", "Rate for a week.", "night week"),
        ("rate", "number", "The rate.", "The rate with breakfast.", "breakfast"),
        ("rate", "number", "", "Rate in thousands.", "thousands"),
        ("deposit", "number", "What the guest has paid.", "Sum that is still owed.", "paid owed"),
        ("notice_period", "integer", "Working days of notice.", "How many calendar days ahead to tell us.", "calendar"),
        ("tip_amount", "number", "Tip that each diner leaves.", "Gratuity for the whole table.", "whole"),
        ("stars", "integer", "1 is best and 5 is worst.", "5 is best and 1 is worst.", "round"),
        ("size", "string", "Width x depth.", "Depth x width.", "round"),
        ("arrival", "string", "Arrival as YY-MM-DD.", "Arrival as DD-MM-YY.", "round"),
        ("arrival", "string", "Time of arrival.", "Time of arrival, in GMT.", "GMT"),
        ("photo", "string", "The photo.", "The base64 photo.", "base64"),
        ("room", "string", "Room to move from.", "Room to move to.", "from"),
        ("contact", "string", "Phone of the agent.", "The traveller's phone.", "agent traveller"),
        ("contact_phone", "string", "Phone of the agent.", "We ring the phone of the traveller.", "agent traveller"),
        ("filter", "string", "A glob.", "Regular expression that rooms must match.", "glob Regular"),
        ("comment", "string", "Comment that the guest sees.", "Comment that the staff sees.", "staff"),
        ("description", "string", "What to tell the desk.", "Free wording, as HTML.", "HTML"),
        ("smoking", "boolean", "Whether smoking is allowed.", "Whether smoking isn't allowed.", "not"),
        ("cleaning", "boolean", "True to clean the room.", "False to clean the room.", "False"),
        ("extras", "array", "Extras to add.", "Extras to waive.", "add waive"),
        ("pace", "number", "Usual pace, in km/h.", "The fastest that the shuttle may go, in m/s.", "maximum"),
        ("note", "string", "What the guest should know.", "Kept at the desk, for staff only.", "only"),
        ("hotel", "string", "Name of the hotel without its chain.", "Name of the hotel with its chain.", "without"),
        ("rate", "number", "Rate of each room.", "Rate of the rooms.", "each"),
        ("quantity", "integer", "Change stock to the quantity.", "Change stock by the quantity.", "“to” “by”"),
        ("price", "number", "Keep rooms with a price > this.", "Keep rooms with a price < this.", "“>” “<”"),
        ("since", "string", "Stays with a date ≥ this.", "Stays with a date > this.", "“>=” “>”"),
        ("size", "string", "Size in Mb.", "Size in MB.", "“Mb” “MB”"),
    ],
)
def test_descriptions_that_disagree_raise_a_doubt(name, kind, ours, theirs, words):
    assert_doubted(field_rows(field(name, kind, ours), field(name, kind, theirs)), words)
    assert_doubted(field_rows(field(name, kind, theirs), field(name, kind, ours)), words)


@pytest.mark.parametrize(
    ("kind", "ours", "theirs", "words"),
    [
        ("integer", {"minimum": 0}, {"minimum": 1}, "scales"),
        ("integer", {}, {"type": "number"}, "scales"),
        ("integer", {"default": 1}, {"default": 2}, "defaults"),
        ("integer", {"enum": [1, 2]}, {"enum": [0, 1, 2]}, "“0”"),
        ("string", {"enum": ["low", "mid"]}, {"enum": ["mid", "top"]}, "low top"),
        ("string", {"enum": ["GOLD", "BLUE"]}, {}, "GOLD"),
        ("string", {"format": "date"}, {}, "written"),
        ("string", {"pattern": "^[A-Z]+$"}, {"pattern": "^[0-9A-F]+$"}, "written"),
        ("string", {}, {"type": "array", "items": {"type": "string"}}, "list"),
        ("string", {}, {"deprecated": True}, "deprecated"),
    ],
)
def test_schemas_that_disagree_raise_a_doubt(kind, ours, theirs, words):
    assert_doubted(field_rows(field("tier", kind, **ours), field("tier", kind, **theirs)), words)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("lessor_name", "lessee_name"),
        ("employer_code", "employee_code"),
        ("booked_by", "booked_at"),
        ("due_in", "due_at"),
        ("stay_lte", "stay_lt"),
        ("width_depth", "depth_width"),
        ("address", "forwarding_address"),
        ("hosting_plan", "hosted_plan"),
        ("size_Mb", "size_MB"),
        ("active", "inactive"),
        ("roomtime", "room_time_zone"),
        ("powerMW", "power_mW"),
    ],
)
def test_equal_descriptions_do_not_excuse_other_names(ours, theirs):
    rows = field_rows(field(ours, "string", "As on the form."), field(theirs, "string", "As on the form."))
    assert all(row.doubts and not row.likely for row in rows)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (field("nights", "integer", "Number of nights."), field("nights", "integer", "How many nights to stay.")),
        (
            field("max_rooms", "integer", "Maximum number of rooms."),
            field("maxRooms", "integer", "At most so many rooms."),
        ),
        (field("rate", "number", "Rate in euros."), field("rate", "number", "The rate, in euros.")),
        (field("hold", "number", "Hold time in seconds."), field("hold", "number", "Hold time in minutes.")),
        (field("town", "string", "<p>The town.</p>"), field("town", "string", "The town.")),
        (field("guestID", "string", "The guest's ID."), field("guestId", "string", "The guest's Id.")),
        (field("city", "string", "City of the hotel."), field("city", "string", "The hotel's city.")),
        (field("birth_date", "string", "Date of birth."), field("date_of_birth", "string", "The birth date.")),
        (field("title", "string", "A short heading."), field("title", "string", "What the booking goes by.")),
        (field("cot", "boolean", "Whether a cot is needed."), field("cot", "boolean", "True to ask for a cot.")),
        (field("phone", "string", "Phone number to ring."), field("phone_number", "string", "The phone number.")),
        (field("board", "string", enum=["half", "full"]), field("board", "string", enum=["half", "full", "none"])),
        (field("title", "string", "A short name for it."), field("title", "string", "A one-line name for it.")),
        (field("rate", "number", "Rate of each room."), field("rate", "number", "Rate of a room.")),
        (field("hotel", "string", "Name of the hotel without quotes."), field("hotel", "string", "Name of the hotel.")),
        (
            field("plan", "string", "Dearer plans offer more comfort.", enum=["basic", "plus", "grand"]),
            field("plan", "string", "How much comfort.", enum=["BASIC", "PLUS", "GRAND"]),
        ),
    ],
)
def test_a_field_in_other_words_is_likely(ours, theirs):
    [row] = field_rows(ours, theirs)
    assert (row.likely, row.doubts) == (True, [])


@pytest.mark.parametrize(
    ("theirs", "beside", "likely"),
    [
        ("How far the driver goes.", {}, True),
        ("How far the driver goes.", field("distance_walked", "number"), False),
        ("How far the driver goes without a break.", {}, False),
        ("How far the guest walks.", {}, False),
    ],
)
def test_declared_units_excuse_a_rewording_unless_it_contrasts_or_has_a_rival(theirs, beside, likely):
    def side(name, description, unit, fields):
        schema = {"type": "object", "properties": field("distance", "number", description) | fields}
        body = json.dumps({"tools": [{"name": "book_taxi", "inputSchema": schema}]})
        units = {f"book_taxi.{each}": unit for each in schema["properties"]}
        return semantic.load(semantic.Document(f"{name}.json", body.encode()), units=units)

    alignment = semantic.align(side("a", "How far the guest travels.", "km", {}), side("b", theirs, "m", beside))
    assert [row.likely for row in alignment if row.target.endswith(".distance")] == [likely]


@pytest.mark.parametrize(("ours", "theirs", "rows"), [("inkwell", "papyra", 8), ("parcelhop", "velofleet", 7)])
def test_the_demo_vendors_paraphrase_each_other(ours, theirs, rows):
    alignment = semantic.align(*(semantic.load(f"ontologies/{name}.ttl") for name in (ours, theirs)))
    assert [row.doubts for row in alignment] == [[]] * rows


def test_enclosing_fields_that_disagree_put_their_fields_in_doubt():
    inner = field("length", "number")
    ours = field("bed", "object", "The bed, when folded.", properties=inner)
    theirs = field("bed", "object", "The bed, when made up.", properties=inner)
    alignment = semantic.align(tool("a", "book_stay", "", **ours), tool("b", "book_stay", "", **theirs))
    assert_doubted([row for row in alignment if row.source.endswith("length")], "enclose folded")


@pytest.mark.parametrize(
    ("ours", "theirs", "words"),
    [
        (("end_lease", "Ends a lease today."), ("end_lease", "Ends a lease next quarter."), "today quarter"),
        (("end_lease", "Ends a lease."), ("end_lease", "Ends a lease and bills the tenant."), "bills"),
        (("drop_table", "Drops a table."), ("drop_table", "Irreversibly drops a table."), "Irreversibly"),
        (("copy_sheet", "Copies a sheet into a book."), ("copy_sheet", "Copies a book into a sheet."), "round"),
        (("erase_tape", "Erases a tape."), ("erase_tapes", "Erases tapes."), "tapes"),
        (("erase_tape_label", "Erases a tape label."), ("erase_tape", "Erases a tape with its label."), "label"),
        (("delete_user", "Delete a user's avatar."), ("delete_user", "Delete a user."), "avatar"),
        (("delete_user", "Delete a user."), ("delete_user", "Delete the avatar of a user."), "avatar"),
        (("delete_user", "Delete a user's avatar."), ("delete_user", ""), "avatar"),
        (("delete_avatar", ""), ("delete_user", ""), "avatar user"),
        (("restock", "Change stock to the quantity."), ("restock", "Change stock by the quantity."), "“to” “by”"),
        (("purge", "Deletes rows whose age > limit."), ("purge", "Deletes rows whose age < limit."), "“>” “<”"),
        (("copy", "Copy a to b"), ("copy", "Copy b to a"), "round"),
    ],
)
def test_operations_that_look_alike_raise_a_doubt(ours, theirs, words):
    assert_doubted(operation_rows(ours, theirs), words)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("get_lease", "Gets a lease."), ("show_lease", "Shows one lease by its key.")),
        (("create_lease", "Creates a lease."), ("add_lease", "Adds a new lease.")),
        (("delete_lease", "Deletes a lease."), ("removeLease", "Removes the given lease.")),
    ],
)
def test_an_operation_in_other_words_is_likely(ours, theirs):
    [row] = operation_rows(ours, theirs)
    assert (row.likely, row.doubts) == (True, [])


def test_a_summary_names_what_an_operation_id_leaves_out():
    def api(side, name, summary):
        key = {"name": "key", "in": "path", "required": True, "schema": {"type": "string"}}
        paths = {"/x/{key}": {"delete": {"operationId": name, "summary": summary, "parameters": [key]}}}
        body = {"openapi": "3.0.3", "info": {"title": side, "version": "1"}, "paths": paths}
        return semantic.load(semantic.Document(f"{side}.json", json.dumps(body).encode()))

    ours = api("a", "covers/delete-for-album", "Delete the cover of an album")
    alignment = semantic.align(ours, api("b", "albumDelete", "Delete an album"))
    assert_doubted([row for row in alignment if row.source in ours.concepts], "cover")


PARCEL = "parcel : A parcel to post.\n  barcode text ! : Barcode on the parcel.\n  fragile boolean\n"


def test_a_field_is_not_likely_once_its_concepts_are_parted():
    source, target = outline("source", PARCEL), outline("target", PARCEL)
    assert all(row.likely for row in semantic.align(source, target))
    refusal = Mapping(iri("source", "parcel"), iri("target", "parcel")).decided(Status.REJECTED, "ada")
    assert not any(row.is_likely_guess for row in semantic.align(source, target, decisions=[Alignment((refusal,))]))


@pytest.mark.parametrize("status", [Status.ACCEPTED, Status.REVIEW])
def test_a_chain_rests_on_confirmed_rows_and_gives_a_guess(status):
    first = Mapping(iri("source", "lorry"), iri("third", "hauler"))
    second = replace(Mapping(iri("third", "hauler"), iri("target", "wagon")), status=status, likely=True)
    chain = [Alignment((first,)), Alignment((second,))]
    alignment = semantic.align(outline("source", "lorry\n"), outline("target", "wagon\n"), decisions=chain)
    assert all(row.status == Status.REVIEW for row in alignment)
    assert any(row.likely for row in alignment) == (status == Status.ACCEPTED)


def test_a_flag_that_one_side_alone_describes_as_turning_something_off_is_in_doubt():
    rows = field_rows(field("tracking", "boolean"), field("tracking", "boolean", "Set to true to turn off tracking"))
    assert_doubted(rows, "opposite “off”")
