"""Where the benchmarks put their figures."""

from pathlib import Path

from matplotlib.figure import Figure

OUT = Path(__file__).parent / "out"


def save(figure: Figure, name: str) -> None:
    OUT.mkdir(exist_ok=True)
    figure.savefig(OUT / f"{name}.png", dpi=90)
    print(f"wrote {OUT / name}.png")
