"""Parquet and Arrow: one file, or the parts in a folder."""

import glob
import io
import re
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from infosift._base.extras import require
from infosift._errors import InputError
from infosift._read.engine import first_line
from infosift._read.options import Reading

PARQUET, ARROW, ARROW_STREAM = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"
# The name under which pandas or Dask saves an index that has none.
PANDAS_INDEX = r"^__(index_level_\d+|null_dask_index)__$"


def scan_file(source: bytes | Path, *, is_part: bool = False) -> Any:
    """A LazyFrame; or a pyarrow dataset, if the file has a type that Polars cannot open."""
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        start = file.read(len(ARROW))
    if is_part and not start.startswith(PARQUET):
        raise InputError(f"{file.name} is not Parquet; name one file, or 'folder/*.parquet'")
    try:
        if start.startswith(ARROW_STREAM):
            return pl.read_ipc_stream(source).select(pl.exclude(PANDAS_INDEX))
        frame = (pl.scan_ipc if start == ARROW else pl.scan_parquet)(source, glob=False)
        frame.collect_schema()
        return frame.select(pl.exclude(PANDAS_INDEX))
    except pl.exceptions.PanicException as error:
        if is_part or isinstance(source, bytes):
            raise InputError(f"Polars cannot open it ({first_line(error)}); try pyarrow") from error
        dataset = require("pyarrow.dataset", extra="pandas").dataset
        return dataset(source, format="ipc" if start == ARROW else "parquet")
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"the file is damaged or cut short: {first_line(error)}") from error


def scan_parts(path: Path, reading: Reading) -> pl.LazyFrame:
    """The Parquet files of a folder or pattern. Only folders below its start give columns."""
    pattern = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
    root = path if path.is_dir() else Path(*takewhile(set("*?[").isdisjoint, path.parts))
    found = filter(Path.is_file, sorted(map(Path, glob.glob(pattern, recursive=True))))  # noqa: PTH207
    folders = {file: file.relative_to(root).parts[:-1] for file in found if file.name[0] != "_"}
    hidden = {name for names in folders.values() for name in names if re.match("_[^=]*$", name)}
    if "_delta_log" in hidden:
        raise InputError("a Delta table keeps deleted rows too; pass polars.scan_delta(path)")
    for name in sorted(hidden):
        reading.doubt(f"left out the folder {name!r} as a writer's own", "rename it to read it")
    files = [file for file, names in folders.items() if hidden.isdisjoint(names)]
    if not files:
        raise InputError("the folder holds no files" if path.is_dir() else "there is no such file")
    parts: list[pl.LazyFrame] = [scan_file(file, is_part=True) for file in files]
    schemas, known = [part.collect_schema() for part in parts], dict[str, object]()
    for file, schema in zip(files, schemas, strict=True):
        kinds = {n: t.is_numeric() or t.base_type() for n, t in schema.items() if t != pl.Null}
        odd = {name for name, kind in kinds.items() if known.setdefault(name, kind) != kind}
        if odd := odd | (schema.keys() ^ schemas[0].keys()):
            what = f"column {min(odd)!r} differs between {file.name} and an earlier part"
            raise InputError(f"{what}; write the parts alike, or pass a Polars scan")
    keys = [dict(re.findall("([^/=]+)=([^/]*)", "/".join(folders[file]))) for file in files]
    if any(decoded := [{unquote(k): unquote(v) for k, v in one.items()} for one in keys]):
        text = pl.DataFrame(decoded, infer_schema_length=None).write_csv().encode()
        read = partial(pl.read_csv, text, null_values="__HIVE_DEFAULT_PARTITION__")
        guessed = read(try_parse_dates=True, infer_schema_length=None)
        typed = list(map(_if_faithful, guessed, read(infer_schema=False)))
        for at, part in enumerate(parts):
            parts[at] = part.with_columns(pl.lit(k[at], k.dtype).alias(k.name) for k in typed)
    return pl.concat(parts, how="diagonal_relaxed")


def _if_faithful(key: pl.Series, text: pl.Series) -> pl.Series:
    """Text, if a type would merge 3.1 with 3.10, or guess whether the day comes first."""
    is_guess = key.dtype.is_temporal() and text.str.contains(r"^\d\d?[-/.]").any()
    return text if is_guess or key.n_unique() < text.n_unique() else key
