# SPDX-License-Identifier: GPL-3.0-or-later
"""A traffic split: a list of {revision, percent, tag}."""

from __future__ import annotations

from collections import Counter

from .objects import Object


def resolve(targets: list[Object], latest: str) -> list[Object]:
    """Traffic targets as [{revision, percent, tag}], with tag None where there is none."""
    return [
        {"revision": t.get("revisionName") or latest, "percent": t.get("percent") or 0, "tag": t.get("tag") or None}
        for t in targets
    ]


def same_split(one: list[Object], other: list[Object]) -> bool:
    """A Route's status adds up the targets that name one Revision and tag."""

    def shares(split: list[Object]) -> Counter[tuple[str, str | None]]:
        found: Counter[tuple[str, str | None]] = Counter()
        for target in split:
            found[target["revision"], target["tag"]] += target["percent"]
        return found

    return dict(shares(one)) == dict(shares(other))


def share(target: Object) -> str:
    tag = f" ({target['tag']})" if target.get("tag") else ""
    return f"{target.get('percent') or 0}% {target.get('revision')}{tag}"


def split(traffic: list[Object] | None) -> str:
    return ", ".join(map(share, traffic or []))


def with_traffic(split: list[Object]) -> dict[str, int]:
    """The share of each Revision that callers can reach: by its percent, or by a tag."""
    shares: dict[str, int] = {}
    for target in split:
        if target["percent"] or target["tag"]:
            shares[target["revision"]] = shares.get(target["revision"], 0) + target["percent"]
    return shares
