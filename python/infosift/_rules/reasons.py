"""Says in plain words why each cell seems wrong."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import polars as pl

from infosift._base.words import counted, listed
from infosift._core.requests import Answer
from infosift._encode.texts import texts_at
from infosift._rules.checks import expectation
from infosift._rules.rule import KnownRule

_LONGEST_QUOTE = 60
_NAMES_SHOWN = 3
_BY_FORM = {
    "placeholder": "a placeholder for a missing value",
    "stray_unit": "has a unit, in a column of bare numbers",
    "unit_spellings": "has a unit that the column spells in several ways",
    "lost_zeros": "shorter than the column's other codes, some of which begin with 0",
    "sentinel": "stands apart from the other values, as a mark for a missing one does",
    "detached": "far from the other values, and nothing in its row accounts for that",
    "sequence": "out of sequence, in a column that counts up by one",
    "word": "has a slip for a word that is common in the column",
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
        self._rules, self._rule_texts = rules, list(map(str, rules))
        self._texts = {
            name: dict(zip(rows, texts_at(columns[name], list(rows)), strict=True))
            for name, rows in quoted.items()
        }

    def suggestion(self, cell: Answer) -> str | None:
        repair: int | str | None = cell["repair"]
        return self._texts[cell["column"]][repair] if isinstance(repair, int) else repair

    def rule(self, cell: Answer) -> str | None:
        kind, names = cell["cause"]["kind"], cell["related"]
        if kind in ("sum", "product"):
            return expectation(cell["cause"] | {"check": kind, "columns": names})
        if kind == "order":
            return " ≤ ".join(names)
        return None if cell["rule"] is None else self._rule_texts[cell["rule"]]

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
        if kind == "copy":
            return f"repeats row {cause['first']}, in a column whose values are nearly all distinct"
        if kind == "shape":
            return f"far more values of the column look like {self._quoted(name, cause['usual'])}"
        if kind == "spelling":
            like = f"{self._quoted(name, cause['like'])}, which is in {cause['common']:,}"
            return f"in {counted(cause['own'], 'row')}, and spelled like {like}"
        if "rule" not in cause:
            return self._of_value(cell)
        rule = self._rules[cause["rule"]]
        key = listed([f"{column} {self._quoted(column, row)}" for column in rule.columns])
        link = f"{key} {'goes' if len(rule.columns) == 1 else 'go'} with"
        if kind == "key":
            expected, found = (self._quoted(rule.target, at) for at in (cause["expected"], row))
            return f"{link} {rule.target} {expected}, but the row has {found}"
        start = "missing, but " if kind == "gap" else ""
        where = _agreeing(cause) if rule.values is None else "the rules"
        return f"{start}{link} {self._quoted(name, cell['repair'])} in {where}"

    def _of_value(self, cell: Answer) -> str:
        name, cause = cell["column"], cell["cause"]
        others = [other for other in dict.fromkeys(cell["related"]) if other != name]
        witnesses = listed(others, most=_NAMES_SHOWN)
        if cause["kind"] == "scattered":
            usual = f"{self._quoted(name, cell['repair'])} is in {_agreeing(cause)}"
            return f"{usual}, and the others scatter around it"
        if cause["kind"] == "label":
            return f"rows that are like it in {witnesses} have {self._quoted(name, cell['repair'])}"
        if cause["kind"] == "scale":
            factor = cause["factor"]
            size = f"{factor:,.0f} times" if factor > 1 else f"1/{1 / factor:,.0f} of"
            usual = f"is usual for its {witnesses}" if others else "is usual in the column"
            return f"{'of the opposite sign to' if factor < 0 else f'about {size}'} what {usual}"
        rest = "" if cause["is_singled_out"] else f"; the wrong cell may be {' or '.join(others)}"
        return f"{self.rule(cell)} in {_agreeing(cause)}, but not here{rest}"

    def _quoted(self, name: str, row: int) -> str:
        text = self._texts[name][row]
        if text is None:
            return "missing"
        return f"'{text}'" if len(text) <= _LONGEST_QUOTE else f"'{text[:_LONGEST_QUOTE]}…'"


def _agreeing(cause: Answer) -> str:
    return f"{cause['agreeing']:,} of {counted(cause['rows'], 'row')}"
