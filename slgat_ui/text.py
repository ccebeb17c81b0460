"""Words on a page. Whatever came from a user's file goes through here, and stays text."""

import html
import re
from collections.abc import Sequence

import streamlit as st

STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.9rem 2rem 3rem; max-width: 1500px; }
[data-testid="stMainBlockContainer"] h1 { padding: 0.1rem 0 0.35rem; }
[data-testid="stVerticalBlock"] { gap: 0.65rem; }
[data-testid="stSidebarHeader"] { height: 2.2rem; margin-bottom: 0; }
[data-testid="stSidebarUserContent"] { padding-bottom: 1rem; }
[data-testid="stCaptionContainer"] { opacity: 1; color: #4A5466; }
[data-testid="stButtonGroup"] [role="radiogroup"] { flex-wrap: wrap; }
[data-testid="stMarkdownContainer"] table { display: block; overflow-x: auto; }
[data-tag], [data-tag] > span { height: auto; white-space: normal; overflow-wrap: anywhere; }
.st-key-width { display: none; }
[data-stale="true"] { opacity: 1 !important; }
[data-testid="stSidebar"] div:has(> .st-key-jobs) { order: 1; }
[data-testid="stSidebar"] input[role="combobox"] { text-overflow: ellipsis; }
@media (max-width: 767px) {
  [data-testid="stMainBlockContainer"] { padding-inline: 0.75rem; }
  /* Here the pages are listed in the sidebar, which is folded away behind a bare arrow. */
  [data-testid="stExpandSidebarButton"] { width: auto; padding: 0.2rem 0.6rem; color: #2B4C9B; }
  [data-testid="stExpandSidebarButton"]::after { content: "Pages and controls"; font-weight: 600; }
}
.finding { overflow-wrap: anywhere;
           background: #EDF2FC; border-left: 4px solid #2B4C9B; border-radius: 0.3rem;
           padding: 0.45rem 0.8rem; margin-bottom: 1rem; }
</style>"""


def plain(value: str) -> str:
    """Escapes `value` for anything that Streamlit reads as Markdown, such as labels, captions and alerts."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(value.split()))
    # Emoji, links and arrows are found after the escapes are read; an invisible joiner hides them.
    return re.sub(r"(\\[:@](?! )|www|\\[-<>](?=\\[-=>]))", "\\1\u2060", escaped)


def heading(title: str, look_at: str) -> None:
    """Draws a page's question as its `title`, then what to `look_at` to answer it."""
    st.title(title, anchor=False)
    st.markdown(look_at)


def finding(sentence: str) -> None:
    """A sentence computed from this run, that says what to see in the picture."""
    st.markdown(
        f'<div class="finding">{html.escape(" ".join(sentence.split()))}</div>', unsafe_allow_html=True
    )


def duration(seconds: float) -> str:
    """`seconds`, rounded to seconds or minutes."""
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


def listed(names: Sequence[str]) -> str:
    """`names` in a sentence: "GCN, GAT and SLGAT"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
