"""Parquet and Arrow: one file, or the parts in a folder."""

import glob
import io
import re
from base64 import b64decode
from importlib.util import find_spec
from itertools import product, takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl
import polars.selectors as cs

from infosift._base.extras import require
from infosift._exceptions import InputError
from infosift._read.engine import first_line
from infosift._read.options import Reading

# Each with the byte that follows it, since a text file's first name may be PAR1 too.
PARQUET, ARROW, ARROW_STREAM = b"PAR1\x15", b"ARROW1\0", b"\xff\xff\xff\xff"
# The name under which pandas or Dask saves an index that has none.
PANDAS_INDEX = r"^__(index_level_\d+|null_dask_index)__$"
_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_KIN: dict[Any, Any] = {pl.Date: pl.Datetime, pl.Categorical: pl.String, pl.Enum: pl.String}
_TYPED = r"^(-?(0|[1-9]\d*)(\.\d+([eE]-?\d+)?)?|\d{4}-\d\d-\d\d.*|\d\d:.*|(?i:true|false))$"


def scan_file(source: bytes | Path, *, is_part: bool = False) -> Any:
    """A LazyFrame; or a pyarrow dataset, if the file has a type that Polars cannot open."""
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        start = file.read(len(ARROW))
    if is_part and not start.startswith(PARQUET):
        raise InputError(f"{file.name} is not Parquet; name one file, or 'folder/*.parquet'")
    try:
        if start.startswith(ARROW_STREAM):
            frame = pl.read_ipc_stream(source).lazy()
        else:
            frame = (pl.scan_ipc if start == ARROW else pl.scan_parquet)(source, glob=False)
        types = str(frame.collect_schema().dtypes())
        notes = pl.read_parquet_metadata(source) if start.startswith(PARQUET) else None
        stored = source if notes is None else b64decode(notes.get("ARROW:schema", ""))
        # Polars takes a dictionary of numbers or dates for plain ones. Only pyarrow can tell.
        if stored and find_spec("pyarrow") and "Int128" not in types:  # It lacks such integers.
            ipc = require("pyarrow.ipc", extra="pandas")
            schema = (ipc.open_file if start == ARROW else ipc.open_stream)(stored).schema
            coded = cs.by_name([one.name for one in schema if hasattr(one.type, "index_type")])
            coded &= cs.numeric() | cs.date() | cs.datetime()
            frame = frame.with_columns(coded.cast(pl.String).cast(pl.Categorical))
        return frame.select(pl.exclude(PANDAS_INDEX))
    except pl.exceptions.PanicException as error:
        if is_part or isinstance(source, bytes):
            raise InputError(f"Polars cannot open it ({first_line(error)}); try pyarrow") from error
        dataset = require("pyarrow.dataset", extra="pandas").dataset
        return dataset(source, format="ipc" if start == ARROW else "parquet")
    except (pl.exceptions.PolarsError, OSError, ValueError, LookupError, RuntimeError) as error:
        raise InputError(f"the file is damaged or cut short: {first_line(error)}") from error


def scan_parts(path: Path, reading: Reading) -> pl.LazyFrame:
    """The Parquet files of a folder or pattern. Only folders below its start give columns."""
    pattern = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
    root = path if path.is_dir() else Path(*takewhile(set("*?[").isdisjoint, path.parts))
    found = filter(Path.is_file, sorted(map(Path, glob.glob(pattern, recursive=True))))  # noqa: PTH207
    folders = {file: file.relative_to(root).parts[:-1] for file in found if file.name[0] != "_"}
    for folder, log in product({above for file in folders for above in file.parents}, _LOGS):
        if any(folder.glob(log)):
            remedy = "pass polars.scan_delta(path), polars.scan_iceberg(path) or an export"
            raise InputError(f"{_LOGS[log]} tables keep old and deleted rows too; {remedy}")
    hidden = {name for names in folders.values() for name in names if re.match("_[^=]*$", name)}
    for name in sorted(hidden):
        reading.doubt(f"left out the folder {name!r} as a writer's own", "rename it to read it")
    files = [file for file, names in folders.items() if hidden.isdisjoint(names)]
    if not files:
        raise InputError("the folder holds no files" if path.is_dir() else "there is no such file")
    parts = _alike([scan_file(file, is_part=True) for file in files])
    pairs = (re.findall("([^/=]+)=([^/]*)", "/".join(folders[file])) for file in files)
    keys = [{unquote(name): unquote(value) for name, value in own} for own in pairs]
    texts = pl.DataFrame(keys, infer_schema_length=None)
    typed = [_typed_key(text) for text in texts if text.name not in parts[0].collect_schema()]
    for at, part in enumerate(parts):
        parts[at] = part.with_columns(pl.lit(key[at], key.dtype).alias(key.name) for key in typed)
    return pl.concat(parts, how="diagonal_relaxed")


def _alike(parts: list[pl.LazyFrame]) -> list[pl.LazyFrame]:
    """Left to itself, Polars would round times to the coarsest unit and long integers to floats."""
    schemas, common = [part.collect_schema() for part in parts], dict[Any, Any]()
    for name in sorted(set[str]().union(*schemas)):
        types: set[Any] = {schema.get(name, pl.Null()) for schema in schemas} - {pl.Null()}
        kinds = {t.is_numeric() or _KIN.get(t.base_type(), t.base_type()) for t in types}
        zoned = {bool(getattr(t, "time_zone", None)) for t in types}
        if len(kinds) > 1 or len(zoned) > 1 or any(name not in schema for schema in schemas):
            raise InputError(f"column {name!r} differs between the parts; write them alike")
        if timed := [t for t in types if hasattr(t, "time_unit")]:
            common[name] = max(timed, key=lambda t: ["ms", "us", "ns"].index(t.time_unit))
        elif len(types) > 1 and kinds == {pl.String}:
            common[name] = pl.String
        elif len(types) > 1 and any(t.is_float() for t in types):
            wholes = (part.select(cs.by_name(name) & cs.integer()).collect() for part in parts)
            if any((abs(whole.to_numpy()) > 2**53).any() for whole in wholes):
                raise InputError(f"floats would round the integers of {name!r}; write parts alike")
    return [part.cast(common) for part in parts]


def _typed_key(text: pl.Series) -> pl.Series:
    """Text, if a type would drop a 0 or a +, merge 3.1 with 3.10, or guess the day's place."""
    text = text.replace("__HIVE_DEFAULT_PARTITION__", None)
    content = text.to_frame().write_csv().encode()
    key = pl.read_csv(content, try_parse_dates=True, infer_schema_length=None).to_series()
    return key if text.str.contains(_TYPED).all() and key.n_unique() == text.n_unique() else text
