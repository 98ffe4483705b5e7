"""Replaces some fields of delimited text, and keeps every other byte."""

import codecs
import re
from collections.abc import Mapping
from itertools import islice

import numpy as np

from infosift._exceptions import InputError
from infosift._read.options import Reading
from infosift._write.changes import Changes
from infosift._write.spelling import spellings

_EXAMPLES = 100
# The codecs that would write a byte-order mark of their own, and those that keep it as a letter.
_MARKED = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}


class _Fields:
    """Cuts text where the reader does. A field keeps its quotes and its padding."""

    def __init__(self, text: str, reading: Reading) -> None:
        self._text, self._reading, self.separator = text, reading, reading.separator or ","
        cut, quoted = re.escape(self.separator), r'(?:"(?:[^"]++|"")*+")?+' * bool(reading.quote)
        field = rf" *+{quoted}[^{cut}\r\n]*+"
        self._field = re.compile(rf"({field})(?:{cut}|\Z)")
        record = re.compile(rf"({field}(?:{cut}{field})*+)(?:\r\n?|\n|\Z)")
        records = record.finditer(text, int(text.startswith("\ufeff")))
        ends = (end for found in records for end in found.span(1))
        self._spans = np.fromiter(ends, np.int64).reshape(-1, 2)

    def span(self, row: int) -> tuple[int, int]:
        """Where a row of the table is in the text, without its line end."""
        start, end = self._spans[self._reading.row_numbers[row] - 1].tolist()
        return start, end

    def of(self, row: int) -> list[str]:
        start, end = self.span(row)
        fields = []
        while start <= end and (found := self._field.match(self._text, start, end)):
            fields.append(found[1])
            start = found.end(1) + 1
        return fields

    def at(self, row: int, position: int) -> str:
        """Without its padding. A short row's last fields are empty."""
        return next(islice(self.of(row), position, None), "").strip(" ")

    def quoted_if_needed(self, text: str, old: str) -> str:
        is_needed = old.startswith('"') or not {self.separator, '"', "\r", "\n"}.isdisjoint(text)
        return '"' + text.replace('"', '""') + '"' if self._reading.quote and is_needed else text


def repaired_text(content: bytes, reading: Reading, changes: Mapping[str, Changes]) -> bytes:
    codec = _codec(content, reading)
    text = content.decode(codec)
    if text.encode(codec) != content:
        raise InputError(f"{codec} would not give its other bytes back; convert it to UTF-8")
    fields = _Fields(text, reading)
    edited: dict[int, list[str]] = {}
    for name, own in changes.items():
        position = int(reading.fields[name])
        for row, new in zip(own.rows.tolist(), _new_fields(fields, position, own), strict=True):
            if row not in edited:
                edited[row] = fields.of(row)
            _put(edited[row], position, new, fields.separator)
    parts, done = [], 0
    for row in sorted(edited):
        start, end = fields.span(row)
        parts += [text[done:start], fields.separator.join(edited[row])]
        done = end
    try:
        return "".join([*parts, text[done:]]).encode(codec)
    except UnicodeEncodeError as error:
        letters = error.object[error.start : error.end]
        raise InputError(f"{codec} has no {letters!r} for a repair; convert it to UTF-8") from None


def _codec(content: bytes, reading: Reading) -> str:
    encoding = reading.options.encoding or reading.guesses.get("encoding", "utf-8")
    name = codecs.lookup(str(encoding)).name
    codec = _MARKED.get(name, name)
    is_big_endian = content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return codec.replace("-le", "-be") if name in _MARKED and is_big_endian else codec


def _new_fields(fields: _Fields, position: int, changes: Changes) -> list[str]:
    height = len(changes.column)
    rows = np.unique(np.linspace(0, height - 1, _EXAMPLES).astype(np.intp))
    examples = [fields.at(row, position).strip('"') for row in rows.tolist()]
    novel = spellings(changes.novel, changes.column[rows], examples)
    sources = changes.sources.tolist()
    copies = {source: fields.at(source, position) for source in set(sources) if source < height}
    return [
        copies[source]
        if source < height
        else fields.quoted_if_needed(novel[source - height] or "", fields.at(row, position))
        for row, source in zip(changes.rows.tolist(), sources, strict=True)
    ]


def _put(row: list[str], position: int, new: str, separator: str) -> None:
    """The field keeps the spaces round it."""
    row += [""] * (position + 1 - len(row))
    old, row[position] = row[position], ""
    # An empty field would vanish between spaces, and an empty row is no row.
    if not new.strip('"') and (separator == " " or not "".join(row).strip('" ')):
        new = "NA"
    before = old.removesuffix(old.lstrip(" "))
    after = "" if new.startswith('"') else old.lstrip(" ").removeprefix(old.strip(" "))
    row[position] = before + new + after
