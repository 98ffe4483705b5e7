"""What each job reports at its usual threshold, in one form: pairs of related columns."""

from typing import Any

import polars as pl

import infosift

JOBS = ["select", "discover", "ci_test", "learn_graph"]
LEVEL = 0.05
CHANCE_EVIDENCE = 3

Links = set[frozenset[str]]


def link(one: str, other: str) -> frozenset[str]:
    return frozenset((one, other))


def links(job: str, table: pl.DataFrame, target: str, tested: str, /, **options: Any) -> Links:
    """A graph gives all its edges, and a test looks only at the target and `tested`."""
    options = {"threads": 1} | options
    match job:
        case "select":
            columns = infosift.select(table, target, **options).columns
        case "discover":
            best = infosift.discover(table, target, **options)[:1]
            columns = [x for one in best if one.evidence >= CHANCE_EVIDENCE for x in one.columns]
        case "ci_test":
            pvalue = infosift.ci_test(table, tested, target, **options).pvalue
            columns = [tested] if pvalue <= LEVEL else []
        case "markov_blanket":
            columns = infosift.markov_blanket(table, target, **options).columns
        case "learn_graph":
            return {link(e.source, e.target) for e in infosift.learn_graph(table, **options).edges}
        case _:
            raise ValueError(f"{job} reports no links")
    return {link(column, target) for column in columns}
