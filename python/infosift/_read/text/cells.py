"""Decides what each column of text holds: numbers, dates, truth values, codes or words."""

from functools import cached_property

import polars as pl

from infosift._base.names import resolve
from infosift._encode.kinds import MAX_NUMERIC_CATEGORIES
from infosift._errors import InputError
from infosift._read.options import Reading, remedy
from infosift._read.text import numbers
from infosift._read.text.dates import LOOKS_LIKE_A_MOMENT, parse_moments
from infosift._read.text.layout import Body
from infosift._read.text.marks import ALL_MARKS, RARER_MARKS, USUAL_MARKS

_SAMPLE_ROWS = 1000
# A column is meant to hold figures if this share of its distinct values are.
_NEARLY_ALL = 0.9


def typed_frame(body: Body, reading: Reading, separator: str | None) -> pl.DataFrame:
    typist = _Typist(body, reading, separator)
    as_text = resolve(reading.options.text, list(body.columns), "text")
    typed = {name: typist.typed(name, name in as_text) for name in body.columns}
    if typist.rare_marks:
        reading.guesses["missing"] = sorted(typist.marks_met - {""})
    return pl.DataFrame(typed)


def _tidy(text: pl.Series) -> pl.Series:
    return text.str.normalize("NFC").str.replace_all("[\xa0\u202f]", " ").str.strip_chars()


