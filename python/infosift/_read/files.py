"""Finds a file, tells its format by its first bytes, and hands it to the right reader."""

import glob
import gzip
import io
import os
import sys
import zlib
from pathlib import Path
from typing import BinaryIO, TypeAlias

import polars as pl

from infosift._base.names import Names
from infosift._errors import InputError, warn
from infosift._read.engine import first_line, with_engine
from infosift._read.options import Reading, ReadOptions
from infosift._read.text.delimited import read_delimited
from infosift._read.workbook import read_workbook

FilePath: TypeAlias = str | os.PathLike[str]
Frame: TypeAlias = pl.DataFrame | pl.LazyFrame

MAX_BYTES_READ_WHOLE = 16 << 30
_CHUNK_BYTES = 16 << 20
_GZIP, _PARQUET, _ARROW, _ARROW_STREAM = b"\x1f\x8b", b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_COMPRESSIONS = (b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")


def read_table(
    path: FilePath,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    all_rows: bool = False,
    missing: Names | None = None,
    day_first: bool | None = None,
    text: Names = (),
    sheet: str | None = None,
) -> pl.DataFrame:
    """Read a file as every function reads a path, with any of the guesses overridden.

    Whatever is left as None is guessed. An `InfosiftWarning` reports the guesses that differ
    from a plain UTF-8 CSV's, and an ambiguous file is an error that names the option to give.

    Args:
        path: CSV or TSV, a workbook, Parquet or Arrow, gzipped or not; a folder or pattern of
            Parquet files; or "-" for standard input. The options concern text and workbooks.
        separator: The character between fields.
        decimal: "." or ",". The other may separate thousands.
        encoding: Any that Python knows.
        header_row: The row that holds the names, counting from 1; 0 if there is none.
        all_rows: Keep rows under the header that look like units, totals or footnotes.
        missing: The marks of a missing value, in place of the usual ones. Empty always is one.
        day_first: Whether 01/02/2024 is the first of February.
        text: Columns to keep as text, whatever they look like.
        sheet: The name of a workbook's sheet.

    Examples:
        >>> import infosift
        >>> infosift.read_table("examples/penguins.csv").shape
        (344, 8)
    """
    options = ReadOptions(
        separator, decimal, encoding, header_row, all_rows, missing, day_first, text, sheet
    )
    frame = open_file(path, options)
    return frame if isinstance(frame, pl.DataFrame) else with_engine(_collect, frame)


def _collect(frame: pl.LazyFrame) -> pl.DataFrame:
    return frame.collect()


def open_file(path: FilePath, options: ReadOptions) -> Frame:
    """Parquet and Arrow files on disk are only scanned; all else is read whole."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be a file's path, not {type(path).__name__}")
    name = "standard input" if path == "-" else os.fspath(path)
    try:
        source = _read_whole(sys.stdin.buffer) if path == "-" else _locate(Path(path))
        frame, messages = with_engine(_read, source, options)
    except (InputError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        if "://" in name:
            cause = "paths are local; download the file, or pass a Polars frame or scan of it"
        raise InputError(f"{name}: {cause}") from error.__cause__
    for message in messages:
        warn(f"{name}: {message}")
    return frame


def _locate(path: Path) -> bytes | Path | list[Path]:
    """The content of a file to be read whole, one file to scan, or Parquet files to scan."""
    path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (Path's version can raise)
    if path.is_dir() or not path.exists():
        return _parquet_files(path)
    with path.open("rb") as file:
        if path.is_file() and file.peek(len(_ARROW)).startswith((_PARQUET, _ARROW)):
            return path
        _check_size(path.stat().st_size)
        return _read_whole(file)


def _parquet_files(path: Path) -> list[Path]:
    pattern = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
    found = sorted(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207 (whole pattern)
    files = [file for file in found if file.is_file() and not file.name.startswith("_")]
    if not files:
        raise InputError("the folder holds no files" if path.is_dir() else "there is no such file")
    for file in files:
        with file.open("rb") as stream:
            if stream.read(len(_PARQUET)) != _PARQUET:
                raise InputError(
                    f"{file.name} is not Parquet, and only Parquet files can be read together; "
                    "name one file, or give a pattern such as 'folder/*.parquet'"
                )
    return files


def _read_whole(stream: io.BufferedIOBase | BinaryIO) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        content.write(chunk)
        _check_size(content.tell())
    return content.getvalue()


def _check_size(size: int) -> None:
    if size > MAX_BYTES_READ_WHOLE:
        raise InputError(
            f"it holds over {MAX_BYTES_READ_WHOLE >> 30} GiB, too much to read whole; "
            "convert it to Parquet, or pass polars.scan_csv(path)"
        )


def _read(source: bytes | Path | list[Path], options: ReadOptions) -> tuple[Frame, list[str]]:
    if isinstance(source, bytes) and source.startswith(_GZIP):
        try:
            source = _read_whole(gzip.GzipFile(fileobj=io.BytesIO(source)))
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"the gzip file is damaged or cut short: {error}") from error
    if not isinstance(source, bytes) or source.startswith((_PARQUET, _ARROW, _ARROW_STREAM)):
        if options != ReadOptions():
            raise InputError("Parquet and Arrow files carry their own types, and take no options")
        return _scan(source), []
    if source.startswith(_OTHER_COMPRESSIONS):
        raise InputError("it is compressed, but not by gzip; unpack it first")
    reading = Reading(options)
    reader = read_workbook if source.startswith(_WORKBOOKS) else read_delimited
    return reader(source, reading), reading.messages()


def _scan(source: bytes | Path | list[Path]) -> Frame:
    try:
        if isinstance(source, list):
            frame = pl.scan_parquet(source, glob=False, hive_partitioning=True)
        else:
            with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
                start = file.read(len(_ARROW))
                if start.startswith(_ARROW_STREAM):
                    return pl.read_ipc_stream(source)
            frame = (pl.scan_ipc if start == _ARROW else pl.scan_parquet)(source, glob=False)
        frame.collect_schema()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"the file is damaged or cut short: {first_line(error)}") from error
    return frame
