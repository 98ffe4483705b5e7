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


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for source, place in OUTSIDE.items():
        files.append(File.generated(config, place, abs_src_path=str(ROOT / source)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    place = page.file.src_uri
    source = SOURCES.get(place, f"docs/{place}")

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
    """GitHub needs a bar in a table's code to be escaped, and Python-Markdown shows the escape."""
    return re.sub(r"(?s)<td.*?</td>", lambda cell: cell[0].replace("\\|", "|"), html)