class _Typist:
    """Types the columns of one file, settling a doubt about one by what the others show."""

    def __init__(self, body: Body, reading: Reading, separator: str | None) -> None:
        self._body, self._reading, self._separator = body, reading, separator
        self._options = options = reading.options
        given = None if options.missing is None else {"", *options.missing}
        self._marks_among_words = sorted(given or USUAL_MARKS | RARER_MARKS)
        self._marks_among_figures = sorted(given or ALL_MARKS)
        self._name = ""
        self.marks_met: set[str] = set()

    @property
    def rare_marks(self) -> bool:
        return self._options.missing is None and not self.marks_met <= USUAL_MARKS

    def typed(self, name: str, as_text: bool) -> pl.Series:
        self._name, text = name, self._body.columns[name]
        if not as_text and (plain := self._plain_numbers(text)) is not None:
            return plain
        spellings = text.unique(maintain_order=True).drop_nulls()
        tidy = _tidy(spellings)
        is_value = ~tidy.is_in(self._marks_among_figures)
        values = None if as_text else self._figures(tidy.filter(is_value))
        if values is None:
            is_value = ~tidy.is_in(self._marks_among(tidy))
            values = tidy.filter(is_value)
            values = values if as_text else self._words(values)
        self.marks_met.update(tidy.filter(~is_value))
        if values.dtype == pl.String and values.equals(spellings):
            return text
        return text.replace_strict(
            spellings.filter(is_value), values, default=None, return_dtype=values.dtype
        )

    def _plain_numbers(self, text: pl.Series) -> pl.Series | None:
        """The quick way, for a column that a program wrote."""
        if self._options.missing is not None or self._options.decimal == ",":
            return None
        head = text.head(_SAMPLE_ROWS)
        unread = head.filter(head.cast(pl.Float64, strict=False).is_null()).drop_nulls()
        if len(unread) == head.count() or (len(unread) and not unread.is_in(USUAL_MARKS).all()):
            return None
        values = numbers.plain_numbers(text) if unread.is_empty() else None
        if values is None:
            values = numbers.plain_numbers(text.set(text.is_in(USUAL_MARKS), None))
        if values is None or numbers.are_codes(text):
            return None
        # 1.234 and 5.000 may have points between their thousands.
        may_be_grouped = self._separator == ";" or "," in self._decimal_marks_shown
        if may_be_grouped and text.str.contains(".", literal=True).any():
            return None
        return values

    def _marks_among(self, words: pl.Series) -> list[str]:
        marks = self._marks_among_words
        if self._options.missing is None and (words == "NA").any():
            others = words.filter(~words.is_in(marks))
            if len(others) and others.str.contains("^[A-Z]{2}$").all():
                return [mark for mark in marks if mark != "NA"]  # Namibia, or North America
        return marks

    def _figures(self, values: pl.Series) -> pl.Series | None:
        if values.is_empty() or values.head(_SAMPLE_ROWS).str.contains(r"\d").sum() == 0:
            return None
        if values.head(_SAMPLE_ROWS).str.contains(LOOKS_LIKE_A_MOMENT).any():
            moments = self._moments(values)
            if moments is not None:
                return moments
        return self._numbers(values)

    def _numbers(self, values: pl.Series) -> pl.Series | None:
        text = numbers.bare(values)
        marks = numbers.decimal_marks(text)
        if not marks:
            fits = [text.str.contains(pattern) for pattern in numbers.PATTERNS.values()]
            if not numbers.are_codes(text):
                self._doubt_strays(values, max(fits, key=lambda fit: fit.sum()), "numbers")
            return None
        if numbers.are_codes(text):
            return None
        mark = marks[0]
        if text.str.contains("[.,]").any():
            if self._options.decimal is not None:
                mark = self._options.decimal
                if mark not in marks:
                    fits_mark = text.str.contains(numbers.PATTERNS[mark])
                    self._doubt_strays(values, fits_mark, f"numbers with decimal={mark!r}", 0)
                    return None
            elif len(marks) > 1:
                mark = self._settle_decimal(values, text)
            if mark == "," and self._options.decimal is None:
                self._reading.guesses["decimal"] = mark
        if unit := "".join(numbers.unit_of(values[0])).strip():
            self._reading.doubts.append(
                f"column {self._name!r} is read as numbers in {unit!r}; "
                f"{remedy('its name as text')} to keep it as written"
            )
        return numbers.parse_numbers(text, mark)

    def _settle_decimal(self, values: pl.Series, text: pl.Series) -> str:
        shown = self._decimal_marks_shown
        if len(shown) == 1:
            return next(iter(shown))
        has_comma = text.str.contains(",").any()
        if not shown and (self._separator == "," or not (has_comma or self._separator == ";")):
            return "."
        value = values.filter(text.str.contains("[.,]"))[0]
        raise InputError(
            f"{self._place(value)} may have a decimal mark or a mark between "
            f"thousands; {remedy('decimal')}"
        )

    def _moments(self, values: pl.Series) -> pl.Series | None:
        order = self._options.day_first
        readings = {
            day_first: parse_moments(values, day_first=day_first)
            for day_first in ((True, False) if order is None else (order,))
        }
        complete = [day_first for day_first, read in readings.items() if not read.has_nulls()]
        if not complete:
            best = min(readings.values(), key=lambda read: read.null_count())
            self._doubt_strays(values, best.is_not_null(), "dates")
            return None
        if order is None and not readings[True].equals(readings[False]):
            if len(complete) > 1:
                complete = list(self._day_orders_shown)
            if len(complete) != 1:
                value = values.filter(readings[True] != readings[False])[0]
                raise InputError(
                    f"{self._place(value)} may have the day or the month first; "
                    f"{remedy('day_first')}, or --no-day-first"
                )
            self._reading.guesses["day_first"] = complete[0]
        return readings[complete[0]]

    def _words(self, values: pl.Series) -> pl.Series:
        if values.is_empty() or len(values) > _SAMPLE_ROWS:
            return values
        lower = values.str.to_lowercase()
        if lower.is_in(["true", "false"]).all():
            return lower == "true"
        first_spelling: dict[str, str] = {}
        folded = lower.str.normalize("NFKC").str.strip_suffix(".")
        for key, value in zip(folded, values, strict=True):
            # Short codes often differ by case on purpose.
            if first_spelling.setdefault(key, value) != value and len(key) > 2:
                self._reading.doubts.append(
                    f"{self._place(value)} and {first_spelling[key]!r} count as "
                    "different values; respell one if they are the same"
                )
                break
        return values

    def _doubt_strays(
        self, values: pl.Series, fits: pl.Series, kind: str, share: float = _NEARLY_ALL
    ) -> None:
        many = len(values) > MAX_NUMERIC_CATEGORIES or share == 0
        if many and fits.sum() >= share * len(values):
            self._reading.doubts.append(
                f"{self._place(values.filter(~fits)[0])} is not like the other "
                f"{kind}, so the column is read as text; mend it, or {remedy('it as missing')}"
            )

    def _place(self, value: str) -> str:
        column = self._body.columns[self._name]
        row = self._body.row_numbers.filter(_tidy(column) == value)[0]
        return f"{value!r} (column {self._name!r}, row {row:,})"

    def _samples(self, pattern: str) -> list[pl.Series]:
        """The first values of the columns in which some match the pattern."""
        heads = (column.head(_SAMPLE_ROWS) for column in self._body.columns.values())
        tidy = (_tidy(head).drop_nulls() for head in heads if head.str.contains(pattern).any())
        return [values.filter(~values.is_in(self._marks_among_figures)) for values in tidy]

    @cached_property
    def _decimal_marks_shown(self) -> set[str]:
        """The marks that some column can only be read with."""
        if not self._samples("[0-9],[0-9]") and self._separator != ";":
            return set()
        marks = (numbers.decimal_marks(numbers.bare(text)) for text in self._samples("[.,][0-9]"))
        return {possible[0] for possible in marks if len(possible) == 1}

    @cached_property
    def _day_orders_shown(self) -> set[bool]:
        """The orders that some column can only be read in."""
        orders = (
            [
                first
                for first in (True, False)
                if not parse_moments(text, day_first=first).has_nulls()
            ]
            for text in self._samples(LOOKS_LIKE_A_MOMENT)
        )
        return {possible[0] for possible in orders if len(possible) == 1}
