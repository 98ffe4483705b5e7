"""Compares the crate's public items with their listing. Run `cargo doc` first.

After a deliberate change, `--write` rewrites the listing.
"""

import difflib
import html
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "doc" / "infosift"
LISTING = ROOT / "rust" / "infosift" / "tests" / "public_surface.txt"
# A declaration, an `impl` line, a method, a variant or a field.
SIGNATURE = re.compile(
    r'<pre class="rust item-decl">(.*?)</pre>|<h[34] class="code-header">(.*?)</h[34]>', re.DOTALL
)
# The compiler's own, which come and go with its version.
UNSTABLE_TRAITS = ("StructuralPartialEq", "TrivialClone")


def plain(markup: str) -> str:
    text = html.unescape(re.sub(r"<summary.*?</summary>|<[^>]*>", "", markup))
    return " ".join(text.split())


def item_lines(page: Path) -> Iterator[str]:
    markup = page.read_text(encoding="utf-8").partition('id="synthetic-implementations"')[0]
    own, _, traits = markup.partition('id="trait-implementations"')
    declaration, *members = (plain(a or b) for a, b in SIGNATURE.findall(own))
    yield from re.split(r"(?<=[{,]) (?=pub )", declaration)
    yield from (member for member in members if member.startswith("pub "))
    impls = (plain(a or b) for a, b in SIGNATURE.findall(traits))
    yield from sorted(
        line
        for line in impls
        if line.startswith("impl") and not any(name in line for name in UNSTABLE_TRAITS)
    )


def listing() -> Iterator[str]:
    index = (PAGES / "all.html").read_text(encoding="utf-8").partition("List of all items")[2]
    items = re.findall(r'<li><a href="([^"#]+\.html)">([^<]+)</a>', index)
    for link, name in sorted(items, key=lambda item: item[1]):
        yield f"{name}\n"
        yield from (f"    {line}\n" for line in item_lines(PAGES / link))


if __name__ == "__main__":
    if "--write" in sys.argv:
        LISTING.write_text("".join(listing()), encoding="utf-8")
    listed = LISTING.read_text(encoding="utf-8").splitlines(keepends=True)
    sys.exit("".join(difflib.unified_diff(listed, list(listing()), "listed", "built")) or None)
