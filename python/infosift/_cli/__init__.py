"""The `infosift` command. Every file that it is to write is checked before any work."""

import argparse
import os
import sys
import traceback
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.metadata import version
from typing import Any, NoReturn

from infosift._cli import flags
from infosift._cli.commands import COMMANDS
from infosift._cli.output import FORMATS, Output, write
from infosift._core.cluster import connected
from infosift._exceptions import InfosiftError, InfosiftWarning
from infosift._present.text import printable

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
        description="Select features, find wrong cells and learn causal graphs in a table.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"infosift {version('infosift')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for run, function, own_flags in COMMANDS:
        command = commands.add_parser(
            run.__name__.replace("_", "-"),
            help=run.__doc__,
            description=run.__doc__,
            # argparse would show FILE last, where a flag's list of names swallows it.
            usage="%(prog)s FILE [flags]",
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        flags.add_flags(command, function, own_flags)
        command.add_argument("--format", choices=FORMATS, default="table", help="default: table")
        flags.add_file(command)
        command.set_defaults(run=run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    try:
        options = vars(build_parser().parse_args(arguments))
        with warnings.catch_warnings():
            warnings.simplefilter("always", InfosiftWarning)
            warnings.showwarning = _show_warning
            run, output_format = options.pop("run"), options.pop("format")
            flags.check_outputs(options)
            report = options.pop("report", None)
            with ExitStack() as stack:
                if "scheduler" in options:
                    options["client"] = stack.enter_context(connected(options.pop("scheduler")))
                output: Output = run(flags.pop_file(options), **options)
            if report is not None:
                report.write(output.page())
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
    except SystemExit:
        raise
    except BaseException:
        # A panic is no Exception. Python's own status would be 1, which means a violation.
        traceback.print_exc()
        return FAULT
    return output.status


def _show_warning(message: Warning | str, *_where: Any, **_more: Any) -> None:
    _tell("warning", str(message))


def _tell(level: str, message: str) -> None:
    print(f"infosift: {level}: {printable(message)}", file=sys.stderr)
