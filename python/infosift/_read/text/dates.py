"""Dates and times as people write them."""

from collections.abc import Callable

import numpy as np
import polars as pl

from infosift._exceptions import InputError
from infosift._read.text.column import Column, factorize

_OFFSET = r"([-+])(\d\d?):?(\d\d)?"
_ZONE = rf" ?(?:Z|(?:UTC|GMT)?{_OFFSET}|UTC|GMT)"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm]\b)?"
_TIME = rf"(?:^|[T ]){_CLOCK}(?:{_ZONE}(?: \(.+\)|\[.+\]| [A-Z]{{3,4}}$)?)?"
_CLOCK_FORMATS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f%p", "%I:%M%p")
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MONTH = rf"(?i:({_MONTHS})(r?uary|ch|il|e|y|ust|t|t?ember|ober)?\.?)"
_WEEKDAY = r"(?i:(mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?"
_DAY, _YEAR = r"\d\d?(st|nd|rd|th)?", r"(1[89]|2[01])\d\d"
# Each spelling with its format, and with another if the month may come first.
_SPELLINGS = (
    (r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?", "%Y %m %d"),
    (r"\d\d?\. ?\d\d?\. ?\d{4}", "%d %m %Y"),
    (r"\d\d\.\d\d\.\d\d", "%d %m %y"),
    (r"\d\d?[-/]\d\d?[-/]\d{4}", "%d %m %Y", "%m %d %Y"),
    (r"(\d\d?/\d\d?/|\d\d?-\d\d?-)\d\d", "%d %m %y", "%m %d %y"),
    (rf"{_DAY}[-/. ]*{_MONTH}[-/, ]*\d{{4}}", "%d %b %Y"),
    (rf"{_DAY}[-/ ]?{_MONTH}[-/ ]?\d\d", "%d %b %y"),
    (rf"{_MONTH}[-/ ]+{_DAY}[-/, ]+\d{{4}}", "%b %d %Y"),
    (rf"{_MONTH}[-/ ]+{_DAY}[-/, ]+\d\d", "%b %d %y"),
    (rf"\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?", "%Y %b %d"),
    (rf"{_YEAR}([-/]|[- ]?M)(0[1-9]|1[0-2])", "%Y %m %d"),
    (rf"(0?[1-9]|1[0-2])[-/]{_YEAR}", "%m %Y %d"),
    (rf"{_MONTH}[-/, ]*\d{{4}}", "%b %Y %d"),
    (rf"{_MONTH}[-/]\d\d", "%b %y %d"),
)
_KNOWN = "|".join(spelling for spelling, *_ in _SPELLINGS)
_SHORT_YEAR = "|".join(spelling for spelling, form, *_ in _SPELLINGS if "%y" in form)
# These are worth a message even if they cannot be read: "24 février 2019", "2019-W08", "24-Feb".
_ALIKE = rf"([^ ]+, )?\d\d?[-/. ]+(de )?[A-Za-zÀ-я]{{3,}}[-/., ]+(de )?{_YEAR}|{_MONTH} +\d\d?"
_ALIKE += rf"|\d\d?-{_MONTH}|{_YEAR}[- ]?([QW]\d\d?|{_MONTH})|Q\d[-/ ]{_YEAR}|{_CLOCK}Z?$"
_ALIKE += rf"|{_YEAR}(-\d\d-\d\d_|\d{{4}}T)[-\d]+Z?|\d\d \d\d {_YEAR}"
_ALIKE += rf"|{_YEAR}-(\d|\d\d-\d\d{_OFFSET})$|{_MONTH} '\d\d"
# A spreadsheet stores a bare time of day as a moment on one of these days.
_DAY_ZEROS = np.array(["1899-12-31", "1904-01-01"], "M8[D]")


def survey(column: Column) -> Callable[[Column], pl.Series | None] | None:
    """The reader of a column that looks like dates. Notes the day order that it shows."""
    if not column.nearly_all(column.has(f"^{_WEEKDAY}({_KNOWN}|{_ALIKE})($|[T ,:])")):
        return None
    if len(orders := [first for first, fits in _fits(column).items() if fits.all()]) == 1:
        column.reading.shown.update(orders)
    return _read


def _fits(column: Column) -> dict[bool, np.ndarray]:
    """The values that can be read, with the day first or not. A bare time is no moment."""
    given, is_clock = column.reading.options.day_first, column.has(f"^{_CLOCK}")
    is_usual = is_clock == (is_clock.mean() > 0.5)
    orders = [True, False] if given is None else [bool(given)]
    return {first: is_usual & ~np.isnat(column.each(parse_moments, first)) for first in orders}


def _read(column: Column) -> pl.Series | None:
    """Dates, times of day, or both in UTC."""
    reading, fits = column.reading, _fits(column)
    if not (orders := [first for first in fits if fits[first].all()]):
        column.doubt_strays(max(fits.values(), key=np.sum), "dates")
        return None
    read = {first: column.each(parse_moments, first) for first in fits}
    if len(read) > 1 and (differ := read[True] != read[False]).any():
        if len(orders := [first for first in orders if first in reading.shown]) != 1:
            what = f"{column.place(differ)} may have the day or the month first"
            if not column.has(r"^\d\d?-\d\d?-\d\d$").all():  # These may be codes instead.
                raise InputError(f"{what}; give day_first or --no-day-first, or the column as text")
            reading.doubt(f"{what}, so it is read as text", "give day_first or --no-day-first")
            return None
        reading.guesses["day_first"] = orders[0]
    moments, days = read[orders[0]], read[orders[0]].astype("M8[D]")
    if (short := column.has(f"^{_WEEKDAY}({_SHORT_YEAR})($|[T ,])")).any():
        what = f"{column.place(short & (days == days[short].max()))} is read as {days[short].max()}"
        reading.doubt(f"{what}: years of two digits come last, and are 1950 to 2049", "write four")
    if reading.options.day_first is False and (dotted := column.has(r"^\d\d?\.\s?\d")).any():
        what = f"{column.place(dotted)} has its day first, as all dates with points do"
        reading.doubt(what, "if not, write them with slashes")
    values = column.in_rows(parse_moments, orders[0])
    if np.isin(days, _DAY_ZEROS).all() and column.has(_CLOCK).all():
        return values.dt.time()
    return values.cast(pl.Date) if (days == moments).all() else values


def parse_moments(text: pl.Series, day_first: bool) -> pl.Series:
    text = text.str.replace(r"(\d{4}):", "$1 ")  # As SAS and web servers write
    days, day_of = factorize(text.str.replace(_TIME, "").str.strip_suffix(","))
    times, time_of = factorize(text.str.extract(_TIME, 0).fill_null("0:00"))
    clock = times.str.extract(_CLOCK, 0).str.to_uppercase().str.replace_many({" ": "", ",": "."})
    read = pl.select(pl.coalesce(clock.str.to_time(form, strict=False) for form in _CLOCK_FORMATS))
    zones = times.str.extract(f"{_CLOCK}({_ZONE})")
    signed = (zones.str.replace(f".*{_OFFSET}", part) for part in ("${1}${2}", "${1}0${3}"))
    hours, minutes = (part.cast(pl.Int64, strict=False).fill_null(0) for part in signed)
    ahead = ((60 * hours + minutes) * 60_000_000).cast(pl.Duration("us"))
    since_midnight = (read.to_series().cast(pl.Duration("us")) - ahead).gather(time_of)
    return (_days(days, day_first).gather(day_of) + since_midnight).set(text == "", None)


def _days(text: pl.Series, day_first: bool) -> pl.Series:
    text = text.str.replace_many({f"Q{n + 1}": f"M{3 * n + 1:02}" for n in range(4)})  # Quarters
    fields = text.str.extract_all(rf"\d+|(?i:{_MONTHS})").list.join(" ")
    fields = fields.str.replace("^[^ ]+ [^ ]+$", "$0 1")  # A month starts on its first day.
    readings = [pl.when(text == "").then(_DAY_ZEROS[0].item())]
    for spelling, *forms in _SPELLINGS:
        if (is_so := text.str.contains(f"^{_WEEKDAY}({spelling})$".replace(r"\d", "[0-9]"))).any():
            form = forms[0 if day_first else -1]
            days = fields.str.to_date(form, strict=False)
            if "%y" in form:
                days = days.dt.offset_by("-100y").zip_with(days.dt.year() >= 2050, days)
            readings.append(pl.when(is_so).then(days))
    return pl.select(pl.coalesce(readings)).to_series().cast(pl.Datetime("us"))
