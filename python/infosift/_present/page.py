"""A report: one HTML page that needs no other file, no script and no network."""

from collections.abc import Iterable

from infosift._base.destination import FileKind, starts_with
from infosift._present.html import html_text
from infosift._present.summary import Summary

PAGE = FileKind("an HTML page", starts_with(rb"(?i)(\xef\xbb\xbf)?\s*<!doctype html"))

_STYLE = """
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { font-size: 1.2rem; margin: 2.2rem 0 0.4rem; }
div { overflow-x: auto; }
p { margin: 0.3rem 0; }
table { border-collapse: collapse; margin: 0.8rem 0; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25rem 0.7rem; border-bottom: 1px solid #8884; }
th { border-bottom: 2px solid #888; }
table ~ p { font-size: 0.9rem; opacity: 0.8; }
"""


def page(title: str, sections: Iterable[tuple[str, Summary]]) -> str:
    body = "\n".join(f"<h2>{html_text(name)}</h2>{summary.html()}" for name, summary in sections)
    return document(title, body)


def document(title: str, body: str, style: str = "") -> str:
    """`body` is HTML in which all text is escaped already."""
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{html_text(title)}</title>
<style>{_STYLE}{style}</style>
</head>
<body>
<h1>{html_text(title)}</h1>
{body}
</body>
</html>
"""
