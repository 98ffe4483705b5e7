"""Publishes the results of the last runs, and remakes the manual's tables from all results."""

import argparse

from harness.results import BENCHES, OUT, PUBLISHED, SPACE, filled

PAGES = sorted((BENCHES.parent / "docs" / "benchmarks").glob("*.md"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="files of benches/out/, without .json")
    pages = {page: page.read_text(encoding="utf-8") for page in PAGES}
    shown = {space["name"] for text in pages.values() for space in SPACE.finditer(text)}
    names = parser.parse_args().names
    for name in names:
        if name not in shown:
            parser.error(f"no page of docs/benchmarks has <!-- results: {name} -->")
        if not (OUT / f"{name}.json").exists():
            parser.error(f"no run has written {OUT / name}.json")
    PUBLISHED.mkdir(exist_ok=True)
    for name in names:
        (OUT / f"{name}.json").replace(PUBLISHED / f"{name}.json")
    for page, text in pages.items():
        page.write_text(filled(text), encoding="utf-8")


if __name__ == "__main__":
    main()
