"""Dates and times as people write them."""

import datetime

import polars as pl

_CLOCK = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?: ?[AaPp][Mm])?"
_MOMENT = (
    rf"^(?<day>.*?)[T, ]*(?:(?<clock>{_CLOCK}) ?"
    r"(?:Z|UTC|GMT|(?<hours>[-+][0-9]{2}):?(?<minutes>[0-9]{2})?)?)?$"
)
_CLOCK_FORMATS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f%p", "%I:%M%p")
# Each spelling, with its fields day first and month first.
_SPELLINGS = (
    (r"\d{4}[-/.]\d\d?[-/.]\d\d?", "%Y %m %d", "%Y %m %d"),
    (r"\d\d?\. ?\d\d?\. ?\d{4}", "%d %m %Y", "%d %m %Y"),
    (r"\d\d\.\d\d\.\d\d", "%d %m %y", "%d %m %y"),
    (r"\d\d?[-/]\d\d?[-/]\d{4}", "%d %m %Y", "%m %d %Y"),
    (r"\d\d?/\d\d?/\d\d", "%d %m %y", "%m %d %y"),
    (r"\d\d?[-/. ]+[A-Za-z]{3,9}[-/., ]+\d{4}", "%d %B %Y", "%d %B %Y"),
    (r"\d\d?[-/ ][A-Za-z]{3,9}[-/ ]\d\d", "%d %B %y", "%d %B %y"),
    (r"[A-Za-z]{3,9}[-/. ]+\d\d?[-/, ]+\d{4}", "%B %d %Y", "%B %d %Y"),
)
LOOKS_LIKE_A_MOMENT = "^(" + "|".join([_CLOCK, *(spelling for spelling, *_ in _SPELLINGS)]) + ")"
# A spreadsheet stores a bare time of day as a moment on one of these days.
_SPREADSHEET_DAY_ZEROS = [datetime.date(1899, 12, 31), datetime.date(1904, 1, 1)]


def parse_moments(text: pl.Series, *, day_first: bool) -> pl.Series:
    """Dates, times or both, and null where a value is none. Offsets are turned into UTC."""
    day, clock, hours, minutes = text.str.extract_groups(_MOMENT).struct.unnest()
    dates = _dates(day, day_first)
    if clock.null_count() == len(clock):
        return dates
    spelled = clock.str.replace(" ", "").str.replace(",", ".").str.to_uppercase()
    times = _first_of([spelled.str.to_time(form, strict=False) for form in _CLOCK_FORMATS])
    if ((day == "") | dates.is_in(_SPREADSHEET_DAY_ZEROS).fill_null(False)).all():
        return times
    times = times.zip_with(clock.is_not_null(), pl.Series([datetime.time()]))
    if (times == datetime.time()).all(ignore_nulls=False) and hours.is_null().all():
        return dates
    sign = 1 - 2 * hours.str.starts_with("-").cast(pl.Int64)
    offset = (60 * hours.cast(pl.Int64) + sign * minutes.cast(pl.Int64).fill_null(0)).fill_null(0)
    local = pl.lit(dates).dt.combine(pl.lit(times))
    return pl.select(local - pl.duration(minutes=pl.lit(offset))).to_series()


def _dates(day: pl.Series, day_first: bool) -> pl.Series:
    fields = day.str.replace_all("[-/., ]+", " ")
    readings = [day.clear(len(day)).cast(pl.Date)]
    for spelling, *forms in _SPELLINGS:
        spelled_so = day.str.contains(f"^{spelling}$")
        if spelled_so.any():
            dates = fields.str.to_date(forms[0 if day_first else 1], strict=False)
            readings.append(dates.zip_with(spelled_so, readings[0]))
    return _first_of(readings)


def _first_of(readings: list[pl.Series]) -> pl.Series:
    return pl.select(pl.coalesce(readings)).to_series()
