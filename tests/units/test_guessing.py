import pytest
from hypothesis import given
from hypothesis import strategies as st

from semantic.units import guess_unit, read_scale, read_unit

SURE_NAMES = {
    "timeout_ms": "ms",
    "TIMEOUT_MS": "ms",
    "timeoutMillis": "ms",
    "timeout-in-milliseconds": "ms",
    "timeoutMilliSeconds": "ms",
    "latency_p99_ms": "ms",
    "latency_ms_max": "ms",
    "timeout_ms_min": "ms",
    "duration_seconds": "s",
    "timeout_s": "s",
    "utc_offset_seconds": "s",
    "seconds": "s",
    "retention_days": "d",
    "sizeMb": "MB",
    "sizeMB": "MB",
    "sizeInBytes": "B",
    "memoryMiB": "MiB",
    "energyKWh": "kWh",
    "distance_m": "m",
    "distanceKm": "km",
    "range_nautical_miles": "nmi",
    "area_square_meters": "m²",
    "temp_c": "°C",
    "temp_delta_c": "°C",
    "waits_seconds": "s",
    "heading_deg": "°",
    "speed_km_h": "km/h",
    "speed_km_per_hour": "km/h",
    "bytes_per_sec": "B/s",
    "requests_per_minute": "requests/min",
    "usd_per_million_tokens": "USD/1e6 tokens",
    "usd_per_1k_tokens": "USD/1000 tokens",
    "max_tokens": "tokens",
    "width_px": "px",
    "battery_pct": "%",
    "price_usd": "USD",
}

SURE_PHRASES = {
    "Timeout in seconds": "s",
    "Timeout, in seconds, or 0 for none.": "s",
    "How long to wait (in milliseconds). Defaults to 30000 (30 seconds).": "ms",
    "Delay (ms)": "ms",
    "Delay [ms]": "ms",
    "Delay (ms, default 100)": "ms",
    "Seconds to wait before giving up": "s",
    "The maximum number of seconds to wait": "s",
    "The search radius. Measured in meters.": "m",
    "Search radius in km, capped at 10 km": "km",
    "Irradiance. Units:'w/m2'": "W/m²",
    "Dew point. Units:'Celsius degrees'. Observed.": "°C",
    "Rain. Units:'Liters per square meter'.": "L/m²",
    "Torque. Unit: N·m": "N·m",
    "Air temperature in degrees Celsius": "°C",
    "Air temperature (°F)": "°F",
    "Wind speed in meters per second at ground level": "m/s",
    "Wind speed in m/s in open water": "m/s",
    "Floor area in square feet": "ft²",
    "The width in pixels of the picture": "px",
    "Slope tilt in degrees for the calculation": "°",
    "Timeout in seconds (min 1, max 60), with millisecond precision": "s",
    "Timeout in milliseconds, e.g. 5000 for 5 seconds": "ms",
    "Price in USD (not cents)": "USD",
    "Time in seconds to search millions of documents": "s",
    "Memory in MiB": "MiB",
    "Humidity in %": "%",
    "Temperature in units of 0.1 K": "0.1 K",
}

WEAK = [
    ("duration_min", ""),
    ("timeout_m", ""),
    ("size_kb", ""),
    ("memory_pressure_mb", ""),
    ("expiry_mm", ""),
    ("wind_speed_ms", ""),
    ("rateMBps", ""),
    ("rain_mm_hours", ""),
    ("usage_gb_seconds", ""),
    ("lead_business_days", ""),
    ("revenue_thousand_usd", ""),
    ("amount_cents", ""),
    ("price_per_kg", ""),
    ("price_per_night_usd", ""),
    ("limit_per_second", ""),
    ("bytes_sent", ""),
    ("fee", "Fee in EUR cents"),
    ("budget_usd", "In thousands"),
    ("total", "Total in USD, e.g. 1999 for $19.99"),
    ("emitted", "Emitted, in kg carbon"),
    ("rent_sqft", ""),
    ("calls_minutes", ""),
    ("fuel_l_km", ""),
    ("speed", "Speed in miles"),
    ("depth", "Depth in metres (feet in older versions)"),
    ("humidity", "Humidity in percent, times 100"),
    ("share_pct", "From 0.0 to 1.0"),
    ("silver_oz", "Mass in troy ounces"),
    ("drift_mHz", ""),
    ("voltage", "Voltage in MV"),
    ("timestamp_ms", ""),
    ("created_at_seconds", ""),
    ("created", "In seconds since 1970"),
    ("created", "Unix time (ms)"),
    ("created", "Milliseconds since the epoch"),
    ("timeout_ms", "Timeout in seconds"),
    ("memory_mb", "Memory in MiB"),
    ("delay", "Delay in seconds or milliseconds"),
    ("delay", "Delay in tenths of a second"),
    ("revenue", "Revenue in thousands of USD"),
    ("air", "Temperature in degrees"),
    ("air", "Temperature in Celsius, unless imperial units are chosen"),
    ("air", "Temperature in Celsius multiplied by 10"),
    ("sun", "Radiation in watts per square"),
    ("size", "Size in KB"),
    ("size", "Size in Mb"),
    ("rate", "Rate in MBps"),
    ("price", "Price per kilogram in USD"),
    ("retries", "Number of retries, with a pause given in seconds"),
    ("retries", "How often to try. The pause between tries is given in seconds."),
]

