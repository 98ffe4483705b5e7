"""A repaired copy of a file, in the file's own format."""

import gzip
import re
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

import polars as pl

from infosift._base.destination import Destination, FileKind, as_path
from infosift._doubts import warn_of
from infosift._exceptions import InputError
from infosift._prepare.loading import load, opened
from infosift._read import Table
from infosift._read.columnar import ARROW, ARROW_STREAM, PARQUET
from infosift._read.engine import with_engine
from infosift._read.files import GZIP, WORKBOOKS, File, read_source
from infosift._read.options import KnownText, Reading
from infosift._write.changes import Changes
from infosift._write.columnar import pyarrow, repaired_columnar
from infosift._write.delimited import repaired_text
from infosift._write.fingerprint import Fingerprint

_AllChanges: TypeAlias = Mapping[str, Changes]

_TEXT, _WORKBOOK = "delimited text", "a workbook"
_STARTS = {"Parquet": (PARQUET,), "Arrow": (ARROW, ARROW_STREAM), _WORKBOOK: WORKBOOKS}
_SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv"), _TEXT),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), _WORKBOOK),
    **dict.fromkeys((".arrow", ".feather"), "Arrow"),
    ".parquet": "Parquet",
}
_START_BYTES, _TOP_LINES = 1 << 16, 30


@dataclass(frozen=True)
class Copy:
    """A file that can be written again faithfully, and where its repaired copy goes."""

    file: File
    format: str
    destination: Destination

    @classmethod
    def planned(cls, file: File, output: Path) -> Self:
        """Refuses, before any work, what could not be written as it was."""
        path = as_path(file.path)
        if file.path == "-" or not path.is_file():
            if file.path == "-" or (path.exists() and not path.is_dir()):
                raise InputError("--output reads its input twice; save it to a file, and name that")
            opened(file)  # Says so if there is no such file.
            raise InputError(
                f"{path}: --output writes one file; name each part in turn, "
                "with the rules of the whole from --save-rules"
            )
        start = _start(path)
        if (form := _format(start)) == _WORKBOOK:
            raise InputError(
                f"{path}: --output would lose a workbook's formulas and formats; "
                "save the sheet as CSV and repair that, or mend the listed cells by hand"
            )
        if form != _TEXT:
            pyarrow()
        if _SUFFIXES.get(output.suffix.lower(), form) != form:
            warn_of("misleading_name", output=output, format=form, input=path)
        kind = f"{form} with the input's header" if form == _TEXT else form
        destination = Destination(output, FileKind(kind, lambda old: _is_like(_start(old), start)))
        destination.check()
        return cls(file, form, destination)

    def write(self, changes_in: Callable[[Table], _AllChanges], known_text: KnownText) -> int:
        """Reads the file again, and makes the changes in it. Returns the number of their cells."""
        stored = as_path(self.file.path).read_bytes()
        if self.format == _TEXT:
            table, reading = self._read_text(stored, known_text)
        else:
            table, reading = opened(self.file), None
        if changes := changes_in(table):
            try:
                stored = self._repaired(stored, table, reading, changes)
            except InputError as error:
                raise InputError(f"{self.file.path}: nothing was written: {error}") from error
        self.destination.write(stored)
        return sum(len(own.rows) for own in changes.values())

    def _repaired(
        self, stored: bytes, table: Table, reading: Reading | None, changes: _AllChanges
    ) -> bytes:
        is_packed = stored.startswith(GZIP)
        content = gzip.decompress(stored) if is_packed else stored
        if reading is None:
            content = repaired_columnar(content, changes)
        else:
            content = repaired_text(content, reading, changes)
            self._verify(content, load(table) | {n: own.repaired() for n, own in changes.items()})
        return gzip.compress(content, compresslevel=6, mtime=0) if is_packed else content

    def _verify(self, content: bytes, columns: Mapping[str, pl.Series]) -> None:
        """The new text must read as these columns."""
        wanted = Fingerprint.of(columns.values())
        found = Fingerprint.of(load(self._read_text(content, wanted.known_text)[0]).values())
        for name, digest in wanted.digests.items():
            if found.digests.get(name) != digest:
                raise InputError(
                    f"column {name!r} would not read back as it was repaired; "
                    "give it as --text, or leave it out with --exclude"
                )

    def _read_text(self, content: bytes, known_text: KnownText) -> tuple[Table, Reading]:
        """In silence, since the doubts were told when the file was examined."""
        frame, reading = with_engine(read_source, content, Reading(self.file.options, known_text))
        return opened(frame), reading


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
    if start.startswith(GZIP):
        with suppress(zlib.error):
            return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(start, _START_BYTES)
    return start


def _format(start: bytes) -> str:
    return next((name for name, marks in _STARTS.items() if start.startswith(marks)), _TEXT)


def _is_like(start: bytes, original: bytes) -> bool:
    """Text has no signature, so it must share one of its top lines, such as the header."""
    if (form := _format(start)) != _TEXT or form != _format(original):
        return form == _format(original)
    old, own = ({*text.splitlines()[:_TOP_LINES]} for text in (start, original))
    return any(re.search(rb"[\w\x80-\xff]", line) for line in old & own)
