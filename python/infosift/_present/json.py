"""JSON that any parser accepts."""

import datetime
import json
import math
from collections.abc import Mapping
from dataclasses import is_dataclass

import numpy as np


def json_text(value: object) -> str:
    """Dates are in ISO 8601. Infinities, and whatever else JSON lacks, become text."""
    return json.dumps(_plain(value), ensure_ascii=False, allow_nan=False)


def _plain(value: object) -> object:
    if is_dataclass(value):
        return _plain(vars(value))
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if value is None or isinstance(value, int | str):
        return value
    return value if isinstance(value, float) and math.isfinite(value) else str(value)
