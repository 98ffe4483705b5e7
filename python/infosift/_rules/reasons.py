"""Says in plain words why each cell seems wrong."""

from collections.abc import Sequence
from functools import cache

from infosift._base.words import counted, listed
from infosift._core.requests import CellFinding
from infosift._encode.texts import as_text
from infosift._rules.coding import MISSING, CodedColumn
from infosift._rules.rule import KnownRule

_LONGEST_QUOTE = 60
_BY_FORM = {
    "placeholder": "a placeholder for a missing value",
    "stray unit": "has a unit, in a column of bare numbers",
    "unit spellings": "has a unit that the column spells in several ways",
    "encoding": "has characters that were decoded wrongly",
}


class Reasons:
    def __init__(self, columns: dict[str, CodedColumn], rules: Sequence[KnownRule]) -> None:
        self._columns, self._rules = columns, rules
        self.labels = cache(lambda name: as_text(columns[name].values).to_list())

    def of(self, name: str, finding: CellFinding) -> str:
        row, _, _, repair, cause, numbers, *_ = finding
        if cause in _BY_FORM:
            return _BY_FORM[cause]
        subject, first, second = numbers
        if cause == "shape":
            return f"nearly all values of the column look like {self._quoted(name, subject)}"
        if cause == "spelling":
            like = f"{self._quoted(name, subject)}, which is in {second:,}"
            return f"in {counted(first, 'row')}, and spelled like {like}"
        rule = self._rules[subject]
        key = listed([f"{column} {self._in_row(column, row)}" for column in rule.columns])
        link = f"{key} {'goes' if len(rule.columns) == 1 else 'go'} with"
        if cause == "key":
            expected, found = self._quoted(rule.target, first), self._in_row(rule.target, row)
            return f"{link} {rule.target} {expected}, but the row has {found}"
        start = "missing, but " if cause == "gap" else ""
        assert isinstance(repair, int)
        where = f"{first:,} of {counted(second, 'row')}" if rule.values is None else "the rules"
        return f"{start}{link} {self._quoted(name, repair)} in {where}"

    def _in_row(self, name: str, row: int) -> str:
        code = self._columns[name].parts[0][row]
        return "missing" if code == MISSING else self._quoted(name, code)

    def _quoted(self, name: str, code: int) -> str:
        text = self.labels(name)[code]
        return f"'{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}'"
