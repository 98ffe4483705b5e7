"""The `infosift` command.

A command is a module of this package, listed in `COMMANDS`, with a one-line docstring (its help),
`add_arguments(parser)` and `run(data, **options) -> Output`. `options` holds only the flags that
were typed, so each default lives once, in the Python function. The file, the flags that say how
to read it and `--format` are handled here. A flag that names a file is declared with
`flags.add_input` or `flags.add_output`, so that every output is checked before the command runs.
"""

import argparse
import importlib
import os
import sys
import traceback
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NoReturn

from infosift._cli import flags
from infosift._cli.output import Output, write
from infosift._exceptions import InfosiftError, InfosiftWarning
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
        description="Select features, find wrong cells and learn causal graphs in a table.",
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
            flags.check_outputs(options)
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
