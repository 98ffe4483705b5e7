"""List the cells that are likely to be wrong, with the value that each should have."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from infosift._cli import error_flags, flags
from infosift._cli.output import Output
from infosift._errors import warn
from infosift._read import Data
from infosift._rules import RuleSet, find_errors


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_names(parser, "--columns", help="look only at these columns")
    flags.add_names(parser, "--exclude", help="leave these columns out")
    confirmed = parser.add_mutually_exclusive_group()
    confirmed.add_argument("--rules", type=Path, metavar="PATH", help="saved rules that must hold")
    confirmed.add_argument(
        "--rule",
        nargs="+",
        action="append",
        metavar="NAME",
        help="a rule that must hold: its columns, then its target (may be repeated)",
    )
    parser.add_argument(
        "--save-rules", type=Path, metavar="PATH", help="write the rules, for `infosift check`"
    )
    error_flags.add_common(parser)


def run(
    data: Data, report: Path | None = None, save_rules: Path | None = None, **options: Any
) -> Output:
    if "rules" in options:
        options["rules"] = RuleSet.load(options["rules"])
    if "rule" in options:
        options["rules"] = [(names[:-1], names[-1]) for names in options.pop("rule")]
    errors = find_errors(data, **options)
    if save_rules is not None:
        errors.rules.save(save_rules)
        if not errors.rules:
            warn("no rule was firm enough to save; name those that must hold with --rule")
    return error_flags.output(errors, report)
