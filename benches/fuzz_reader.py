"""Reads random files, whole and damaged, for some seconds: `fuzz_reader.py SECONDS [SEED]`.

A whole file must give its table, at once or with the options that a message asks for. A damaged
one must give some table or an `InfosiftError`, which must not stand for a failure inside Polars.
"""

import faulthandler
import io
import itertools
import random
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import polars as pl

import infosift

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from read.dialects import Written, random_file

PIECES = [
    *',;\t|" \n\r\0#-.:%$(é²٣０\ufeff',
    *("# ", '""', "\n\n", "NA", "inf", "1e999", "9" * 30, "3.10", "Total", "sep=", "---", "2019"),
    *("Feb-19", "0000-00-00", "9999-12-31", "23:59:60", " CET", "+99:99", " Europe/Oslo", "^a$"),
]
OPTIONS = [
    *[{}] * 8,
    *({"separator": " "}, {"decimal": ","}, {"header_row": 0}, {"header_row": 2}),
    *({"all_rows": True}, {"missing": "7"}, {"day_first": False}, {"encoding": "latin-1"}),
]
HANG_SECONDS = 120


def damaged(written: Written, rng: random.Random) -> bytes:
    content = written.content
    if rng.random() < 0.15:
        write = rng.choice(["write_parquet", "write_ipc", "write_ipc_stream", "write_excel"])
        getattr(pl.DataFrame(written.columns), write)(file := io.BytesIO())
        content = file.getvalue()
    elif rng.random() < 0.3:
        return "".join(rng.choices(PIECES, k=rng.randrange(30))).encode()
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(content) + 1)
        piece = rng.choice([rng.choice(PIECES).encode(), rng.randbytes(1), b""])
        content = content[:at] + piece + content[at + rng.choice([0, 1, len(piece), 40]) :]
    return content


def read_whole(path: Path, written: Written) -> str:
    path.write_bytes(written.content)
    try:
        with warnings.catch_warnings(record=True, action="always") as said:
            if infosift.read_table(path).to_dict(as_series=False) == written.columns:
                return "whole, read at once"
        assert any("(column " in str(warning.message) for warning in said), "a silent misread"
    except infosift.InputError as error:
        assert "(column " in str(error), error
    assert infosift.read_table(path, **written.options).to_dict(as_series=False) == written.columns
    return "whole, read with options"


def read_damaged(path: Path, written: Written, rng: random.Random) -> str:
    path.write_bytes(content := damaged(written, rng))
    try:
        infosift.read_table(path, **rng.choice(OPTIONS))
    except infosift.InfosiftError as error:
        is_binary = content.startswith((b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"))
        assert is_binary or "the table cannot be read" not in str(error), error
        return "damaged, refused"
    return "damaged, read"


def main(seconds: int, first_seed: int = 0) -> None:
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", infosift.InfosiftWarning)
    outcomes, end = Counter[str](), time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        for seed in itertools.takewhile(
            lambda _: time.monotonic() < end, itertools.count(first_seed)
        ):
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            written = random_file(rng := random.Random(seed))
            try:
                outcome = (
                    read_damaged(path, written, rng) if seed % 4 else read_whole(path, written)
                )
            except (Exception, pl.exceptions.PanicException) as error:
                outcome = "FAILED"
                print(f"seed {seed}: {error!r:.300} on {path.read_bytes()!r:.200}", flush=True)
            outcomes[outcome] += 1
    print(dict(outcomes))
    sys.exit(outcomes["FAILED"] > 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
