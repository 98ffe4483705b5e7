"""Finds a file, tells its format by its first bytes, and hands it to the right reader."""

import gzip
import io
import os
import sys
import zlib
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from infosift._doubts import warn_of
from infosift._exceptions import InputError
from infosift._read.columnar import ARROW, ARROW_STREAM, PARQUET, scan_file, scan_parts
from infosift._read.engine import with_engine
from infosift._read.options import KnownText, Reading, ReadOptions
from infosift._read.text.delimited import read_delimited
from infosift._read.workbook import read_workbook

MAX_BYTES_READ_WHOLE = 16 << 30
GZIP, WORKBOOKS = b"\x1f\x8b", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_COMPRESSIONS = (b"BZh91AY&SY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")


class File(NamedTuple):
    path: str | os.PathLike[str]
    options: ReadOptions = ReadOptions()


def open_file(file: File, known_text: KnownText) -> Any:
    """A table for `open_table`. Parquet and Arrow on disk are only scanned; all else is read."""
    path, options = file
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be a file's path, not {type(path).__name__}")
    name = "standard input" if path == "-" else os.fspath(path)

    def told(message: object) -> str:
        where = " (to infosift.read_table, or as a flag)" if " give " in str(message) else ""
        return f"{name}: {message}{where}"

    try:
        source = _read_whole(sys.stdin.buffer) if path == "-" else _locate(Path(path))
        frame, reading = with_engine(read_source, source, Reading(options, known_text))
    except (InputError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        if "://" in name:
            cause = "paths are local; download the file, or pass a Polars frame or scan of it"
        raise InputError(told(cause)) from error.__cause__
    for message in reading.messages():
        warn_of("guessed_reading", message=told(message))
    return frame


def _locate(path: Path) -> bytes | Path:
    """The content of a file to be read whole, or the path of what is to be scanned."""
    path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (Path's version can raise)
    if path.is_dir() or not path.exists():
        return path
    with path.open("rb") as file:
        is_scanned = path.is_file() and file.peek(len(ARROW)).startswith((PARQUET, ARROW))
        return path if is_scanned else _read_whole(file, path.stat().st_size)


def _read_whole(stream: io.BufferedIOBase | BinaryIO, size: int = 0) -> bytes:
    chunks: list[bytes] = []
    while max(size, sum(map(len, chunks))) <= MAX_BYTES_READ_WHOLE:
        if not (chunk := stream.read(max(size, 16 << 20))):
            return b"".join(chunks)
        chunks.append(chunk)
    raise InputError("it holds over 16 GiB; convert it to Parquet, or pass polars.scan_csv(path)")


def read_source(source: bytes | Path, reading: Reading) -> tuple[object, Reading]:
    if isinstance(source, bytes) and source.startswith(GZIP):
        try:
            source = _read_whole(gzip.GzipFile(fileobj=io.BytesIO(source)))
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"the gzip file is damaged or cut short: {error}") from error
    if isinstance(source, Path) or source.startswith((PARQUET, ARROW, ARROW_STREAM)):
        is_one = isinstance(source, bytes) or source.is_file()
        frame = scan_file(source) if is_one else scan_parts(source, reading)  # type: ignore[arg-type]
        if reading.options != ReadOptions():
            raise InputError("Parquet and Arrow files carry their own types, and take no options")
        return frame, reading
    if source.startswith(_OTHER_COMPRESSIONS):
        raise InputError("it is compressed, but not by gzip; unpack it first")
    reader = read_workbook if source.startswith(WORKBOOKS) else read_delimited
    return reader(source, reading), reading
