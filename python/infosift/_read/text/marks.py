"""The marks that people write for a missing value."""

USUAL_MARKS = frozenset(
    {"", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "#N/A", "\\N"}
)
# These are reported when met.
RARER_MARKS = frozenset({"?", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV"})
# Among words these may be answers, so they count only among numbers and dates.
MARKS_AMONG_FIGURES = frozenset(
    {"-", "--", "–", "—", ".", "..", "na", "n.a.", "N.A.", "NAN", "None", "none", "Null"}
    | {"missing", "Missing", "unknown", "Unknown"}
)
ALL_MARKS = USUAL_MARKS | RARER_MARKS | MARKS_AMONG_FIGURES
