"""List the cells that are likely to be wrong, with the value that each should have."""

from argparse import ArgumentParser
from typing import Any

from infosift._base.destination import Destination
from infosift._cli import error_flags, flags
from infosift._cli.output import Output
from infosift._errors import warn
from infosift._read import Data
from infosift._rules import RuleSet, find_errors
from infosift._rules.file import RULES, has_rules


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
    error_flags.add_common(parser)


def run(
    data: Data,
    report: Destination | None = None,
    save_rules: Destination | None = None,
    **options: Any,
) -> Output:
    if "rules" in options:
        options["rules"] = RuleSet.load(options["rules"])
    if "rule" in options:
        options["rules"] = [(names[:-1], names[-1]) for names in options.pop("rule")]
    errors = find_errors(data, **options)
    if save_rules is not None:
        is_kept = not errors.rules and has_rules(save_rules.path)
        if not is_kept:
            errors.rules.save(save_rules.path)
        if not errors.rules:
            kept = f", so {save_rules.path} stays as it was" if is_kept else ""
            warn(f"no rule was firm enough to save{kept}; name those that must hold with --rule")
    return error_flags.output(errors, report)
