"""Check a batch against saved rules, and exit with 1 if it breaks one."""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from infosift._base.destination import Destination
from infosift._cli import error_flags, flags
from infosift._cli.output import Output
from infosift._read import Data
from infosift._rules import RuleSet

VIOLATION = 1


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_input(parser, "--rules", required=True, help="the saved rules")
    error_flags.add_common(parser)


def run(data: Data, rules: Path, report: Destination | None = None, **options: Any) -> Output:
    errors = RuleSet.load(rules).check(data, **options)
    return replace(error_flags.output(errors, report), status=VIOLATION if len(errors) else 0)
