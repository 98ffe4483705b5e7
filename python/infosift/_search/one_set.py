"""The table of one set of columns, for `evaluate` and `explain`."""

from typing import Any

from infosift._base.names import Names, resolve
from infosift._encode.coder import Bins
from infosift._prepare.prepared import Prepared, prepare
from infosift._read import Data, open_table
from infosift._results.dependency import Dependency


def prepare_set(
    data: Data, columns: Names | Dependency, target: Names, bins: Bins, **options: Any
) -> tuple[Prepared, int]:
    """Also the number of columns that the set could have been picked from.

    A result is coded as it was when it was found.
    """
    table, pinned = open_table(data), {}
    if isinstance(columns, Dependency):
        pinned = {name: columns.edges.get(name) for name in columns.columns}
        origin, columns = columns.origin, columns.columns
        if origin and bins == "auto" and origin.target == resolve(target, table.names, "target"):
            pinned |= {name: origin.target_edges.get(name) for name in origin.target}
    names = resolve(columns, table.names, "columns")
    problem = prepare(
        table, target, columns=names, given=names, bins=bins, pinned=pinned, **options
    )
    return problem, len(table.names) - len(problem.roles.in_use) + len(names)
