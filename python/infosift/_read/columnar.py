"""Parquet and Arrow: one file, or the parts in a folder."""

import glob
import io
import re
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from infosift._base.extras import require
from infosift._errors import InputError
from infosift._read.engine import first_line
from infosift._read.options import PANDAS_INDEX, Reading

PARQUET, ARROW, ARROW_STREAM = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


def scan_file(source: bytes | Path) -> Any:
    """A LazyFrame; or a pyarrow dataset, if the file has a type that Polars cannot open."""
    start = _start(source)
    try:
        if start.startswith(ARROW_STREAM):
            frame = pl.read_ipc_stream(source).lazy()
        else:
            frame = (pl.scan_ipc if start == ARROW else pl.scan_parquet)(source, glob=False)
        frame.collect_schema()
    except pl.exceptions.PanicException as error:
        if isinstance(source, bytes):
            raise InputError(f"it has a type that Polars lacks: {first_line(error)}") from error
        dataset = require("pyarrow.dataset", extra="pandas").dataset
        return dataset(source, format="ipc" if start == ARROW else "parquet")
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"the file is damaged or cut short: {first_line(error)}") from error
    return frame.select(pl.exclude(PANDAS_INDEX))


def scan_parts(path: Path, reading: Reading) -> pl.LazyFrame:
    """The Parquet files of a folder or pattern. Only folders below its start give columns."""
    pattern = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
    plain = takewhile(lambda part: not re.search(r"[*?[]", part), path.parts)
    root = path if path.is_dir() else Path(*plain)
    found = filter(Path.is_file, sorted(map(Path, glob.glob(pattern, recursive=True))))  # noqa: PTH207
    folders = {file: file.relative_to(root).parts[:-1] for file in found if file.name[0] != "_"}
    hidden = {name for names in folders.values() for name in names if re.match("_[^=]*$", name)}
    for name in sorted(hidden):
        reading.doubt(f"left out the folder {name!r} as a writer's own", "rename it to read it")
    files = [file for file, names in folders.items() if hidden.isdisjoint(names)]
    if not files:
        raise InputError("the folder holds no files" if path.is_dir() else "there is no such file")
    keys = [dict(map(unquote, n.split("=", 1)) for n in folders[f] if "=" in n) for f in files]
    values = pl.DataFrame(keys, infer_schema_length=None).write_csv().encode()
    typed = (
        any(keys)
        and pl.read_csv(
            values, null_values=_NO_KEY, try_parse_dates=True, infer_schema_length=None
        ).get_columns()
    )
    parts = [
        _scan_part(file).with_columns(pl.lit(k[at], k.dtype).alias(k.name) for k in typed or ())
        for at, file in enumerate(files)
    ]
    first, *others = (part.collect_schema() for part in parts)
    for file, schema in zip(files[1:], others, strict=True):
        for name in {**first, **schema}:
            pair = [one[name].base_type() for one in (first, schema) if name in one]
            if len({kind.is_numeric() or kind for kind in pair} - {pl.Null}) > 1 or len(pair) < 2:
                raise InputError(
                    f"column {name!r} differs in type, or is absent, in {files[0].name} and "
                    f"{file.name}; write the parts alike, or pass a Polars scan"
                )
    return pl.concat(parts, how="diagonal_relaxed")


def _scan_part(file: Path) -> pl.LazyFrame:
    if not _start(file).startswith(PARQUET):
        raise InputError(
            f"{file.name} is not Parquet, and only Parquet files can be read together; "
            "name one file, or give a pattern such as 'folder/*.parquet'"
        )
    if not isinstance(part := scan_file(file), pl.LazyFrame):
        raise InputError(f"{file.name} has a type that Polars lacks; pass a pyarrow dataset")
    return part


def _start(source: bytes | Path) -> bytes:
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        return file.read(len(ARROW))
