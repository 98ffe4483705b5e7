"""Times the top-100 search of this build beside another build, and the authors' program if given.

Each table is a CSV of category codes whose last column is the target. The builds take turns on one
thread, so that both meet the same load, and each time is the least CPU time of all its calls. The
two must list the same sets.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import polars as pl

import infosift

SETTINGS = {"k": 100, "alpha": 1, "bins": None, "threads": 1, "time_limit": None}


def serve(score: str) -> None:
    """Answers each path with the CPU seconds of one call, the sets scored and the list."""
    warnings.simplefilter("ignore", infosift.InfosiftWarning)
    for line in sys.stdin:
        frame = pl.read_csv(line.strip())
        start = time.process_time()
        found = infosift.discover(frame, frame.columns[-1], score=score, **SETTINGS)
        seconds = time.process_time() - start
        print(json.dumps([seconds, found.stats.scored, [d.columns for d in found]]), flush=True)


def start_server(score: str, environment: dict[str, str]) -> "subprocess.Popen[str]":
    command, pipe = (
        [sys.executable, "-c", f"import builds; builds.serve({score!r})"],
        subprocess.PIPE,
    )
    here, environment = Path(__file__).parent, os.environ | environment
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=here, env=environment)


def ask(server: "subprocess.Popen[str]", path: Path) -> tuple[float, int, list[list[str]]]:
    print(path.resolve(), file=server.stdin, flush=True)
    return tuple(json.loads(server.stdout.readline()))


def authors_seconds(program: Path, path: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.json")
        table.write_text(json.dumps([list(enumerate(row)) for row in pl.read_csv(path).rows()]))
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        flags = ["--K", "100", "--target", "-1", "--threads", "1", "--alpha", "1"]
        subprocess.run([program, *flags, "--input", table], check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the folder that holds the other build's package")
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--score", default="smi")
    parser.add_argument("--authors", type=Path, help="their mine-smi")
    options, ratios = parser.parse_args(), []
    print("| Table | Other, ms | This, ms | Ratio | Sets, other | Sets, this | Authors |")
    start = partial(start_server, options.score)
    with start({"PYTHONPATH": str(options.other.resolve())}) as one, start({}) as two:
        for path in options.tables:
            rounds = [(ask(one, path), ask(two, path)) for _ in range(options.rounds)]
            other, this = map(min, zip(*rounds, strict=True))
            if other[2] != this[2]:
                sys.exit(f"the lists of {path.stem} differ")
            ratios.append(other[0] / this[0])
            theirs = options.authors and authors_seconds(options.authors, path)
            print(
                f"| {path.stem} | {other[0] * 1e3:.1f} | {this[0] * 1e3:.1f} | {ratios[-1]:.2f}× "
                f"| {other[1]:,} | {this[1]:,} "
                f"| {f'{theirs:.2f} s, {theirs / this[0]:.0f}×' if theirs else '–'} |",
                flush=True,
            )
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.2f}×")


if __name__ == "__main__":
    main()
