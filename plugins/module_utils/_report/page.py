# SPDX-License-Identifier: GPL-3.0-or-later
"""A result as one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

import html
from collections.abc import Iterable

from .._model.objects import Object
from .._model.traffic import share, split
from .view import PREVIEW, general_warnings, heading, is_bad, plain, revision_rows, title, worst_first

# With more Services than this, only those that need attention start unfolded.
ALL_OPEN = 10
COLOURS = ("#2563eb", "#0f766e", "#9333ea", "#b45309", "#be185d", "#4d7c0f")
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
summary .outcome { display: inline-block; width: 6rem }
summary .dim, summary .warn:not(.outcome) { margin-left: .8rem; font-size: .9em }
dl { display: grid; grid-template-columns: 8rem minmax(0, 1fr); gap: .4rem 1rem; margin: .2rem 0 1rem 1rem }
dt { color: var(--dim) } dd { margin: 0 }
.bar { display: flex; gap: 2px; height: 1.1rem; border-radius: 4px; overflow: hidden; margin-top: .2rem }
.bar, .key { print-color-adjust: exact }
.key { display: inline-block; width: .7em; height: .7em; margin-right: .3em; border-radius: 2px }
.share { margin-right: 1rem }
.plan { white-space: pre-wrap }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; border-top: 1px solid var(--line) }
"""


def render(result: Object, action: str, check_mode: bool) -> str:
    name = heading(result, action, check_mode)
    services = worst_first(result.get("services"))
    differences = [
        (title(d), d.get("field"), d.get("expected"), d.get("found")) for d in result.get("differences") or []
    ]
    objects = [(title(o), o.get("outcome"), o.get("message")) for o in worst_first(result.get("objects"))]
    preview = check_mode and action != "verify"
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Knative: {name}</title><style>{STYLE}</style></head><body><h1>{name}</h1>",
        f'<p class="note">{PREVIEW}</p>' if preview else "",
        _counts(result.get("summary") or {}),
        f'<p class="note bad">{_lines(result.get("msg"))}</p>' if result.get("failed") else "",
        _section("Differences", _table(("Object", "Field", "Expected", "Found"), differences)),
        _section("Warnings", _list(general_warnings(result), "warn")),
        _section("Not checked", _list(result.get("unchecked") or [])),
        _section("Services", "\n".join(_service(service, len(services) <= ALL_OPEN) for service in services)),
        _section("Other objects", _table(("Object", "Outcome", "Message"), objects)),
        "</body></html>\n",
    ]
    return "\n".join(filter(None, parts))


def _text(value: object) -> str:
    return html.escape(plain(value))


def _lines(value: object) -> str:
    return "\n".join(map(_text, str(value or "").splitlines()))


def _tone(outcome: object) -> str:
    tones = {"failed": "bad", "differs": "bad", "differing": "bad", "skipped": "warn", "unchanged": ""}
    return tones.get(str(outcome), "good")


def _counts(summary: Object) -> str:
    tiles = (
        f'<li class="{_tone(word) if number else "dim"}"><b>{_text(number)}</b> {_text(word)}</li>'
        for word, number in summary.items()
    )
    return f'<ul class="counts">{"".join(tiles)}</ul>'


def _section(name: str, body: str) -> str:
    return f"<h2>{name}</h2>\n{body}" if body else ""


def _list(lines: Iterable[str], style: str = "") -> str:
    items = "".join(f"<li>{_text(line)}</li>" for line in lines)
    return f'<ul class="{style}">{items}</ul>' if items else ""


def _table(header: tuple[str, ...], rows: Iterable[Iterable[object]]) -> str:
    body = "\n".join("<tr>" + "".join(f"<td>{_text(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    head = "".join(f"<th>{cell}</th>" for cell in header)
    return f"<table><tr>{head}</tr>\n{body}</table>" if body else ""


def _service(service: Object, unfolded: bool) -> str:
    outcome, warnings = service.get("outcome"), service.get("warnings") or []
    before, after = service.get("traffic_before") or [], service.get("traffic") or []
    # One colour for a Revision in both bars, so that the eye sees what moved.
    routed = dict.fromkeys(target.get("revision") for target in [*after, *before] if target.get("percent"))
    colours = {revision: COLOURS[index % len(COLOURS)] for index, revision in enumerate(routed)}
    compared = "traffic_before" in service
    rows = {
        "Message": _lines(service.get("message")),
        "Warnings": _list(warnings, "warn"),
        "Source URL": _text(service.get("source_url")),
        "URL": _text(service.get("url")),
        "Traffic before": (_bar(before, colours) or '<span class="dim">none</span>') if compared else "",
        "Traffic after" if compared else "Traffic": _bar(after, colours),
        "Revisions": "".join(_revision(*row) for row in revision_rows(service)),
        "Changes": _list(service.get("changes") or [], "plan"),
    }
    flag = f'<span class="warn">{len(warnings)} warning{"s" if warnings[1:] else ""}</span>' if warnings else ""
    return (
        f"<details{' open' if unfolded or is_bad(service) else ''}><summary>"
        f'<span class="outcome {_tone(outcome)}">{_text(outcome)}</span> <b>{_text(title(service))}</b> '
        f'<span class="dim">{_text(split(after))}</span> {flag}</summary><dl>'
        + "".join(f"<dt>{label}</dt><dd>{body}</dd>" for label, body in rows.items() if body)
        + "</dl></details>"
    )


def _revision(name: str, former: str, digests: list[str]) -> str:
    was = f' <span class="warn">(was {_text(former)})</span>' if former else ""
    images = "".join(f'<br><code class="dim">{_text(digest)}</code>' for digest in digests)
    return f"<div>{_text(name)}{was}{images}</div>"


def _bar(traffic: list[Object], colours: dict[object, str]) -> str:
    segments = legend = ""
    for target in traffic:
        percent = int(target.get("percent") or 0)
        colour = colours[target.get("revision")] if percent else "var(--line)"
        if percent:
            segments += f'<span style="flex:{percent};background:{colour}"></span>'
        legend += (
            f'<span class="share"><span class="key" style="background:{colour}"></span>{_text(share(target))}</span> '
        )
    return f'<div class="bar">{segments}</div>{legend}' if traffic else ""
