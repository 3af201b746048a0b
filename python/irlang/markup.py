"""HTML for notebooks. All text is escaped, and the colours are translucent or middling, to suit light and dark themes."""

import base64
import re
from html import escape
from typing import Any

_KEYWORDS = (
    "allocate assert attr break consume continue else for free func goto if in let new out parallel phi predicate "
    "print produce release return unrolled var vectorized while"
)
_TOKEN = re.compile(
    r"(?P<comment>//.*|/\*[\s\S]*?\*/)"
    r'|(?P<literal>"(?:[^"\\]|\\.)*"|(?:\d[\w.]*|true|false|null)(?![\w.$]))'
    r"|(?P<type>(?:bool|ref|(?:u?int|float)\d+(?:x\d+)?)(?![\w.$]))"
    rf"|(?P<keyword>(?:{'|'.join(_KEYWORDS.split())})(?![\w.$]))"
    r"|[\w.$]+|[\s\S]"
)
_STYLES = {
    "comment": "opacity:.65",
    "literal": "color:#c2610c",
    "type": "color:#1a8f9c",
    "keyword": "color:#a052d9;font-weight:bold",
}
#: For each kind of line in a diff, its sign and its tint.
_CHANGES = {"kept": (" ", ""), "removed": ("-", "rgba(230,60,60,.2)"), "added": ("+", "rgba(40,170,80,.2)")}


def _pre(html: str) -> str:
    # The class keeps MathJax from taking the `$` of a name for the start of a formula.
    return f'<pre class="tex2jax_ignore mathjax_ignore" style="font-family:monospace;line-height:1.35;overflow-x:auto">{html}</pre>'


def _span(style: str, html: str) -> str:
    return f'<span style="{style}">{html}</span>'


def plain(text: str) -> str:
    return _pre(escape(text.rstrip()))


def code(text: str) -> str:
    def coloured(token: re.Match[str]) -> str:
        return _span(_STYLES[token.lastgroup], escape(token[0])) if token.lastgroup else escape(token[0])

    return _pre(_TOKEN.sub(coloured, text))


def diff(hunks: list[dict[str, Any]]) -> str:
    lines = []
    for hunk in hunks:
        lines.append(_span(_STYLES["type"], escape(f"@@ {hunk['function']}")))
        lines += map(_diff_line, hunk["lines"])
    return _pre("\n".join(lines))


def _diff_line(line: dict[str, Any]) -> str:
    sign, tint = _CHANGES[line["change"]]
    # The pieces are unchanged and changed words in turn.
    pieces = [escape(piece) for piece in line["pieces"]]
    pieces[1::2] = [_span(f"background:{tint};font-weight:bold", piece) for piece in pieces[1::2]]
    text = f"{sign} {''.join(pieces)}"
    return _span(f"background:{tint}", text) if tint else text


def table(rows: list[list[str]]) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:right">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"

    return f"<table><thead>{row(rows[0], 'th')}</thead><tbody>{''.join(row(each, 'td') for each in rows[1:])}</tbody></table>"


def figures(svgs: list[str]) -> str:
    """Each is an image, since a notebook that is not yet trusted drops SVG from its HTML."""
    sources = (base64.b64encode(svg.encode()).decode() for svg in svgs)
    return "".join(f'<img alt="a graph" src="data:image/svg+xml;base64,{source}">' for source in sources)
