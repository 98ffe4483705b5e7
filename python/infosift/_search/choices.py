"""The scores and methods on offer, and the check of a user's choice among them."""

import sys
from typing import Any, Literal, TypeAlias, get_args

from infosift._base.options import one_of, probability, real_number, seconds, whole_number
from infosift._core import native
from infosift._doubts import warn_of
from infosift._exceptions import InputError

Score: TypeAlias = Literal["smi", "rfi", "chi2", "mdl", "plugin"]
Prior: TypeAlias = Literal["uniform", "marginal"]
Method: TypeAlias = Literal["exact", "beam", "greedy"]

DEFAULTS = native.DEFAULTS["discover"]
TIME_LIMIT = DEFAULTS["time_limit"]
MAX_K = native.MAX_K
LEVEL = 0.95
WIDTH = 10


class DefaultAlpha(float):
    """Tells a default from the same number passed on purpose."""


def scoring(
    score: str, alpha: float | str | None, prior: str | None, level: float
) -> dict[str, Any]:
    """As the crate's `Scoring`."""
    auto = isinstance(alpha, str)
    if auto and alpha != "auto":
        raise InputError(f"alpha must be 'auto' or a number of at least 0, not {alpha!r}")
    one_of("score", score, get_args(Score))
    added = None if auto or (alpha is None and score != "smi") else real_number("alpha", alpha)
    usual_prior = "marginal" if auto else "uniform"
    spread = (usual_prior if prior is None else one_of("prior", prior, get_args(Prior))).title()
    fields = {
        "smi": {"Smi": {"alpha": added, "prior": spread}},
        "chi2": {"Chi2": {"level": probability("level", level)}},
    }
    if score != "smi" and added is not None and not isinstance(alpha, DefaultAlpha):
        _warn_ignored("alpha", "score", "smi", score)
    if score != "smi" and prior is not None:
        _warn_ignored("prior", "score", "smi", score)
    if score != "chi2" and level != LEVEL:
        _warn_ignored("level", "score", "chi2", score)
    if score == "smi" and auto:
        return {"AutoAlpha": spread}
    return {"Fixed": fields.get(score, score.title())}


def searching(
    k: int, max_size: int | None, method: str, width: int, tolerance: float, nats_per_unit: float
) -> dict[str, Any]:
    """Some fields of the crate's `DiscoverOptions`."""
    widths = {"beam": whole_number("width", width, most=MAX_K), "greedy": 1}
    if one_of("method", method, get_args(Method)) != "beam" and width != WIDTH:
        _warn_ignored("width", "method", "beam", method)
    options: dict[str, Any] = {
        "k": whole_number("k", k, most=MAX_K),
        "max_size": None if max_size is None else min(whole_number("max_size", max_size), MAX_K),
    }
    nats = min(real_number("tolerance", tolerance) * nats_per_unit, sys.float_info.max)
    if method == "exact":
        return options | {"tolerance": nats}
    if nats:
        _warn_ignored("tolerance", "method", "exact", method)
    return options | {"method": {"Beam": {"width": widths[method], "covered_size": 1}}}


def _warn_ignored(option: str, setting: str, needed: str, chosen: str) -> None:
    now, instead = f"{setting}={chosen!r}", f"{setting}={needed!r}"
    warn_of("idle_option", option=option, setting=now, needed=instead)


def stopping(limit: float | str | None) -> dict[str, Any]:
    """A limit that was asked for is used in full."""
    if not isinstance(limit, str):
        return {"time_limit": seconds(limit), "stop_early": False}
    if limit != "auto":
        raise InputError(f"time_limit must be a number of seconds, None or 'auto', not {limit!r}")
    return {}
