"""A rule as a query."""

from collections.abc import Sequence

from infosift._base.names import unused_name
from infosift._exceptions import InputError
from infosift._rules.rule import KnownRule


def violations_query(rule: KnownRule, table: Sequence[str]) -> str:
    # SQLite reads a bare quoted name that is no column as text, and the test would then pass.
    *key, target = (f"t.{_quoted(name)}" for name in rule.names)
    count = unused_name("distinct_values", {name.lower() for name in rule.names})
    return (
        f"SELECT {', '.join(key)}, COUNT(DISTINCT {target}) AS {count}\n"
        f"FROM {'.'.join(map(_quoted, table))} AS t\n"
        f"WHERE {' AND '.join(f'{column} IS NOT NULL' for column in key)}\n"
        f"GROUP BY {', '.join(key)}\n"
        f"HAVING COUNT(DISTINCT {target}) > 1"
    )


def _quoted(name: str) -> str:
    if not name or "\0" in name:
        raise InputError(f"SQL cannot name a table or column {name!r}; rename it")
    return '"' + name.replace('"', '""') + '"'
