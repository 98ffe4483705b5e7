"""A search's result as a bar chart."""

from typing import TYPE_CHECKING

from infosift._extras import require
from infosift._present.text import printable
from infosift._search.summary import headline, may_be_chance, set_text, unit_text

if TYPE_CHECKING:
    import altair as alt

    from infosift._search.results import Discovery
else:
    alt = require("altair", extra="plot")

_VERDICTS = ("stands out", "may be chance")


def chart(found: "Discovery", most: int) -> "alt.Chart":
    values = [
        {
            "columns": printable(f"{rank}. {set_text(dependency)}"),
            "score": dependency.score,
            "explained": dependency.explained,
            "evidence": dependency.evidence,
            "verdict": _VERDICTS[may_be_chance(dependency)],
        }
        for rank, dependency in enumerate(found[:most], 1)
    ]
    colours = alt.Scale(domain=_VERDICTS, range=["#4c78a8", "#bab0ac"])
    bars: alt.Chart = alt.Chart({"values": values}, title=printable(headline(found))).mark_bar()
    return bars.encode(
        x=alt.X("score:Q", title=f"{found.score} ({unit_text(found.base)})"),
        y=alt.Y("columns:N", sort=None, title=None, axis=alt.Axis(labelLimit=480)),
        color=alt.Color("verdict:N", scale=colours, legend=alt.Legend(title=None, orient="bottom")),
        tooltip=[
            alt.Tooltip("columns:N"),
            alt.Tooltip("score:Q", format=".4f"),
            alt.Tooltip("explained:Q", format=".1%"),
            alt.Tooltip("evidence:Q", format=",.1f"),
        ],
    )
