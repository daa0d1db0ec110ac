"""Words that may be units, which only the other side of a mapping shows up. A field is written `name: description`."""

import pytest

from .pairs import Rejected, gate_for, outcome, record

DIFFERENT = [
    ("cook_min: Cooking time", "cook_ms: Cooking time"),
    ("prep_min", "prep_sec"),
    ("soakHr", "soakMin"),
    ("rest_d", "rest_h"),
    ("bake_m", "bake_h"),
    ("brew_min", "steep: How long, in seconds"),
    ("term_mo", "term_days"),
    ("gap_in", "gap_cm"),
    ("trip_mi", "trip_km"),
    ("flour_lb", "flour_g"),
    ("tyre_psi", "tyre_bar"),
    ("oven_c", "oven_f"),
    ("turn_rad", "turn_deg"),
    ("total_sek", "total_nok"),
    ("size_Mb", "size_MB"),
    ("quota_Gb", "quota_gb"),
    ("cache_Kib", "cache_KiB"),
    ("chunk_b", "chunk_B"),
    ("pulse_mJ", "pulse_MJ"),
    ("field_mT", "field_MT"),
    ("amount: Dollar amount", "amount: Amount in cents"),
    ("price: The euro price", "price: Price in USD"),
    ("fee: Rupee value", "fee: Fee in paise"),
    ("x: Yen amount", "x: Dollar amount"),
    ("dollar_amount", "amount_cents"),
    ("x: Kilogram weight", "x: Weight in grams"),
    ("x: Minute interval", "x: Interval in seconds"),
    ("x: Byte size of the file", "x: Size in MB"),
    ("v: Value in ether", "v: Value in wei"),
    ("v: Value in ether", "v: Value in wei (1 ether is 10^18 wei)"),
    ("v: Stake in tez", "v: Stake in mutez"),
    ("v: Fee in ADA", "v: Fee in lovelace"),
    ("v: Balance (algo)", "v: Balance (microalgo)"),
    ("v: What to send. Denominated in atom.", "v: What to send. Unit: uatom"),
    ("v: Area in tsubo", "v: Area in pyeong"),
    ("v: Gold in tola", "v: Gold in grams"),
    ("v: Quantity in pallets", "v: Quantity in cartons"),
    ("v: Bitterness in IBU", "v: Bitterness in EBU"),
    ("v: Sweetness in brix", "v: Sweetness in oechsle"),
    ("v: Amount in ether", "amount_gwei"),
    ("v: Value in bitcoin", "v: Value in USD"),
    ("value_ether", "value_wei"),
    ("total_ether", "total_wei"),
    ("amountXlm", "amountStroops"),
    ("length_shaku", "length_ken"),
    ("hold_blocks", "hold_seconds"),
    ("amount_eth", "amount: The amount in USD"),
    ("fee_sol", "cost_lamports"),
]
ALIKE = [
    ("cook_min", "cook_minutes"),
    ("cook_min", "cook_time"),
    ("cook_min", "cook_min: The least"),
    ("rest_h", "restHours"),
    ("gap_in", "gap_inches"),
    ("price_min", "price_floor"),
    ("price_min", "min_price_usd"),
    ("size_min", "min_size_bytes"),
    ("size_mb", "size_MB"),
    ("sizeMb", "size_MB"),
    ("SIZE_MB", "size_mb"),
    ("pulse_kj", "pulse_kJ"),
    ("user_id", "user_number"),
    ("page_size", "page_limit"),
    ("retry_count", "retry_attempts"),
    ("retry_after", "retry_seconds"),
    ("max_results", "max_items"),
    ("max_tokens", "max_length"),
    ("num_workers", "num_threads"),
    ("num_requests", "num_calls"),
    ("total_seats", "total_licences"),
    ("amount_refundable", "amount_returnable"),
    ("pos_x", "pos_left"),
    ("amount_due", "amount_owed"),
    ("amount_paid", "amount_received"),
    ("price_old", "price_previous"),
    ("time_start", "time_begin"),
    ("timeout_ms", "timeout_value"),
    ("timeout_connect", "connect_timeout_ms"),
    ("weight_parcel", "weight: Parcel weight in kg"),
    ("value_ether", "v: Value in ether"),
    ("v: Value in ether", "v: The amount, in Ether."),
    ("v: Value in ether", "v: The value"),
    ("v: Entries in the list", "v: Entries in total"),
    ("v: Amount in the list", "v: Amount in total"),
    ("v: Position in playlist", "v: Index in album"),
    ("v: Items in trolley", "v: Products in bag"),
    ("v: Amount in stock", "v: Amount in inventory"),
    ("v: Issue in GitHub", "v: Issue in Gitea"),
    ("v: Number of people in party", "v: Guests in booking"),
    ("v: Time in queue", "v: Waiting time in seconds"),
    ("v: Price (optional)", "v: Price in USD"),
    ("v: Dollar amount", "v: Amount in USD"),
    ("v: Refund amount", "v: Amount in cents"),
    ("v: Frame width", "v: Width in pixels"),
    ("v: Token price", "v: Price in USD"),
    ("v: The second value", "v: Value in ms"),
    ("v: Min amount", "v: Amount in USD"),
    ("v: The temperature, in degrees Fahrenheit.", "temp_f"),
]


def verdict_on(own, theirs, kind="number", value=5):
    (name, _, text), (their_name, _, their_text) = own.partition(": "), theirs.partition(": ")
    sender = record(**{name: {"type": kind, "description": text}})
    receiver = record(**{their_name: {"type": kind, "description": their_text}})
    got = outcome(gate_for(sender, receiver, [{"from": f"/{name}", "to": f"/{their_name}"}]), {name: value})
    if got == Rejected({f"/{name}": "ambiguous-unit"}):
        return "ambiguous"
    return "passes" if got == {their_name: value} else got


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_rival_words_are_refused_both_ways_and_the_same_word_passes(one, other):
    assert (verdict_on(one, other), verdict_on(other, one)) == ("ambiguous", "ambiguous")
    assert (verdict_on(one, one), verdict_on(other, other)) == ("passes", "passes")


@pytest.mark.parametrize(("one", "other"), ALIKE)
def test_ordinary_words_pass(one, other):
    assert (verdict_on(one, other), verdict_on(other, one)) == ("passes", "passes")


def test_digits_in_text_are_refused_only_where_it_measures_something():
    assert verdict_on("v: Value in ether", "v: Value in wei", "string", "5") == "ambiguous"
    assert verdict_on("v: Comment in markdown", "v: Comment in plaintext", "string", "5") == "passes"


def test_the_refusal_names_both_words():
    rule = {"from": "/prep_min", "to": "/prep_sec"}
    gate = gate_for(record(prep_min={"type": "number"}), record(prep_sec={"type": "number"}), [rule])
    [problem] = gate.check_content({"type": "act", "prep_min": 5}).problems
    assert "has the suffix min" in problem.detail
    assert "has the suffix sec" in problem.detail
