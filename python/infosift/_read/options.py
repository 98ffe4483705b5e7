"""What the user says about a file, and what is guessed in the place of the rest."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from infosift._base.names import Names
from infosift._base.options import one_of, whole_number
from infosift._exceptions import InputError

# A column is meant to hold numbers or dates if this share of its values are.
NEARLY_ALL = 0.9
_DOUBTS_SHOWN = 20
# The marks of a missing value. The rarer are reported when met.
USUAL_MARKS = {"", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "#N/A", "\\N"}
RARER_MARKS = {"?", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV"}
# Among words the rest may be answers, so they count only among numbers and dates.
ALL_MARKS = USUAL_MARKS | RARER_MARKS | {"-", "--", "–", "—", ".", "..", "na", "n.a.", "N.A."}
ALL_MARKS |= {"NAN", "None", "none", "Null", "missing", "Missing", "unknown", "Unknown"}

# Columns that are known to hold text, each with values that are neither marks nor to be tidied.
KnownText: TypeAlias = Mapping[str, Set[str]]


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `read_table`."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    all_rows: bool = False
    missing: Names | None = None
    day_first: bool | None = None
    text: Names = ()
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.separator not in [None, *(chr(c) for c in range(128) if chr(c) not in '"\r\n')]:
            raise InputError(f"separator must be one character, like ';', not {self.separator!r}")
        if self.decimal is not None:
            one_of("decimal", self.decimal, (".", ","))
        try:
            "".encode("utf_8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError):
            raise InputError(f"encoding {self.encoding!r} is unknown") from None
        if self.header_row is not None:
            whole_number("header_row", self.header_row, least=0, most=1_000_000)
        for name, value in (("missing", self.missing), ("text", self.text)):
            is_list = isinstance(value, Iterable) and not isinstance(value, str)
            texts = tuple(value) if is_list else (value,)  # type: ignore[arg-type]
            if value is not None and not all(isinstance(text, str) for text in texts):
                raise InputError(f"{name} takes text or a list of texts, not {value!r}")
            object.__setattr__(self, name, None if value is None else tuple(map(str, texts)))


class Reading:
    """One file being read. `guesses` holds options, where they differ from a plain file's."""

    def __init__(self, options: ReadOptions, known_text: KnownText) -> None:
        self.known_text, self.is_plain_csv = known_text, False
        self.options, self.guesses, self.doubts = options, dict[str, object](), list[str]()
        self.separator, self.row_numbers = options.separator, np.arange(0)
        # The quote of delimited text, and the name that each column had in the grid: its position.
        self.quote: str | None = None
        self.fields = dict[str, str]()
        self.marks = ALL_MARKS if options.missing is None else {"", *options.missing}
        # `shown` holds each decimal mark and day order that some column can only be read with.
        self.marks_met, self.shown = set[str](), set[str | bool]()

    def doubt(self, what: str, remedy: str) -> None:
        """The one way to report a guess or an omission, so that none comes without its remedy."""
        self.doubts.append(f"{what}; {remedy}")

    def messages(self) -> list[str]:
        messages = self.doubts[:_DOUBTS_SHOWN]
        if more := self.doubts[_DOUBTS_SHOWN:]:
            messages.append(f"and {len(more):,} more doubts like these")
        if guessed := ", ".join(f"{option}={value!r}" for option, value in self.guesses.items()):
            messages.insert(0, f"guessed {guessed}; give another value to change that")
        return messages
