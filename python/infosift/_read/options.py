"""What the user says about a file, and what is guessed in the place of the rest."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from infosift._base.names import Names
from infosift._base.options import one_of, whole_number
from infosift._errors import InputError

# A column is meant to hold numbers or dates if this share of its values are.
NEARLY_ALL = 0.9
# The name under which pandas or Dask saves an index that has none.
PANDAS_INDEX = r"^__(index_level_\d+|null_dask_index)__$"
_DOUBTS_SHOWN = 20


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
        separator = self.separator
        if separator is not None and not (
            isinstance(separator, str)
            and len(separator.encode(errors="replace")) == 1
            and separator not in '"\r\n'
        ):
            raise InputError(f"separator must be one character, such as ';', not {separator!r}")
        if self.decimal is not None:
            one_of("decimal", self.decimal, (".", ","))
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, TypeError):
                raise InputError(f"encoding {self.encoding!r} is unknown") from None
        if self.header_row is not None:
            whole_number("header_row", self.header_row, least=0, most=1_000_000)
        for name in ("missing", "text"):
            object.__setattr__(self, name, _texts(name, getattr(self, name)))


def _texts(option: str, value: object) -> tuple[str, ...] | None:
    if value is None:
        return None
    texts = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{option} takes text or a list of texts, not {value!r}")
    return tuple(map(str, texts))


@dataclass
class Reading:
    """One file being read. `guesses` holds options, where they differ from a plain file's."""

    options: ReadOptions
    separator: str | None = None
    row_numbers: Any = ()
    guesses: dict[str, object] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)

    def doubt(self, what: str, remedy: str) -> None:
        """The one way to report a guess or an omission, so that none comes without its remedy."""
        self.doubts.append(with_remedy(what, remedy))

    def messages(self) -> list[str]:
        messages = self.doubts[:_DOUBTS_SHOWN]
        if len(self.doubts) > _DOUBTS_SHOWN:
            messages.append(f"and {len(self.doubts) - _DOUBTS_SHOWN:,} more doubts like these")
        if self.guesses:
            guessed = ", ".join(f"{option}={value!r}" for option, value in self.guesses.items())
            messages.insert(0, with_remedy(f"guessed {guessed}", "give others to change that"))
        return messages


def with_remedy(what: str, remedy: str) -> str:
    """A remedy that says to give an option is also told where."""
    where = " (options go to infosift.read_table, or in flags)" if "give " in remedy else ""
    return f"{what}; {remedy}{where}"
