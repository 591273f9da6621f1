# SPDX-License-Identifier: GPL-3.0-or-later
"""A result as Markdown, for a ticket or a merge request."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from .._model.objects import Object
from .._model.traffic import share
from .view import PREVIEW, counts, general_warnings, heading, plain, revision_rows, title, worst_first

BAR = 20


def render(result: Object, action: str, check_mode: bool) -> str:
    blocks = [f"# {heading(result, action, check_mode)}"]
    if check_mode and action != "verify":
        blocks.append(PREVIEW)
    blocks.append(counts(result))
    if result.get("failed"):
        blocks.append(_bullets(str(result.get("msg") or "").splitlines()))
    blocks += _section("Warnings", _bullets(general_warnings(result)))
    blocks += _section("Not checked", _bullets(result.get("unchecked") or []))
    differences = [
        [_code(cell) for cell in (title(d), d.get("field"), d.get("expected"), d.get("found"))]
        for d in result.get("differences") or []
    ]
    blocks += _section("Differences", _table(["Object", "Field", "Expected", "Found"], differences))
    for service in worst_first(result.get("services")):
        blocks += _service(service)
    objects = [
        [_code(title(o)), _code(o.get("outcome")), _code(o.get("message"))] for o in worst_first(result.get("objects"))
    ]
    blocks += _section("Other objects", _table(["Object", "Outcome", "Message"], objects))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _service(service: Object) -> Iterator[str]:
    yield f"## {_code(title(service))}: {plain(service.get('outcome'))}"
    yield _code(service.get("message"))
    yield "\n".join(
        f"- {label}: {_code(service[field])}"
        for label, field in (("Source URL", "source_url"), ("URL", "url"))
        if service.get(field)
    )
    yield "\n".join(f"- Warning: {_code(warning)}" for warning in service.get("warnings") or [])
    revisions = [
        [_code(name) + (f" (was {_code(former)})" if former else ""), " ".join(map(_code, digests))]
        for name, former, digests in revision_rows(service)
    ]
    yield _table(["Revision", "Digests"], revisions)
    labels = {"traffic_before": "before", "traffic": "after" if "traffic_before" in service else "now"}
    traffic = [
        [label, _bar(target.get("percent") or 0), _code(share(target))]
        for field, label in labels.items()
        for target in service.get(field) or []
    ]
    yield _table(["Traffic", "Share", "Target"], traffic)
    yield _bullets(service.get("changes") or [])


def _code(value: object) -> str:
    """A code span: the one place where no renderer sees links, mentions or HTML."""
    text = plain(value).strip()
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}" if text else ""


def _bar(percent: int) -> str:
    filled = round(percent * BAR / 100)
    return "█" * filled + "░" * (BAR - filled)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_code(line)}" for line in lines if line.strip())


def _section(name: str, body: str) -> list[str]:
    return [f"## {name}", body] if body else []


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows] if rows else []
    # A bar ends a cell even inside a code span, and renderers differ on one that follows a backslash.
    return "\n".join("| " + " | ".join(re.sub(r"(\\*)\|", r"\1\1\\|", c) for c in line) + " |" for line in lines)
