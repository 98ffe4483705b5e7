"""From the user's table and options to the coded table that a search runs on."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

from infosift._core import native
from infosift._core.requests import CodedTable, Weights
from infosift._encode.bins import Coding
from infosift._encode.categories import Codes, joint
from infosift._encode.column import Column
from infosift._encode.nulls import Nulls
from infosift._errors import InputError
from infosift._prepare.features import Coder, Feature
from infosift._prepare.load import load_rows
from infosift._prepare.roles import Roles
from infosift._read import Table

# Each way to code the given columns is a search of its own.
_MOST_GIVEN_CODINGS = 243
_VALUES_WORTH_THREADS = 2_000_000
# Weighted rows are counted one column at a time, so merging pays only if it removes most rows.
_ROWS_WORTH_MERGING = 50_000
_MERGE_FACTOR = 16


@dataclass(frozen=True)
class Problem:
    """The target and the candidate columns, coded over the same rows."""

    targets: Sequence[Feature]
    target: Codes
    features: Sequence[Feature]
    given: frozenset[str]
    weights: Weights | None
    # The number of columns that sets were picked from, given ones aside.
    choices: int

    @cached_property
    def rows(self) -> int:
        return len(self.target.array) if self.weights is None else int(self.weights.sum())

    @cached_property
    def codings(self) -> list[tuple[Feature, Coding]]:
        """What each position in `table.columns` stands for."""
        return [(feature, coding) for feature in self.features for coding in feature.codings]

    @cached_property
    def given_positions(self) -> list[int]:
        return [at for at, (feature, _) in enumerate(self.codings) if feature.name in self.given]

    @cached_property
    def table(self) -> CodedTable:
        columns = [coding.codes.array for _, coding in self.codings]
        variables = [at for at, feature in enumerate(self.features) for _ in feature.codings]
        target, weights = self.target.array, self.weights
        if len(target) >= _ROWS_WORTH_MERGING:
            finest = [feature.codings[-1].codes.array for feature in self.features]
            most = len(target) // (_MERGE_FACTOR if weights is None else 2)
            if distinct := native.distinct_rows([*finest, target], weights, most):
                rows, weights = distinct
                columns, target = [column[rows] for column in columns], target[rows]
        return CodedTable(columns, variables, target, weights)

    def selection_cost(self, positions: Sequence[int]) -> float:
        """The log of the number of sets, codings included, that one like this was picked from."""
        sets = math.comb(self.choices, len(positions) - len(self.given))
        return math.log(sets * math.prod(map(self._codings_of_its_feature.__getitem__, positions)))

    @cached_property
    def _codings_of_its_feature(self) -> list[int]:
        return [len(feature.codings) for feature, _ in self.codings]


def prepare(table: Table, roles: Roles, coder: Coder, nulls: Nulls, threads: int) -> Problem:
    targets, given = roles.targets, frozenset(roles.given)
    columns, row_weights = load_rows(table, roles, nulls)

    def code(column: Column) -> Feature:
        return coder.code(column, row_weights, is_target=column.name in targets)

    coded = _map(code, columns, threads)
    target_features, features = coded[: len(targets)], coded[len(targets) :]
    target = joint([feature.codings[0].codes for feature in target_features])
    if target.levels < 2:
        raise InputError(
            f"the target {', '.join(map(repr, targets))} is constant over the rows in use "
            f"({len(target.array):,}), so there is nothing to determine; choose one that varies"
        )
    choices = len(features) - len(given)
    return Problem(target_features, target, _thin(features, given), given, row_weights, choices)


def _map(
    code: Callable[[Column], Feature], columns: Sequence[Column], threads: int
) -> list[Feature]:
    if threads == 1 or len(columns) * len(columns[0]) < _VALUES_WORTH_THREADS:
        return [code(column) for column in columns]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(code, columns))


def _thin(features: Sequence[Feature], given: frozenset[str]) -> list[Feature]:
    """Leaves given columns only their coarsest coding once their combinations are too many."""
    combinations, thinned = 1, []
    for feature in features:
        if feature.name in given:
            combinations *= len(feature.codings)
            if combinations > _MOST_GIVEN_CODINGS:
                feature = replace(feature, codings=feature.codings[:1])
        thinned.append(feature)
    return thinned
