"""Estimate what x tells of y once z is known: their conditional mutual information."""

from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from infosift._cli import mixed_flags
from infosift._cli.output import Output
from infosift._mixed import cmi
from infosift._present.json import json_text
from infosift._read import Data


def add_arguments(parser: ArgumentParser) -> None:
    mixed_flags.add_common(parser)
    parser.add_argument("--series", action=BooleanOptionalAction, help="keep rows that are copies")


def run(data: Data, **options: Any) -> Output:
    value = cmi(data, **options)
    sets = {name: options.get(name, []) for name in "xyz"}
    row = (*map(", ".join, sets.values()), value)
    fields = sets | {"cmi": value}
    return Output(lambda: f"{value:.6g}", tuple(fields), [row], lambda: json_text(fields))
