"""MkDocs' hooks. They add the files that lie outside docs/, and fill in the generated parts."""

import posixpath
import re
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from generated import PARTS

ROOT = Path(__file__).parents[2]
# Each file's place in the repository, and in the site.
OUTSIDE = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "rust/infosift/README.md": "crate.md",
    "examples/README.md": "examples/index.md",
    "examples/variants.py": "examples/variants.py.txt",
    "LICENSE-MIT": "LICENSE-MIT.txt",
    "LICENSE-APACHE": "LICENSE-APACHE.txt",
}
SOURCES = {place: source for source, place in OUTSIDE.items()}
# The style sheet keeps cells of more characters from being squeezed.
LONG_CELL = 50


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for source, place in OUTSIDE.items():
        files.append(File.generated(config, place, abs_src_path=str(ROOT / source)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    place = page.file.src_uri
    source = SOURCES.get(place, f"docs/{place}")
    if place.startswith("benchmarks/") or place == "changelog.md":
        # A search should lead first to the page that explains a word.
        page.meta["search"] = {"boost": 0.3}

    def relinked(link: re.Match[str]) -> str:
        """Links are written to work in the repository."""
        target = posixpath.normpath(posixpath.join(posixpath.dirname(source), link[0]))
        target = OUTSIDE.get(target, target.removeprefix("docs/"))
        return posixpath.relpath(target, posixpath.dirname(place) or ".")

    def generated(part: re.Match[str]) -> str:
        return "\n\n".join(PARTS[part[1]]())

    markdown = re.sub(r"(?<=\]\()(?!\w+:)[\w./-]+(?=[#)])", relinked, markdown)
    return re.sub(r"^<!-- generated: (\w+) -->$", generated, markdown, flags=re.MULTILINE)


def on_page_content(html: str, **_: Any) -> str:
    def mended(cell: re.Match[str]) -> str:
        is_long = len(re.sub("<.*?>", "", cell[1])) > LONG_CELL
        # GitHub needs a bar in a table's code to be escaped, and Python-Markdown shows the escape.
        return "<td" + ' class="long"' * is_long + cell[1].replace("\\|", "|")

    # mkdocstrings puts a dash before each description, even an empty one.
    html = re.sub(r'–\s*<div class="doc-md-description">\s*</div>', "", html)
    return re.sub(r"(?s)<td(.*?</td>)", mended, html)
