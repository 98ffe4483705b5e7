"""Drafts rules from the first 70% of published tables, and checks the rest, good and broken."""

import argparse
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

import infosift
from harness import Install, Results, real_tables, timed

Breaker = Callable[[pl.DataFrame, np.random.Generator], pl.DataFrame | None]


def varying(batch: pl.DataFrame, kind: str) -> list[str]:
    fits = {"number": lambda t: t.is_numeric(), "text": lambda t: t == pl.String, "any": bool}
    return [one.name for one in batch if fits[kind](one.dtype) and one.drop_nulls().n_unique() > 1]


def in_a_column(kind: str, change: Callable[[pl.Series, np.random.Generator], object]) -> Breaker:
    """It changes one column, drawn from all of this kind that vary in the batch."""

    def broken(batch: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame | None:
        if not (names := varying(batch, kind)):
            return None
        name = str(rng.choice(names))
        return batch.with_columns(pl.Series(name, change(batch[name], rng)))

    return broken


def some(column: pl.Series, rng: np.random.Generator, share: float, value: object) -> pl.Series:
    rows = rng.choice(len(column), max(1, round(share * len(column))), replace=False)
    return column.clone().scatter(np.sort(rows), value)


def swapped(batch: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame | None:
    if len(names := varying(batch, "number")) < 2:
        return None
    first, second = map(str, rng.choice(names, 2, replace=False))
    return batch.rename({first: second, second: first})


BREAKS: dict[str, Breaker] = {
    "A column of numbers × 100": in_a_column("number", lambda c, _: c * 100),
    "A column of nulls": in_a_column("any", lambda c, _: c.clear(len(c))),
    "No rows": lambda batch, _: batch.clear(),
    "The file loaded twice": lambda batch, _: pl.concat([batch, batch]),
    "All-new labels in a column": in_a_column("text", lambda c, _: "new " + c),
    "A column is missing": lambda batch, rng: batch.drop(str(rng.choice(batch.columns))),
    "−9999 in 5% of a column": in_a_column("number", lambda c, r: some(c * 1.0, r, 0.05, -9999)),
    "Two columns of numbers swapped": swapped,
    "Half of a column set to 0": in_a_column("number", lambda c, rng: some(c, rng, 0.5, 0)),
    "Text cut to two letters": in_a_column("text", lambda c, _: c.str.head(2)),
    "A column's signs flipped": in_a_column("number", lambda c, _: -c),
    "A third of a column missing": in_a_column("any", lambda c, rng: some(c, rng, 1 / 3, None)),
    "A column stuck at its first value": in_a_column(
        "any", lambda c, _: c.drop_nulls()[[0] * len(c)]
    ),
}


def judge(remainder: int, tables: int, shows_faults: bool) -> None:
    rejected, tried, caught, sizes = Counter(), Counter(), Counter(), []
    for name, table in islice(real_tables(remainder, rows=(100, 10**9), columns=(2, 100)), tables):
        rng, cut = np.random.default_rng(zlib.crc32(name.encode())), int(0.7 * len(table))
        order = rng.permutation(len(table))
        splits = {
            "at random": (table[order[:cut]], table[order[cut:]]),
            "at random, in the file's order": (
                table[np.sort(order[:cut])],
                table[np.sort(order[cut:])],
            ),
            "the end of the file": (table[:cut], table[cut:]),
        }
        for split, (good, batch) in splits.items():
            rules = infosift.RuleSet.fit(good, threads=1)
            sizes.append(rules.to_json().count("\n"))
            found = rules.check(batch, threads=1)
            rejected[split] += not found.passed
            if not found.passed:
                if shows_faults:
                    print(
                        name, split, *found.failures[:3], *{*found.to_polars()["rule"]}, sep="\n  "
                    )
                # A batch that fails anyway shows nothing more when it is broken.
                continue
            for kind, breaker in BREAKS.items():
                broken = breaker(batch, rng)
                if broken is not None and not broken.equals(batch):
                    passed = rules.check(broken, threads=1).passed
                    tried[kind, split] += 1
                    caught[kind, split] += not passed
                    if passed and shows_faults:
                        changed = [c.name for c in broken if not c.equals(batch[c.name])]
                        print("missed:", name, len(table), split, kind, changed[:1], sep=" | ")
    results, heads = Results("batches"), {split: f"Split {split}" for split in splits}
    heads["the end of the file"] = "The end of the file"
    results.add(
        {"Batch": f"Good ones rejected, of {len(sizes) // len(splits)}"}
        | {head: str(rejected[split]) for split, head in heads.items()}
    )
    for title, kinds in {**{kind: [kind] for kind in BREAKS}, "All broken ones": BREAKS}.items():
        row = {"Batch": f"Caught: {title[0].lower()}{title[1:]}"}
        for split, head in heads.items():
            hits, all_ = (sum(counts[kind, split] for kind in kinds) for counts in (caught, tried))
            row[head] = f"{hits / all_:.0%} of {all_:,}"
        results.add(row)
    print(f"lines in a file of rules: median {np.median(sizes):.0f}, most {max(sizes)}")


def orders(rows: int, seed: int) -> pl.DataFrame:
    """Fourteen columns, with a key, dependencies, a product, a sum and two dates in order."""
    rng = np.random.default_rng(seed)
    zips, product, count = (rng.integers(*span, rows) for span in ((0, 500), (0, 200), (1, 9)))
    price, shipping = rng.lognormal(3, 0.6, rows).round(2), rng.choice([0, 4.9, 9.9], rows)
    net, day = (price * count).round(2), 19_000 + 400 * seed + rng.integers(0, 365, rows)

    def labels(word: str, numbers: np.ndarray) -> pl.Series:
        names = [f"{word} {chr(65 + n // 26)}{chr(97 + n % 26)}" for n in range(200)]
        return pl.Series(names).gather(numbers)

    return pl.DataFrame(
        {
            "order": np.arange(rows) + seed * 10**8,
            "zip": 10_000 + zips,
            "city": labels("City", zips // 5),
            "region": labels("Region", zips // 50),
            "product": labels("Product", product),
            "brand": labels("Brand", product // 10),
            "status": labels("Status", rng.integers(0, 4, rows)),
            "price": price,
            "count": count,
            "net": net,
            "shipping": shipping,
            "total": (net + shipping).round(2),
            "ordered": pl.Series(day).cast(pl.Date),
            "shipped": pl.Series(day + rng.integers(0, 9, rows)).cast(pl.Date),
        }
    )


def speed(sizes: list[int]) -> None:
    results = Results("batches-speed")
    for rows in sizes:
        fit = timed(infosift.RuleSet.fit, orders(rows, 0), threads=1, time_limit=None)
        with tempfile.TemporaryDirectory() as folder:
            fit.result.save(path := Path(folder) / "rules.json")
            check = timed(infosift.RuleSet.load(path).check, orders(rows, 1), threads=1)
            row = {"Rows": rows, "`fit`, s": fit.cpu, "Rules": len(fit.result)}
            row |= {"Saved file, kB": path.stat().st_size // 1000, "`check`, s": check.cpu}
        results.add(row | {"Passed": check.result.passed})


def check_named(rows: int) -> float:
    """The least CPU time of nine calls."""
    pairs = [("zip", "city"), ("zip", "region"), ("product", "brand")]
    rules, batch = infosift.RuleSet.fit(orders(rows, 0), pairs), orders(rows, 1)
    return min(timed(rules.check, batch, threads=1).cpu for _ in range(9))


def named(baseline: Install) -> None:
    results, installs = Results("batches-named", baseline), (Install(), baseline)
    for rows in (10_000, 100_000, 1_000_000):
        turns = [[install(check_named, rows) for install in installs] for _ in range(3)]
        own, other = 1e3 * np.min(turns, axis=0)
        results.add({"Rows": rows, "`check`, ms": own, "Baseline": other, "Ratio": own / other})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    real = commands.add_parser("real")
    real.add_argument("remainder", type=int)
    real.add_argument("--tables", type=int, default=150)
    real.add_argument("--faults", action="store_true", help="print each wrong verdict")
    commands.add_parser("speed").add_argument("rows", type=int, nargs="+")
    Install.add_flag(commands.add_parser("named"))
    options = parser.parse_args()
    if options.command == "real":
        judge(options.remainder, options.tables, options.faults)
    elif options.command == "named":
        named(options.baseline)
    else:
        speed(options.rows)


if __name__ == "__main__":
    main()
