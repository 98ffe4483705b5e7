"""The commands `errors`, `rules` and `check`."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from infosift._base.destination import Destination, FileKind
from infosift._base.words import counted
from infosift._cli.flags import REPORT, file_to_read, file_to_write, flag, names
from infosift._cli.output import Output, output_of
from infosift._cli.reviewed import as_accepted, read_reviewed
from infosift._doubts import warn_of
from infosift._exceptions import InputError
from infosift._present.text import printable
from infosift._read.files import File
from infosift._results.acceptance import KINDS, SAFE_KINDS, Accepted
from infosift._results.errors import Errors, changes_in
from infosift._rules import RuleSet, find_errors
from infosift._rules.file import RULES, has_rules
from infosift._write.files import Copy

VIOLATION = 1

_REPORT = REPORT | flag("write an HTML page of the marked rows")
# What it may replace depends on the input, so `Copy` checks that.
_TABLE = FileKind("a table", lambda _: True)
RULES_FLAGS = {"output": file_to_write("write the rules, for `infosift check`", RULES)}
CHECK_FLAGS = {
    "rules": file_to_read("the saved rules", required=True),
    "tolerance": flag("the share of the rows that may break rules", "SHARE"),
    "report": _REPORT,
}
ERRORS_FLAGS = {
    "rules": file_to_read("saved rules that must hold", either="rules"),
    "rule": names(
        "a rule that must hold: its columns, then its target (may be repeated)",
        action="append",
        either="rules",
    ),
    "save_rules": file_to_write("write the rules, for `infosift check`", RULES),
    "output": file_to_write("write a copy of FILE with the safe repairs", _TABLE),
    "accept": names(
        f"with --output, also repair these kinds: {', '.join(KINDS)}",
        choices=KINDS,
        metavar="KIND",
        either="accept",
    ),
    "accept_file": file_to_read(
        "with --output, also repair the cells of this reviewed list", either="accept"
    ),
    "report": _REPORT,
}


def rules(data: File, output: Destination | None = None, **options: Any) -> Output:
    """Draft the rules that later batches must pass, from a good table."""
    drafted = RuleSet.fit(data, **options)
    if output is not None:
        drafted.save(output.path)
    return output_of(drafted)


def check(data: File, rules: Path, **options: Any) -> Output:
    """Check a batch against saved rules, and exit with 1 if it does not pass."""
    found = RuleSet.load(rules).check(data, **options)

    def cells() -> Iterator[tuple[Any, ...]]:
        # CSV has no place for them.
        for failure in found.failures:
            print(printable(f"infosift: failed: {failure}"), file=sys.stderr)
        yield from found.to_polars().iter_rows()

    status = 0 if found.passed else VIOLATION
    return replace(output_of(found, found.to_html), rows=cells(), status=status)


def errors(
    data: File,
    save_rules: Destination | None = None,
    output: Destination | None = None,
    accept: list[str] | None = None,
    accept_file: Path | None = None,
    **options: Any,
) -> Output:
    """List the cells that are likely to be wrong, with the value that each should have."""
    if output is None and (accept or accept_file):
        raise InputError("accepted repairs need a file to be written to; give --output PATH")
    copy = None if output is None else Copy.planned(data, output.path)
    reviewed = None if accept_file is None else read_reviewed(accept_file)
    if "rules" in options:
        options["rules"] = RuleSet.load(options["rules"])
    if "rule" in options:
        options["rules"] = [(rule[:-1], rule[-1]) for rule in options.pop("rule")]
    found = find_errors(data, **options)
    if copy is not None:
        _write(copy, found, accept if reviewed is None else _accepted(reviewed, found))
    if save_rules is not None:
        is_kept = not found.rules and has_rules(save_rules.path)
        if not is_kept:
            found.rules.save(save_rules.path)
        if not found.rules:
            warn_of("no_rules_saved", kept_file=save_rules.path if is_kept else None)
    return output_of(found, found.to_html)


def _accepted(reviewed: list[dict[str, Any]], errors: Errors[RuleSet]) -> pl.DataFrame:
    cells = errors.to_polars()
    accepted = as_accepted(reviewed, cells)
    kept = set(accepted["row", "column"].iter_rows())
    findings = cells["row", "column", "kind"].iter_rows()
    if count := sum(kind in SAFE_KINDS and (row, name) not in kept for row, name, kind in findings):
        warn_of("unlisted_repairs", cells=count)
    return accepted


def _write(copy: Copy, errors: Errors[RuleSet], accept: Accepted | None) -> None:
    known_text = errors._fingerprint.known_text
    changed = copy.write(lambda table: changes_in(errors, table, None, accept), known_text)
    counts = f"{counted(changed, 'cell')} changed, {len(errors) - changed:,} only listed"
    print(printable(f"infosift: wrote {copy.destination.path}: {counts}"), file=sys.stderr)
