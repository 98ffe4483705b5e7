"""The `infosift` command.

A command is a module of this package, listed in `COMMANDS`, with a one-line docstring (its help),
`add_arguments(parser)` and `run(data, **options) -> Output`. `options` holds only the flags that
were typed, so each default lives once, in the Python function. The file, the flags that say how
to read it and `--format` are handled here.
"""

import argparse
import importlib
import os
import sys
import traceback
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any, NoReturn

from infosift._cli import flags
from infosift._cli.output import Output, write
from infosift._errors import InfosiftError, InfosiftWarning, InputError
from infosift._present.text import printable

COMMANDS = ("check", "cmi", "discover", "errors", "explain", "graph", "profile", "select", "test")

BAD_INPUT = 2
FAULT = 70
INTERRUPTED = 130
CLOSED_PIPE = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.endswith(" FILE"):
            message += ", before any flag that takes names"
        _tell("error", f"{message} (see {self.prog} --help)")
        sys.exit(BAD_INPUT)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="infosift",
        description="Which columns of a table determine another, and whether a dependence "
        "survives conditioning.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"infosift {version('infosift')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        command = commands.add_parser(
            name,
            help=module.__doc__,
            description=module.__doc__,
            # argparse would show FILE last, where a flag's list of names swallows it.
            usage="%(prog)s FILE [flags]",
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        module.add_arguments(command)
        flags.add_format(command)
        flags.add_file(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    try:
        options = vars(build_parser().parse_args(arguments))
        with warnings.catch_warnings():
            warnings.simplefilter("always", InfosiftWarning)
            warnings.showwarning = _show_warning
            run, output_format = options.pop("run"), options.pop("format")
            _refuse_to_overwrite_inputs(options)
            output: Output = run(flags.pop_file(options), **options)
            write(output, output_format)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except (InfosiftError, OSError) as error:
        _tell("error", str(error))
        return BAD_INPUT
    except Exception:
        # Python's own status would be 1, which `check` gives for a violation.
        traceback.print_exc()
        return FAULT
    return output.status


def _refuse_to_overwrite_inputs(options: dict[str, Any]) -> None:
    for written, read in product(("report", "dot", "save_rules"), ("file", "rules")):
        paths = [Path(options[name]) for name in (written, read) if name in options]
        is_update = (written, read) == ("save_rules", "rules")
        if paths[1:] and not is_update and all(map(Path.exists, paths)) and Path.samefile(*paths):
            raise InputError(f"{paths[0]} is an input, and would be overwritten; name another file")


def _show_warning(message: Warning | str, *_where: Any, **_more: Any) -> None:
    _tell("warning", str(message))


def _tell(level: str, message: str) -> None:
    print(f"infosift: {level}: {printable(message)}", file=sys.stderr)
