# SPDX-License-Identifier: GPL-3.0-or-later
"""The parts of every HTML report. It has no script and nothing to fetch. Values pass through text()."""

from __future__ import annotations

import html
from collections.abc import Iterable

from .._core.objects import Object
from .run import Run
from .view import plain

STYLE = """
:root { color-scheme: light dark; --line: #8884; --dim: #6b7280; --bad: #dc2626; --warn: #b45309; --good: #15803d }
@media (prefers-color-scheme: dark) { :root { --dim: #9ca3af; --bad: #f87171; --warn: #fbbf24; --good: #4ade80 } }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.15rem; margin: 1.8rem 0 .5rem }
code, .plan { font: 13px/1.5 ui-monospace, monospace }
p, li, td, dd, summary { overflow-wrap: anywhere }
ul { margin: 0; padding-left: 1.2rem }
.counts { display: flex; flex-wrap: wrap; gap: .6rem; padding: 0; list-style: none }
.counts li { border: 1px solid var(--line); border-radius: 6px; padding: .4rem 1rem }
.counts b { display: block; font-size: 1.5rem }
.note { border-left: 4px solid; padding: .4rem .8rem; background: #8881; white-space: pre-line }
.bad { color: var(--bad) } .warn { color: var(--warn) } .good { color: var(--good) } .dim { color: var(--dim) }
details { border-top: 1px solid var(--line) }
summary { cursor: pointer; padding: .45rem 0 }
summary .outcome { display: inline-block; min-width: 8.5rem }
summary .dim, summary .warn:not(.outcome) { margin-left: .8rem; font-size: .9em }
dl { display: grid; grid-template-columns: 8rem minmax(0, 1fr); gap: .4rem 1rem; margin: .2rem 0 1rem 1rem }
dt { color: var(--dim) } dd { margin: 0 }
.facts { margin: 1rem 0; gap: .1rem 1rem }
.options { columns: 20rem; margin-bottom: 1rem }
.bar { display: flex; gap: 2px; height: 1.1rem; border-radius: 4px; overflow: hidden; margin-top: .2rem }
.bar, .key { print-color-adjust: exact }
.key { display: inline-block; width: .7em; height: .7em; margin-right: .3em; border-radius: 2px }
.share { margin-right: 1rem }
.plan { white-space: pre-wrap }
table { border-collapse: collapse; width: 100% }
th { white-space: nowrap }
.word { white-space: nowrap } .name { min-width: 14rem }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; border-top: 1px solid var(--line) }
"""


def document(result: Object, run: Run, parts: Iterable[str], style: str = "") -> str:
    name = run.heading(result)
    facts = definitions({label: text(value) for label, value in run.facts(result).items()}, "facts")
    lines = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Knative: {name}</title><style>{STYLE}{style}</style></head><body><h1>{name}</h1>",
        facts,
        *parts,
        section("Options", bullets(run.option_lines(), "plan options")),
        "</body></html>\n",
    ]
    return "\n".join(filter(None, lines))


def text(value: object) -> str:
    return html.escape(plain(value))


def lines(value: object) -> str:
    return "\n".join(map(text, str(value or "").splitlines()))


def section(name: str, body: str) -> str:
    return f"<h2>{name}</h2>\n{body}" if body else ""


def bullets(entries: Iterable[str], style: str = "") -> str:
    items = "".join(f"<li>{text(entry)}</li>" for entry in entries)
    return f'<ul class="{style}">{items}</ul>' if items else ""


def tiles(counts: Iterable[tuple[int, str, str]]) -> str:
    """Each is a number, its words and its tone."""
    items = "".join(
        f'<li class="{tone if number else "dim"}"><b>{text(number)}</b> {text(words)}</li>'
        for number, words, tone in counts
    )
    return f'<ul class="counts">{items}</ul>' if items else ""


def definitions(rows: dict[str, str], style: str = "") -> str:
    """The values are HTML."""
    items = "".join(f"<dt>{label}</dt><dd>{body}</dd>" for label, body in rows.items() if body)
    return f'<dl class="{style}">{items}</dl>'


def table(header: tuple[str, ...], rows: Iterable[Iterable[str]]) -> str:
    """The cells are HTML."""
    body = "\n".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    head = "".join(f"<th>{cell}</th>" for cell in header)
    return f"<table><tr>{head}</tr>\n{body}</table>" if body else ""


def word(value: object, tone: str = "") -> str:
    """For a narrow cell, which must not be broken."""
    return f'<span class="word {tone}">{text(value)}</span>'


def name(value: object) -> str:
    return f'<div class="name">{text(value)}</div>'