NOTHING = [
    ("min_temp", ""),
    ("temp_min", ""),
    ("log_in", ""),
    ("opt_in", ""),
    ("top_k", ""),
    ("window_h", ""),
    ("output_w", ""),
    ("items", ""),
    ("params", ""),
    ("s", ""),
    ("per_page", "Results per page (max 100)"),
    ("results_per_page", ""),
    ("day_of_month", "The day in month"),
    ("temperature_2m", ""),
    ("rain_1h", ""),
    ("clicks_last_7_days", ""),
    ("population_us", ""),
    ("radius", "Search radius, capped at 10 km"),
    ("count", "Events in the last 5 minutes"),
    ("count", "Events in 24 hours"),
    ("count", "The file(s) to read, in order"),
    ("rank", "Who came in second place"),
    ("line", "The line number in the file"),
    ("port", "The port in PHP or in S3"),
    ("retries", "Defaults to 3 (5 seconds apart)"),
    ("created", "A Unix timestamp"),
    ("", ""),
]


@pytest.mark.parametrize(("name", "unit"), SURE_NAMES.items())
def test_an_unmistakable_suffix_is_sure(name, unit):
    guess = guess_unit(name, "")
    assert (read_unit(guess.text), guess.sure) == (read_unit(unit), True)


@pytest.mark.parametrize(("description", "unit"), SURE_PHRASES.items())
def test_an_unmistakable_phrase_is_sure(description, unit):
    guess = guess_unit("value", description)
    assert (read_unit(guess.text), guess.sure) == (read_unit(unit), True)


@pytest.mark.parametrize(("name", "description"), WEAK)
def test_a_weak_or_contradicted_hint_is_not_sure(name, description):
    assert guess_unit(name, description).sure is False


@pytest.mark.parametrize(("name", "description"), NOTHING)
def test_words_that_only_look_like_units_give_nothing(name, description):
    assert guess_unit(name, description) is None


def test_a_description_settles_a_weak_suffix():
    guess = guess_unit("duration_min", "The duration in minutes")
    assert (guess.text, guess.sure) == ("min", True)


def test_the_clue_names_both_sides_of_a_conflict():
    clue = guess_unit("timeout_ms", "Timeout in seconds").clue
    assert clue == "the suffix ms, though the phrase “in seconds” suggests s"


WORDS = st.sampled_from([*"smk7([).,/%°'", "in", "per", "of", "or", "ms", "min", "square", "Units:", "temp", "tokens"])


@given(st.lists(WORDS, max_size=6).map("_".join) | st.text(), st.lists(WORDS).map(" ".join) | st.text())
def test_any_guess_is_a_unit_that_can_be_read(name, description):
    guess = guess_unit(name, description)
    assert guess is None or read_unit(guess.text).symbol == guess.text


@pytest.mark.parametrize(
    ("name", "description", "unit"),
    [
        ("price_cents", "Nightly price in euro cents", "euro_cent"),
        ("price", "Euro cents", "euro_cent"),
        ("priceEurCents", "", "euro_cent"),
        ("price_eurocents", "", "euro_cent"),
        ("price", "Amount in cents (EUR)", "euro_cent"),
        ("price", "In cents of a euro", "euro_cent"),
        ("price", "In U.S. cents", "US_cent"),
        ("price", "Price in USD cents", "US_cent"),
        ("price", "In Canadian cents", "0.01 CAD"),
        ("price", "In Australian dollar cents", "0.01 AUD"),
        ("fee_cents_cad", "", "0.01 CAD"),
        ("price", "Amount in GBP pence", "pence"),
    ],
)
def test_cents_are_of_the_currency_beside_them(name, description, unit):
    guess = guess_unit(name, description)
    assert (guess.text, guess.is_partial) == (unit, False)


@pytest.mark.parametrize(
    ("name", "description"),
    [
        ("price_cents", ""),
        ("all_cents", ""),
        ("price", "In cents."),
        ("price", "In cents (EUR or USD)."),
        ("price_cents", "In USD or EUR cents."),
        ("price_cents", "Price in EUR"),
        ("price_usd_cents", "In euro cents"),
        ("price", "Price in euros, not euro cents"),
        ("revenue", "Revenue in USD millions"),
        ("amount_jpy", "In minor units"),
    ],
)
def test_a_hint_that_may_not_be_the_whole_unit_is_partial(name, description):
    assert guess_unit(name, description).is_partial


def test_cents_of_two_currencies_differ():
    assert read_scale("price", "In euro cents").differs_from(read_scale("price", "In US cents"))
    assert not read_scale("price", "In euro cents").differs_from(read_scale("price_eur_cents", ""))


SCALE_WORDS = st.sampled_from(["0", "1", "100", "0.0", "x10", "10^9", "1/10", "to", "=", "cents", "USD", "since", "1k"])
PROSE = st.lists(WORDS | SCALE_WORDS).map(" ".join) | st.text()


@given(st.lists(WORDS | SCALE_WORDS, max_size=6).map("_".join), PROSE, PROSE)
def test_a_scale_agrees_with_itself_and_differs_both_ways(name, description, other_description):
    one, other = read_scale(name, description), read_scale("value", other_description)
    assert not one.differs_from(one)
    assert one.differs_from(other) == other.differs_from(one)
