"""The bias and error of `cmi`, and the coverage of `cmi_interval`, where the truth is known."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import infosift
from harness import Results
from mixed.generators import scenario, true_information
from mixed.known_values import CASES, DEPENDENT_ROWS, STRENGTHS, Table

PEERS = ("fp", "ms", "ravk")
Draw = Callable[[np.random.Generator, int], Table]


def questions() -> Iterator[tuple[str, list[tuple[Draw, float]], dict[str, Any]]]:
    """Each case's name, its generators with their truths, and its options."""
    for name, case in (CASES | DEPENDENT_ROWS).items():
        yield name, [(partial(case.draw, r), case.truth(r)) for r in STRENGTHS], case.options or {}
    for number in range(1, 10):
        draw = partial(lambda number, rng, n: scenario(number, rng, n).columns, number)
        kinds = scenario(number, np.random.default_rng(0), 10).kinds
        yield f"Paper's {number}", [(draw, true_information(number))], kinds


def measured(
    name: str, draw: Draw, truth: float, options: dict[str, Any], given: argparse.Namespace
) -> dict[str, list[float]]:
    """The errors of each estimator, and whether each interval holds the truth."""
    found: dict[str, list[float]] = {key: [] for key in ("auto", "covered", *PEERS)}
    for run in range(given.draws):
        table = draw(np.random.default_rng([given.seed, run, *name.encode()]), given.rows)
        question = table, "x", "y", [column for column in table if column[0] == "z"]
        if run < given.intervals or name in DEPENDENT_ROWS:
            interval = infosift.cmi_interval(*question, threads=1, **options)
            found["auto"].append(interval.estimate - truth)
            found["covered"].append(interval.low <= truth <= interval.high)
        else:
            found["auto"].append(infosift.cmi(*question, threads=1, **options) - truth)
        for peer in PEERS if run < given.peers and name not in DEPENDENT_ROWS else ():
            value = infosift.cmi(*question, estimator=peer, threads=1, **options)
            found[peer].append(value - truth)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500)
    parser.add_argument("--draws", type=int, default=400, help="tables for each true value")
    parser.add_argument("--intervals", type=int, default=400, help="of those, with an interval")
    parser.add_argument("--peers", type=int, default=100, help="of those, with FP, MS and RAVK")
    parser.add_argument("--seed", type=int, default=1, help="the estimator was designed on 0")
    given = parser.parse_args()

    results = Results("estimates")
    for name, strengths, options in questions():
        runs = [measured(name, draw, truth, options, given) for draw, truth in strengths]
        pooled = {key: np.concatenate([run[key] for run in runs]) for key in runs[0]}
        errors = {key: np.sqrt(np.mean(e**2)) for key, e in pooled.items() if len(e)}
        biases = [f"{np.mean(run['auto']):+z.3f}" for run in runs]
        results.add(
            {
                "Case": name,
                "Truths": ", ".join(f"{truth:z.2f}" for _, truth in strengths),
                "Biases": ", ".join(biases),
                "RMSE": errors["auto"],
                "Best of FP, MS, RAVK": min(
                    (errors[p] for p in PEERS if p in errors), default=None
                ),
                "Coverage, %": ", ".join(
                    f"{100 * np.mean(run['covered']):.0f}" for run in runs if run["covered"]
                ),
            }
        )


if __name__ == "__main__":
    main()
