"""The warnings that a test's outcome calls for."""

from infosift._core import native
from infosift._core.settings import TestSettings
from infosift._exceptions import warn

USUAL_LEVEL = 0.05
MOSTLY_LONE_ROWS = 0.5


def warn_of_serial_rows(x: tuple[str, ...], y: tuple[str, ...]) -> None:
    warn(
        f"in both {', '.join(x)} and {', '.join(y)}, each row resembles the row before, so the "
        "rows look serially dependent and the p-value may be far too small; pass series=True if "
        "they are in time order, or name each row's unit with groups="
    )


def warn_of_misfit() -> None:
    warn(
        "z still predicts both x and y after the regression, so the level is in doubt and this "
        "small p-value may be a false alarm; add the function of z that they share as a column"
    )


def warn_of_little_power(outcome: native.TestOutcome, settings: TestSettings, rows: int) -> None:
    if settings.least_pvalue > USUAL_LEVEL:
        warn(
            f"the test cannot reject at {USUAL_LEVEL}: with {settings.permutations} permutations "
            f"the p-value is at least {settings.least_pvalue:.2g}; use more"
        )
    elif outcome.least_pvalue == 1:
        lacking = "test" if settings.is_analytic else "permute"
        warn(
            f"the test cannot reject: there is nothing to {lacking}, as x or y is constant or "
            "determined by z"
        )
    elif outcome.least_pvalue > USUAL_LEVEL and not outcome.stopped_early:
        warn(
            f"the test cannot reject at {USUAL_LEVEL}: the rows can be permuted in so few ways "
            f"that the p-value is at least about {outcome.least_pvalue:.2g}"
        )
    elif outcome.lone_rows > MOSTLY_LONE_ROWS * rows:
        warn(
            f"{outcome.lone_rows:,} of {rows:,} rows share their categories of z with no "
            "other row and carry no evidence; merge rare categories or use fewer columns"
        )
