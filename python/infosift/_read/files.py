"""Finds a file, tells its format by its first bytes, and hands it to the right reader."""

import gzip
import io
import os
import sys
import zlib
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from infosift._errors import InputError, warn
from infosift._read.columnar import ARROW, ARROW_STREAM, PARQUET, scan_file, scan_parts
from infosift._read.engine import with_engine
from infosift._read.options import Reading, ReadOptions
from infosift._read.text.delimited import read_delimited
from infosift._read.workbook import read_workbook

FilePath: TypeAlias = str | os.PathLike[str]

MAX_BYTES_READ_WHOLE = 16 << 30
_CHUNK_BYTES = 16 << 20
_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_COMPRESSIONS = (b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")


def open_file(path: FilePath, options: ReadOptions) -> Any:
    """A table for `open_table`. Parquet and Arrow on disk are only scanned; all else is read."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be a file's path, not {type(path).__name__}")
    name = "standard input" if path == "-" else os.fspath(path)
    try:
        source = _read_whole(sys.stdin.buffer) if path == "-" else _locate(Path(path))
        frame, messages = with_engine(_read, source, Reading(options))
    except (InputError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        if "://" in name:
            cause = "paths are local; download the file, or pass a Polars frame or scan of it"
        raise InputError(f"{name}: {cause}") from error.__cause__
    for message in messages:
        warn(f"{name}: {message}")
    return frame


def _locate(path: Path) -> bytes | Path:
    """The content of a file to be read whole, or the path of what is to be scanned."""
    path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (Path's version can raise)
    if path.is_dir() or not path.exists():
        return path
    with path.open("rb") as file:
        if path.is_file() and file.peek(len(ARROW)).startswith((PARQUET, ARROW)):
            return path
        return _read_whole(file, path.stat().st_size)


def _read_whole(stream: io.BufferedIOBase | BinaryIO, size: int = 0) -> bytes:
    chunks, total = [], 0
    while max(size, total) <= MAX_BYTES_READ_WHOLE:
        if not (chunk := stream.read(max(size, _CHUNK_BYTES))):
            return b"".join(chunks)
        chunks.append(chunk)
        total += len(chunk)
    raise InputError(
        f"it holds over {MAX_BYTES_READ_WHOLE >> 30} GiB, too much to read whole; "
        "convert it to Parquet, or pass polars.scan_csv(path)"
    )


def _read(source: bytes | Path, reading: Reading) -> tuple[object, list[str]]:
    if isinstance(source, bytes) and source.startswith(_GZIP):
        try:
            source = _read_whole(gzip.GzipFile(fileobj=io.BytesIO(source)))
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"the gzip file is damaged or cut short: {error}") from error
    if isinstance(source, Path) or source.startswith((PARQUET, ARROW, ARROW_STREAM)):
        if isinstance(source, Path) and not source.is_file():
            frame = scan_parts(source, reading)
        else:
            frame = scan_file(source)
        if reading.options != ReadOptions():
            raise InputError("Parquet and Arrow files carry their own types, and take no options")
        return frame, reading.messages()
    if source.startswith(_OTHER_COMPRESSIONS):
        raise InputError("it is compressed, but not by gzip; unpack it first")
    reader = read_workbook if source.startswith(_WORKBOOKS) else read_delimited
    return reader(source, reading), reading.messages()
