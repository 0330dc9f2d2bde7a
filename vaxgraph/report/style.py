"""The look and the wording that all figures share. A figure is a Plotly figure, as plain data."""

import html
from typing import Any

Figure = dict[str, Any]

SYMBOLS = {
    "anti": "diamond",
    "neutral": "square",
    "pro": "circle",
    "mixed": "circle",
    "unclassified": "circle",
}
# A class describes how tweets were labelled, never what a person believes.
CLASS_WORDS = {
    "anti": "read as anti",
    "neutral": "read as neutral",
    "pro": "read as pro",
    "mixed": "read as mixed",
    "unclassified": "unclassified",
}
INK, MUTED, RULE = "#1c2230", "#5a6274", "#e4e7ec"
FONT = "system-ui, 'Segoe UI', Roboto, Vazirmatn, 'Noto Sans Arabic', Tahoma, sans-serif"


def layout(**settings: Any) -> dict[str, Any]:
    """Return the common layout with a figure's own settings."""
    return {
        "font": {"family": FONT, "size": 13, "color": MUTED},
        "hoverlabel": {"bgcolor": "white", "bordercolor": RULE, "font": {"color": INK}},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        **settings,
    }


def plain(text: str) -> str:
    """Keep a user's words from being read as Plotly's markup or turning the words around them.

    >>> plain("<b>")
    '\\u2068&lt;b&gt;\\u2069'
    """
    return f"\N{FIRST STRONG ISOLATE}{html.escape(text, quote=False)}\N{POP DIRECTIONAL ISOLATE}"


def user_label(user_id: str, handle: str | None) -> str:
    """Return how a named user is shown."""
    return f"@{handle}" if handle else f"user {user_id}"
