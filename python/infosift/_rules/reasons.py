"""Says in plain words why each cell seems wrong."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import polars as pl

from infosift._base.words import counted, listed
from infosift._core.requests import Answer
from infosift._encode.texts import texts_at
from infosift._rules.rule import KnownRule

_LONGEST_QUOTE = 60
_BY_FORM = {
    "placeholder": "a placeholder for a missing value",
    "stray_unit": "has a unit, in a column of bare numbers",
    "unit_spellings": "has a unit that the column spells in several ways",
    "lost_zeros": "shorter than the column's other codes, some of which begin with 0",
    "sentinel": "stands apart from the other values, as a mark for a missing one does",
    "detached": "far from the other values, and nothing in its row accounts for that",
    "encoding": "has characters that were decoded wrongly",
}


class Reasons:
    """The core names each value by a row of `columns` that holds it."""

    def __init__(
        self, columns: Mapping[str, pl.Series], rules: Sequence[KnownRule], cells: Sequence[Answer]
    ) -> None:
        quoted = defaultdict[str, set[int]](set)
        for cell in cells:
            cause, own = cell["cause"], quoted[cell["column"]]
            if isinstance(cell["repair"], int):
                own.add(cell["repair"])
            if "rule" in cause:
                rule = rules[cause["rule"]]
                for name in rule.columns:
                    quoted[name].add(cell["row"])
                if "expected" in cause:
                    quoted[rule.target].update((cell["row"], cause["expected"]))
            else:
                own.update(cause[field] for field in ("like", "usual") if field in cause)
        self._rules = rules
        self._texts = {
            name: dict(zip(rows, texts_at(columns[name], list(rows)), strict=True))
            for name, rows in quoted.items()
        }

    def suggestion(self, cell: Answer) -> str | None:
        repair: int | str | None = cell["repair"]
        return self._texts[cell["column"]][repair] if isinstance(repair, int) else repair

    def of(self, cell: Answer) -> str:
        reason, rival = self._cause(cell), cell["rival"]
        if rival is None:
            return reason
        other = "another row's" if rival == cell["column"] else rival
        return f"{reason}; {other} is as likely to be the wrong cell"

    def _cause(self, cell: Answer) -> str:
        name, row, cause = cell["column"], cell["row"], cell["cause"]
        kind = cause["kind"]
        if kind in _BY_FORM:
            return _BY_FORM[kind]
        if kind == "shape":
            return f"nearly all values of the column look like {self._quoted(name, cause['usual'])}"
        if kind == "spelling":
            like = f"{self._quoted(name, cause['like'])}, which is in {cause['common']:,}"
            return f"in {counted(cause['own'], 'row')}, and spelled like {like}"
        rule = self._rules[cause["rule"]]
        key = listed([f"{column} {self._quoted(column, row)}" for column in rule.columns])
        link = f"{key} {'goes' if len(rule.columns) == 1 else 'go'} with"
        if kind == "key":
            expected, found = (self._quoted(rule.target, at) for at in (cause["expected"], row))
            return f"{link} {rule.target} {expected}, but the row has {found}"
        start = "missing, but " if kind == "gap" else ""
        agreeing = f"{cause['agreeing']:,} of {counted(cause['rows'], 'row')}"
        where = agreeing if rule.values is None else "the rules"
        return f"{start}{link} {self._quoted(name, cell['repair'])} in {where}"

    def _quoted(self, name: str, row: int) -> str:
        text = self._texts[name][row]
        if text is None:
            return "missing"
        return f"'{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}'"
