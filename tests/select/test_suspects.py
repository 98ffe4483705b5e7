import numpy as np
import polars as pl
import pytest

from infosift import select

ROWS = 800


def honest(classes):
    rng = np.random.default_rng(0)
    x = {f"x{at}": rng.normal(size=ROWS) for at in range(6)}
    y = x["x0"] + x["x1"] + rng.normal(size=ROWS)
    if classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))
    return rng, x | {"id": rng.permutation(ROWS), "y": y}


def leaks(rng, y):
    """The columns of each leak, and a word of its reason."""
    is_top, due = (
        y > np.quantile(y, 0.49) if y.dtype.kind == "f" else y == y.max(),
        rng.random(ROWS),
    )
    rank = np.argsort(np.lexsort([rng.random(ROWS), y]))
    home = rng.integers(0, 300, ROWS)
    return {
        "copy": ({"a": np.where(rng.random(ROWS) < 0.01, rng.permutation(y), y)}, "copy"),
        "recoding": ({"a": np.exp(-y)}, "copy"),
        "gaps": ({"a": np.where(is_top, np.nan, due)}, "missing"),
        "number": ({"a": rank + 1000}, "identifier"),
        "label": ({"a": [f"case {number:04}" for number in rank]}, "identifier"),
        "equal": ({"a": due, "b": np.where(is_top, due, due + rng.normal(0, 0.01, ROWS))}, "equal"),
        "equal text": (
            {"a": home.astype(str), "b": np.where(is_top, home, home + 1).astype(str)},
            "equal",
        ),
        "larger": (
            {"a": due, "b": due + np.where(is_top, 1, -1) * rng.random(ROWS) / 99},
            "larger",
        ),
    }


@pytest.mark.parametrize("classes", [2, 3, None])
def test_each_leak_is_named_and_an_honest_table_has_none(classes):
    rng, table = honest(classes)
    assert select(table, "y", max_size=1).suspects == ()
    for kind, (columns, word) in leaks(rng, table["y"]).items():
        found = select(table | columns, "y", max_size=1).suspects
        assert [(s.columns, word in s.reason) for s in found] == [(tuple(columns), True)], kind
    (suspect,) = select(pl.DataFrame(table).sort("y"), "y", max_size=1).suspects
    assert (suspect.columns, suspect.reason) == ((), "the row order carries the target")


def test_a_suspect_is_not_removed():
    _, table = honest(2)
    kept = select(table | {"copy": table["y"]}, "y")
    assert kept.columns == kept.suspects[0].columns == ("copy",)
    assert "Suspected leaks" in str(kept)


def test_a_value_that_only_some_rows_of_one_class_have_is_a_suspect():
    rng, table = honest(2)
    refund = np.where(table["y"] * rng.random(ROWS) > 0.75, rng.random(ROWS), np.nan)
    (suspect,) = select(table | {"refund": refund}, "y", max_size=1).suspects
    assert suspect.columns == ("refund",)


@pytest.mark.parametrize("flaw", ["none", "rounded", "gaps", "wrong totals"])
def test_the_parts_of_a_sum_are_named(flaw):
    rng, table = honest(None)
    parts = rng.lognormal(3, 1, (4, ROWS)) * [[1], [0.2], [3], [1]]
    parts[1, ::7] = np.nan if flaw == "gaps" else 0
    total = np.nansum(parts * [[1], [1], [1], [-1]], axis=0)
    total[::50] += 40 * (flaw == "wrong totals")
    table |= dict(zip("abcd", parts.round(1) if flaw == "rounded" else parts, strict=True))
    (suspect,) = select(table | {"y": total}, "y", max_size=1).suspects
    assert (suspect.columns, "sum" in suspect.reason) == (tuple("abcd"), True)
    assert select(table | {"y": total + rng.normal(0, 30, ROWS)}, "y", max_size=1).suspects == ()


@pytest.mark.parametrize("classes", [2, None])
def test_a_target_encoding_is_named_only_if_it_was_made_on_the_same_rows(classes):
    rng, table = honest(None)
    group = rng.integers(0, 100, ROWS)
    y, earlier = table["y"] + rng.normal(0, 0.5, 100)[group], rng.normal(0, 1.7, ROWS)
    earlier += y - table["y"]
    y, earlier = (y > 0, earlier > 0) if classes else (y, earlier)
    sums, sizes = np.bincount(group, y)[group], np.bincount(group)[group]
    table |= {"y": y, "shop": group.astype(str)}

    def reasons(encoded):
        found = select(table | {"a": encoded}, "y", max_size=1).suspects
        return [(suspect.columns, "encoding" in suspect.reason) for suspect in found]

    assert reasons(sums / sizes) == [(("a",), True)]
    assert reasons((sums + 5 * y.mean()) / (sizes + 5)) == [(("a",), True)]
    assert reasons((sums - y + y.mean()) / sizes) == [(("a",), True)]
    assert reasons(np.bincount(group, earlier)[group] / sizes) == []


def test_a_wide_table_has_no_false_comparison_and_keeps_a_true_one():
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    X = rng.normal(size=(1500, 80)) + np.outer(rng.choice([-1.5, 0, 1.5], 1500), y - 0.5)
    table = {f"x{at}": column for at, column in enumerate(X)} | {"y": y}
    assert select(table, "y", max_size=1).suspects == ()
    due = rng.normal(9, 1, 80)
    table = {"due": due} | table | {"paid": due - y / 100}
    assert [s.columns for s in select(table, "y", max_size=1).suspects] == [("due", "paid")]


@pytest.mark.parametrize(("span", "longest"), [(900, 30), (31_536_000, 4000)])
def test_a_duration_beside_its_start_and_end_is_named(span, longest):
    rng = np.random.default_rng(0)
    start, length = rng.integers(span, size=2000), rng.integers(1, longest, 2000)
    table = {"start": start, "other": rng.normal(size=2000), "end": start + length, "y": length}
    assert [one.columns for one in select(table, "y", max_size=1).suspects] == [("start", "end")]


def test_a_count_of_flags_is_named():
    flags = np.random.default_rng(0).random((6, 2000)) < 0.4
    table = dict(zip("abcdef", flags, strict=True)) | {"y": flags.sum(axis=0)}
    assert [one.columns for one in select(table, "y", max_size=1).suspects] == [tuple("abcdef")]
