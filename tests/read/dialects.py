"""Random tables, written in random dialects. The fuzzer in benches/ damages these files."""

import csv
import datetime as dt
import io
import random
from dataclasses import dataclass

WORDS = ["Lyon", "New York", "a,b", "c;d", 'the "Ritz"', "two\nlines", "x|y", "Orléans", "5 Elm Rd"]
DATE_FORMATS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d-%m-%y"),
    *("%d%b%Y", "%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y"),
]
CLOCK_FORMATS = [" %H:%M:%S", " %I:%M:%S %p", " %H:%M:%S UTC"]
TITLES = [[], [["Sales by city"]], [["Sales by city"], []], [["Source", "the shop"], []]]


@dataclass
class Written:
    content: bytes
    columns: dict[str, list[object]]
    # The options that leave nothing to guess about the values.
    options: dict[str, object]


def random_file(rng: random.Random) -> Written:
    decimal, grouping = rng.choice([(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")])
    day_format, clock_format = rng.choice(DATE_FORMATS), rng.choice(CLOCK_FORMATS)
    places, missing = rng.choice([1, 2, 3, 6]), rng.choice(["", "NA", "NULL", "?"])
    marks = str.maketrans({".": decimal, ",": grouping})
    start = dt.datetime(1950, 1, 1)
    kinds = {
        "count": (lambda: rng.randrange(-50, 5000), lambda v: f"{v:,}".translate(marks)),
        "amount": (
            lambda: round(rng.gauss(0, 10 ** rng.randrange(5)), places),
            lambda v: f"{v:,.{places}f}".translate(marks),
        ),
        "day": (
            lambda: start.date() + dt.timedelta(rng.randrange(36_000)),
            lambda v: v.strftime(day_format),
        ),
        "moment": (
            lambda: start + dt.timedelta(seconds=rng.randrange(3 * 10**9)),
            lambda v: v.strftime(day_format + clock_format),
        ),
        "city": (lambda: rng.choice(WORDS), str),
        "zip": (lambda: f"0{rng.randrange(10_000):04}", str),
        "paid": (lambda: rng.random() < 0.5, str),
    }
    # The first column is never missing, since an empty row is skipped.
    names, height = ["count", *rng.sample(list(kinds)[1:], rng.randint(2, 6))], rng.randint(2, 25)
    columns = {
        name: [None if at and rng.random() < 0.1 else kinds[name][0]() for _ in range(height)]
        for at, name in enumerate(names)
    }
    columns["count"][0] = 7  # With 1.234 and the like alone, nothing would show thousands.
    cells = [[missing if v is None else kinds[n][1](v) for v in columns[n]] for n in names]
    writer = csv.writer(
        text := io.StringIO(),
        delimiter=rng.choice(",;\t|"),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    writer.writerows([*rng.choice(TITLES), names, *zip(*cells, strict=True)])
    content = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return Written(content, columns, {"decimal": decimal, "day_first": day_format[:2] != "%m"})
