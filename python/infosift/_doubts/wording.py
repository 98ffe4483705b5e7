"""The message of each kind of doubt. Most are the crate's `Doubt`s, with their fields."""

from collections.abc import Mapping
from typing import Any

from infosift._base.words import counted, listed, quoted


def worded(doubt: Mapping[str, Any]) -> str:
    match doubt:
        # Of the table.
        case {"kind": "few_rows", "rows": rows}:
            return f"only {counted(rows, 'row')} in use, too few to tell a dependence from chance"
        case {"kind": "few_units", "column": column, "units": units}:
            return f"column {column!r} has only {units} units, so little can be found"
        case {"kind": "missing_units", "column": column, "rows": rows}:
            return (
                f"column {column!r} names no unit in {counted(rows, 'row')}, which count as one "
                "unit together; give each row its unit, or drop those rows"
            )
        case {"kind": "weights_like_counts", "column": column}:
            return (
                f"the weights in {column!r} look like numbers of observations, but were taken as "
                "the rows' relative importance; if each row stands for that many, pass the column "
                "as counts= instead"
            )
        case {"kind": "copied_rows", "share": share}:
            return (
                f"{share:.0%} of the rows repeat another, far more than the columns' own "
                "frequencies explain, so they were taken for copies and counted once; if they are "
                "separate observations, pass series=False"
            )
        case {"kind": "serial_rows", "columns": columns}:
            return (
                f"in {quoted(columns)}, each row resembles the row before, so the rows were "
                "counted as fewer; to settle it, name each row's unit with groups=, or pass "
                "series=True for a time series or series=False for independent rows"
            )
        case {"kind": "duplicates", "columns": columns}:
            return (
                f"columns {quoted(columns)} split the rows alike, so each holds all the "
                "information of the other; leave one out"
            )

        # Of any job.
        case {"kind": "time_limit", "seconds": seconds, "stage": "choosing alpha"}:
            return (
                f"the choice of alpha stopped at its share of the time limit of {seconds:g} s, so "
                "another run may choose another; raise time_limit, or set alpha"
            )
        case {"kind": "time_limit", "seconds": seconds, "stage": stage, "proven_size": None}:
            return f"{_stopped(seconds, stage)}, so the result is partial; raise time_limit"
        case {"kind": "time_limit", "seconds": seconds, "stage": stage, "proven_size": size}:
            return (
                f"{_stopped(seconds, stage)}, so the result is the best found and covers only "
                f"sets of up to {counted(size, 'column')}; raise time_limit, or lower max_size"
            )

        # Of a search.
        case {"kind": "out_of_reach", "proven_size": size, "next_size_seconds": seconds}:
            return (
                "a full proof is out of reach, so the result is the best found and covers only "
                f"sets of up to {counted(size, 'column')}; one column more would take roughly "
                f"{float(f'{seconds:.1g}'):,.0f} s on one core; to search on, give a time_limit"
            )
        case {"kind": "target_among_dummies", "columns": columns}:
            return (
                f"the target and {quoted(columns)} look like indicators of one category, which "
                "give each other away; exclude those columns, or take the category as the target"
            )
        case {"kind": "unknown_alpha"}:
            return "this result does not record its alpha, so 1 is used; pass alpha and prior"
        case {"kind": "may_be_chance"}:
            return "no set of columns stands out from chance, so the selection may be noise"

        # Of a selection.
        case {"kind": "all_kept", "usable": usable}:
            return f"n is more than the {counted(usable, 'usable column')}, so all are kept"
        case {"kind": "suspected_leak", "columns": columns}:
            return (
                f"suspected of leaking the target: {quoted(columns)}; the selection's suspects "
                "give the reasons; exclude any that would not be known when a model is used"
            )
        case {"kind": "detached_targets", "column": column, "rows": rows}:
            return (
                f"in {counted(rows, 'row')}, {column!r} lies far beyond its other values, by more "
                "than the columns explain, so the model took it as no further out than those; "
                "if it is a code for a missing value, make it a gap; if not, the model's mean and "
                "the share that it explains leave that excess out"
            )
        case {"kind": "none_kept"}:
            return (
                "no column stands out from chance, so none is kept; set n to keep the best anyway"
            )

        # Of an estimate or a test.
        case {"kind": "many_gaps", "column": column}:
            return (
                f"most rows lack one of the columns, above all {column!r}, and were left out; fill "
                "it, leave it out, or pass nulls='category'"
            )
        case {"kind": "lone_rows", "lone_rows": lone, "rows": rows}:
            return (
                f"{lone:,} of {rows:,} rows share their categories with no other row, so the "
                "result is unreliable; merge rare categories or use fewer columns"
            )
        case {"kind": "many_numeric_columns", "numeric": numeric, "rows": rows}:
            return (
                f"{rows:,} rows are too few for {numeric} numeric columns at once, so the estimate "
                "is unreliable and may lie far below the truth; use fewer columns"
            )
        case {"kind": "few_permutations", "permutations": count}:
            return (
                f"the test cannot reject at 0.05: with {counted(count, 'permutation')} the p-value "
                f"is at least {1 / (count + 1):.2g}; use more"
            )
        case {"kind": "few_arrangements", "columns": columns, "least_pvalue": least}:
            return (
                f"the test of {quoted(columns)} cannot reject at 0.05: the rows can be permuted "
                f"in so few ways that the p-value is at least about {least:.2g}"
            )
        case {"kind": "nothing_to_test", "columns": columns}:
            return (
                f"the test of {quoted(columns)} cannot reject: there is nothing to test, as x or "
                "y is constant or determined by z"
            )
        case {"kind": "misfit", "columns": columns}:
            return (
                f"z still predicts both sides of the test of {quoted(columns)} after the "
                "regression, so its p-value was raised to allow for that and is less certain; "
                "add the function of z that they share as a column"
            )
        case {"kind": "order_ignored", "columns": columns}:
            return (
                f"in {quoted(columns)}, each row resembles the row before, which the paper's test "
                "ignores, so the p-value may be far too small; leave refine on"
            )
        case {"kind": "condition_ignored"}:
            return (
                "scheme='glot' ignores z as it permutes, so its p-value is not valid; use 'locat'"
            )
        case {"kind": "proposals_cut_short"}:
            return (
                "a search for columns that matter only together ran out of time, so another run "
                "may find others; lower interactions, or choose fewer columns"
            )

        # Of a graph.
        case {"kind": "set_aside", "columns": columns, "reasons": reasons}:
            each = [f"{name!r} {why}" for name, why in zip(columns, reasons, strict=True)]
            return f"left out of the graph: {listed(each)}"
        case {"kind": "pooled", "columns": columns}:
            return (
                f"the score took the rarer categories of {quoted(columns)} as one, so it may "
                "miss their edges; merge categories, or use method='pc'"
            )

        # Of a profile, or of wrong cells.
        case {"kind": "no_rules"}:
            return "the set has no rules, so nothing was checked; make one with RuleSet.fit"
        case {"kind": "empty_key", "column": column}:
            return f"column {column!r} has no values, so its rules checked nothing; fill it in"
        case {"kind": "repairs_withheld", "cells": cells}:
            return (
                f"as the search was cut short, apply leaves {counted(cells, 'cell')} that it might "
                "otherwise repair; raise time_limit, or review the findings and accept them"
            )
        case {"kind": "checks_ignored"}:
            return '"checks" is ignored in version 1 of the file of rules; give "version": 2'

        # Of a call, with no result to stand on.
        case {"kind": "idle_option", "option": option, "setting": setting}:
            instead = f", or choose {doubt['needed']}" if "needed" in doubt else ""
            return f"{option} has no effect with {setting}; leave it out{instead}"
        case {"kind": "no_workers"}:
            return "the Dask cluster has no workers; the call waits until you start some"

        # Of reading. The reader of a file words each guess beside the rule that makes it.
        case {"kind": "guessed_reading", "message": str(message)}:
            return message
        case {"kind": "unaligned_indexes"}:
            return "the pandas indexes differ; rows are paired by position, not by index"
        case {"kind": "stray_text", "column": column, "text": text}:
            return (
                f"column {column!r} holds text, such as {text!r}, among other values, so all are "
                "read as text; mend those, or replace them with None"
            )

        # Of writing repairs and rules.
        case {"kind": "both_sides_accepted", "cells": cells}:
            return (
                f"{counted(cells, 'tied cell')} stay as they are, since both sides of the tie were "
                "accepted; keep only the wrong side in the list"
            )
        case {"kind": "unfit_repairs", "column": column, "cells": cells, "dtype": dtype}:
            return (
                f"column {column!r} cannot hold {counted(cells, 'suggestion')} as {dtype}; "
                "cast it to a wider type to repair those cells"
            )
        case {"kind": "unlisted_repairs", "cells": cells}:
            return (
                f"the list lacks {counted(cells, 'safe repair')}, which --output makes all the "
                "same; to leave a cell as it is, keep its line and empty its suggestion"
            )
        case {"kind": "misleading_name", "output": output, "format": form, "input": path}:
            return f"{output} will be {form}, as {path} is; give it a name that says so"
        case {"kind": "no_rules_saved", "kept_file": path}:
            kept = f", so {path} stays as it was" if path else ""
            return f"no rule was firm enough to save{kept}; name those that must hold with --rule"

    raise AssertionError(f"no wording for {doubt}")


def _stopped(seconds: float, stage: str) -> str:
    return f"the call stopped at its time limit of {seconds:g} s while {stage}"
