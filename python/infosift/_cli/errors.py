"""List the cells that are likely to be wrong, with the value that each should have."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import polars as pl

from infosift._base.destination import Destination, FileKind
from infosift._base.words import counted
from infosift._cli import error_flags, flags
from infosift._cli.output import Output
from infosift._cli.reviewed import as_accepted, read_reviewed
from infosift._exceptions import InputError, warn
from infosift._present.text import printable
from infosift._read.files import File
from infosift._results.acceptance import KINDS, SAFE_KINDS, Accepted
from infosift._results.errors import Errors, changes_in
from infosift._rules import RuleSet, find_errors
from infosift._rules.file import RULES, has_rules
from infosift._write.files import Copy


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_names(parser, "--columns", help="look only at these columns")
    flags.add_names(parser, "--exclude", help="leave these columns out")
    confirmed = parser.add_mutually_exclusive_group()
    flags.add_input(confirmed, "--rules", help="saved rules that must hold")
    confirmed.add_argument(
        "--rule",
        nargs="+",
        action="append",
        metavar="NAME",
        help="a rule that must hold: its columns, then its target (may be repeated)",
    )
    flags.add_output(parser, "--save-rules", RULES, help="write the rules, for `infosift check`")
    # What it may replace depends on the input, so `Copy` checks that.
    table = FileKind("a table", lambda _: True)
    flags.add_output(parser, "--output", table, help="write a copy of FILE with the safe repairs")
    accepted = parser.add_mutually_exclusive_group()
    accepted.add_argument(
        "--accept",
        nargs="+",
        action="extend",
        choices=KINDS,
        metavar="KIND",
        help=f"with --output, also repair these kinds: {', '.join(KINDS)}",
    )
    flags.add_input(
        accepted, "--accept-file", help="with --output, also repair the cells of this reviewed list"
    )
    flags.add_time_limit(parser)
    error_flags.add_common(parser)


def run(
    data: File,
    report: Destination | None = None,
    save_rules: Destination | None = None,
    output: Destination | None = None,
    accept: list[str] | None = None,
    accept_file: Path | None = None,
    **options: Any,
) -> Output:
    if output is None and (accept or accept_file):
        raise InputError("accepted repairs need a file to be written to; give --output PATH")
    copy = None if output is None else Copy.planned(data, output.path)
    reviewed = None if accept_file is None else read_reviewed(accept_file)
    if "rules" in options:
        options["rules"] = RuleSet.load(options["rules"])
    if "rule" in options:
        options["rules"] = [(names[:-1], names[-1]) for names in options.pop("rule")]
    errors = find_errors(data, **options)
    if copy is not None:
        _write(copy, errors, accept if reviewed is None else _accepted(reviewed, errors))
    if save_rules is not None:
        is_kept = not errors.rules and has_rules(save_rules.path)
        if not is_kept:
            errors.rules.save(save_rules.path)
        if not errors.rules:
            kept = f", so {save_rules.path} stays as it was" if is_kept else ""
            warn(f"no rule was firm enough to save{kept}; name those that must hold with --rule")
    return error_flags.output(errors, report)


def _accepted(reviewed: list[dict[str, Any]], errors: Errors[RuleSet]) -> pl.DataFrame:
    cells = errors.to_polars()
    accepted = as_accepted(reviewed, cells)
    kept = set(accepted["row", "column"].iter_rows())
    findings = cells["row", "column", "kind"].iter_rows()
    if count := sum(kind in SAFE_KINDS and (row, name) not in kept for row, name, kind in findings):
        warn(
            f"the list lacks {counted(count, 'safe repair')}, which --output makes all the same; "
            "to leave a cell as it is, keep its line and empty its suggestion"
        )
    return accepted


def _write(copy: Copy, errors: Errors[RuleSet], accept: Accepted | None) -> None:
    original = copy.read(errors._fingerprint.known_text)
    changes = changes_in(errors, original.table, None, accept)
    original.write(changes)
    changed = sum(len(own.rows) for own in changes.values())
    counts = f"{counted(changed, 'cell')} changed, {len(errors) - changed:,} only listed"
    print(printable(f"infosift: wrote {copy.destination.path}: {counts}"), file=sys.stderr)
