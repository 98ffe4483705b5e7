"""Writes a Parquet or Arrow file again with some cells changed. Polars would lose its metadata."""

import io
from collections.abc import Mapping
from itertools import accumulate, pairwise
from types import ModuleType
from typing import Any

from infosift._base.extras import require
from infosift._exceptions import InputError
from infosift._read.columnar import ARROW, PARQUET
from infosift._read.series import as_series
from infosift._write.changes import Changes
from infosift._write.fingerprint import digest

_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}


def pyarrow(module: str = "") -> ModuleType:
    return require(f"pyarrow{module}", extra="pandas")


def repaired_columnar(content: bytes, changes: Mapping[str, Changes]) -> bytes:
    """The new file, once it has been read back."""
    arrow = pyarrow()
    read, write = (_read_parquet, _parquet) if content.startswith(PARQUET) else (_read_ipc, _ipc)
    try:
        table = read(content)
        for name, own in changes.items():
            position = table.schema.get_field_index(name)
            cells = _repaired(table.column(position), own)
            table = table.set_column(position, table.field(position), cells)
        written = write(table, content)
        back = read(written)
    except arrow.ArrowException as error:
        raise InputError(f"pyarrow cannot write it again ({error}); repair it in Python") from error
    for at, field in enumerate(table.schema):
        if field.name in changes:
            found = as_series(field.name, back.column(at))
            is_same = digest(found) == digest(changes[field.name].repaired())
        else:
            is_same = _are_equal(back.column(at), table.column(at))
        if not (is_same and back.field(at).equals(field)):
            raise InputError(f"column {field.name!r} would not read back; repair it in Python")
    return written


def _are_equal(one: Any, other: Any) -> bool:
    """For Arrow, NaN differs from itself, and a dictionary from one in another order."""
    return bool(one.equals(other)) or repr(one.to_pylist()) == repr(other.to_pylist())


def _repaired(column: Any, changes: Changes) -> Any:
    """From slices, which work for every type."""
    arrow, height = pyarrow(), len(column)
    novel = _cast(changes.novel.to_arrow(), column.type) if len(changes.novel) else None
    parts, done = [], 0
    for row, source in sorted(zip(changes.rows.tolist(), changes.sources.tolist(), strict=True)):
        parts += column.slice(done, row - done).chunks
        if novel is None or source < height:
            parts += column.slice(source, 1).chunks
        else:
            parts.append(novel.slice(source - height, 1))
        done = row + 1
    return arrow.chunked_array([*parts, *column.slice(done).chunks], column.type).combine_chunks()


def _cast(values: Any, kind: Any) -> Any:
    arrow = pyarrow()
    if isinstance(kind, arrow.BaseExtensionType):
        return kind.wrap_array(_cast(values, kind.storage_type))
    if arrow.types.is_dictionary(values.type):
        values = arrow.array(values.to_pylist(), arrow.string())
    if not arrow.types.is_dictionary(kind):
        return values.cast(kind)
    coded = values.dictionary_encode()
    parts = coded.indices.cast(kind.index_type), coded.dictionary.cast(kind.value_type)
    return arrow.DictionaryArray.from_arrays(*parts, ordered=kind.ordered)


def _read_parquet(content: bytes) -> Any:
    def read(unit: str) -> Any:
        return pyarrow(".parquet").ParquetFile(
            io.BytesIO(content), coerce_int96_timestamp_unit=unit
        )

    file = read("ns")
    table = file.read()
    for leaf in file.schema:
        if leaf.converted_type == "INTERVAL":
            raise InputError(f"pyarrow cannot write the intervals of {leaf.path!r}; cast them")
    if old := [leaf.path for leaf in file.schema if leaf.physical_type == "INT96"]:
        # Read in nanoseconds, Spark's moments wrap around beyond the year 2262.
        fine, coarse = (read(unit).read(old) for unit in ("ns", "us"))
        if not fine.cast(coarse.schema, safe=False).equals(coarse):
            table = read("us").read()
    metadata = {**(file.metadata.metadata or {}), **(table.schema.metadata or {})}
    metadata.pop(b"ARROW:schema", None)
    return table.replace_schema_metadata(metadata or None)


def _parquet(table: Any, original: bytes) -> bytes:
    parquet, sink = pyarrow(".parquet"), io.BytesIO()
    old = parquet.read_metadata(io.BytesIO(original))
    groups = list(map(old.row_group, range(old.num_row_groups)))
    codec = groups[0].column(0).compression
    with parquet.ParquetWriter(
        sink,
        table.schema,
        compression=_CODECS.get(codec, codec),
        use_deprecated_int96_timestamps=any(leaf.physical_type == "INT96" for leaf in old.schema),
    ) as writer:
        for start, end in pairwise([0, *accumulate(group.num_rows for group in groups)]):
            writer.write_table(table.slice(start, end - start), max(1, end - start))
    return sink.getvalue()


def _read_ipc(content: bytes) -> Any:
    ipc = pyarrow(".ipc")
    return (ipc.open_file if content.startswith(ARROW) else ipc.open_stream)(content).read_all()


def _ipc(table: Any, original: bytes) -> bytes:
    ipc, sink = pyarrow(".ipc"), io.BytesIO()
    # pyarrow does not tell the codec of a file, but its size shows whether it has one.
    is_packed = len(original) < _read_ipc(original).nbytes
    options = ipc.IpcWriteOptions(compression="lz4" if is_packed else None)
    new = ipc.new_file if original.startswith(ARROW) else ipc.new_stream
    with new(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()
