"""Times the search for pairs and triples in wide tables of simulated genetic variants.

`peer` needs one or more builds of Fiuncho (github.com/UDC-GAC/fiuncho), and compares with the
fastest on each table. All times are CPU seconds on one thread, the least of a few runs.
"""

import argparse
import math
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import infosift
from harness import Results, race, timed

# Rows, columns and the size of the sets.
PEER_TABLES = [(2048, 4000, 2), (2048, 300, 3), (16384, 150, 3)]
GROWTH_TABLES = [(2000, 2000), (20_000, 2000), (200_000, 2000), (2000, 20_000)]
# Open MPI then starts no helper process and opens no port.
ALONE = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_btl": "self", "OMPI_MCA_pml": "ob1"}


def variants(rows: int, columns: int, size: int) -> NDArray[np.int8]:
    """Binomial(2, p) columns, and last the parity of the first `size` with 30% flipped."""
    rng = np.random.default_rng(0)
    table = np.empty((rows, columns + 1), np.int8, order="F")
    for column, share in enumerate(rng.uniform(0.1, 0.5, columns)):
        table[:, column] = (rng.random((2, rows), np.float32) < share).sum(axis=0, dtype=np.int8)
    table[:, -1] = (table[:, :size].sum(axis=1) + (rng.random(rows) < 0.3)) % 2
    return table


def discover(table: NDArray[np.int8], size: int, **options: Any) -> infosift.Discovery:
    settings = {"threads": 1, "time_limit": None, "progress": False} | options
    found = infosift.discover(table, f"x{table.shape[1] - 1}", max_size=size, **settings)
    assert found.exact
    return found


def write_plink(table: NDArray[np.int8], folder: Path) -> list[Path]:
    """The table as PLINK's transposed text files, which Fiuncho reads."""
    # It loses rows unless each class stands together.
    table = table[np.argsort(table[:, -1], kind="stable")]
    genotypes, people = folder / "table.tped", folder / "table.tfam"
    alleles = np.array([b" A A", b" A C", b" C C"])
    with genotypes.open("wb") as file:
        for at, column in enumerate(table.T[:-1]):
            file.write(b"0 x%d 0 0%b\n" % (at, alleles[column].tobytes()))
    people.write_text("".join(f"p{at} p{at} 0 0 0 {y + 1}\n" for at, y in enumerate(table[:, -1])))
    return [genotypes, people]


def fiuncho(program: Path, files: list[Path], size: int) -> list[float]:
    """The ten best scores."""
    output = files[0].with_name("best.txt")
    command = [program, "-t", "1", "-o", str(size), *files, output]
    subprocess.run(command, check=True, env=os.environ | ALONE)
    return [float(line.split()[-1]) for line in output.read_text().splitlines()]


def peer(programs: list[Path], runs: int) -> None:
    results, ratios = Results("wide-peer"), []
    for rows, columns, size in PEER_TABLES:
        table = variants(rows, columns, size)
        with tempfile.TemporaryDirectory() as folder:
            files = write_plink(table, Path(folder))
            builds = {str(program): partial(fiuncho, program, files, size) for program in programs}
            calls = {"ours": partial(discover, table, size, score="plugin")} | builds
            ours, *others = race(calls, runs).values()
        theirs = min(others, key=lambda run: run.cpu)
        np.testing.assert_allclose([each.score for each in ours.result], theirs.result, atol=1e-5)
        ratios.append(theirs.cpu / ours.cpu)
        results.add(
            {
                "Rows × columns, size": f"{rows:,} × {columns:,}, {size}",
                "Fiuncho": theirs.cpu,
                "infosift": ours.cpu,
                "Ratio": ratios[-1],
            }
        )
    results.add(
        {"Rows × columns, size": "Geometric mean", "Ratio": statistics.geometric_mean(ratios)}
    )


def growth(runs: int) -> None:
    results = Results("wide-growth")
    for rows, columns in GROWTH_TABLES:
        search = partial(discover, variants(rows, columns, 2), score="plugin")
        times = race({"Single columns": partial(search, 1), "Pairs": partial(search, 2)}, runs)
        row = {
            "Rows × columns": f"{rows:,} × {columns:,}",
            "Rows × pairs": f"{rows * math.comb(columns, 2):.0e}",
        }
        results.add(row | {name: run.cpu for name, run in times.items()})


def kinds(runs: int) -> None:
    """Other scores, values and classes, in nanoseconds a pair with the whole call included."""
    rng, table = np.random.default_rng(0), variants(2048, 800, 2)
    cases: dict[str, tuple[NDArray[np.int8], dict[str, Any]]] = {
        "plugin": (table, {"score": "plugin"}),
        "smi, α = 1": (table, {"alpha": 1}),
        "smi, α chosen": (table, {}),
        "rfi": (table, {"score": "rfi"}),
    }
    for values, classes in [(2, 2), (3, 6), (6, 2), (12, 2)]:
        even = rng.integers(0, [values] * 800 + [classes], table.shape).astype(np.int8)
        cases[f"plugin, {values} values, {classes} classes"] = (even, {"score": "plugin"})
    calls = {
        name: partial(discover, data, 2, bins=None, **options)
        for name, (data, options) in cases.items()
    }
    results = Results("wide-kinds")
    for name, run in race(calls, runs).items():
        results.add({"Case": name, "ns a pair": run.cpu / math.comb(800, 2) * 1e9})


def memory() -> None:
    run = timed(discover, variants(2000, 20_000, 2), 2, threads=None)
    first = ", ".join(run.result[0].columns)
    Results("wide-memory").add({"First set": first, "CPU s": run.cpu, "Peak MB": run.megabytes})


def threads(runs: int) -> None:
    """Wall time, so this one needs a quiet machine."""
    results = Results("wide-threads")
    for rows, columns, size in [(2000, 20_000, 2), (2048, 800, 3)]:
        search = partial(discover, variants(rows, columns, size), size, score="plugin")
        one, two = race({str(n): partial(search, threads=n) for n in (1, 2)}, runs, "wall").values()
        results.add(
            {
                "Rows × columns, size": f"{rows:,} × {columns:,}, {size}",
                "One thread": one.wall,
                "Gain on two": one.wall / two.wall,
                "Threads busy": two.cpu / two.wall,
                "CPU time, two to one": two.cpu / one.cpu,
            }
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["peer", "growth", "kinds", "memory", "threads"])
    parser.add_argument("fiuncho", nargs="*", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    if args.part == "peer" and not args.fiuncho:
        parser.error("peer needs the path of a build of Fiuncho")
    parts: dict[str, Callable[[], None]] = {
        "peer": partial(peer, args.fiuncho, args.runs),
        "growth": partial(growth, args.runs),
        "kinds": partial(kinds, args.runs),
        "memory": memory,
        "threads": partial(threads, args.runs),
    }
    parts[args.part]()


if __name__ == "__main__":
    main()
