# SPDX-License-Identifier: GPL-3.0-or-later
"""Kubernetes label selectors, for objects that no API server filters for us."""

from __future__ import annotations

import re
from typing import NamedTuple

from .errors import KnopsError
from .objects import Object

_WORD = r"[A-Za-z0-9._/-]"
_TERM = re.compile(
    rf"\s*(?:(?P<absent>!)?\s*(?P<key>{_WORD}+)"
    rf"(?(absent)|(?:\s*(?P<sign>==?|!=)\s*(?P<value>{_WORD}*)|\s+(?P<word>in|notin)\s*\((?P<values>[^()]*)\))?))"
    r"\s*(?:,|$)"
)


class Requirement(NamedTuple):
    key: str
    # None asks only whether the label is there.
    values: tuple[str, ...] | None
    wanted: bool

    def holds(self, labels: dict[str, str]) -> bool:
        found = self.key in labels and (self.values is None or labels[self.key] in self.values)
        return found == self.wanted

    def __str__(self) -> str:
        if self.values is None:
            return self.key if self.wanted else f"!{self.key}"
        return f"{self.key} {'in' if self.wanted else 'notin'} ({','.join(self.values)})"


def parse(selectors: list[str]) -> list[Requirement]:
    # Joined first, since Ansible splits the string "tier in (a,b)" at its comma.
    text, position = ",".join(selectors), 0
    requirements = []
    while position < len(text):
        term = _TERM.match(text, position)
        if not term:
            raise KnopsError(
                f"label_selectors: cannot read {text[position:]!r}",
                "Write each as key=value, key!=value, key, !key, 'key in (a,b)' or 'key notin (a,b)'.",
            )
        listed = term["value"] if term["sign"] else term["values"]
        values = None if listed is None else tuple(value.strip() for value in listed.split(","))
        negated = term["absent"] or term["sign"] == "!=" or term["word"] == "notin"
        requirements.append(Requirement(term["key"], values, not negated))
        position = term.end()
    return requirements


def matches_object(selector: Object, labels: dict[str, str]) -> bool:
    """Evaluate the matchLabels and matchExpressions form."""
    labelled, expressions = selector.get("matchLabels") or {}, selector.get("matchExpressions") or []
    if not (isinstance(labelled, dict) and all(isinstance(expression, dict) for expression in expressions)):
        return False
    requirements = [Requirement(key, (value,), True) for key, value in labelled.items()]
    for expression in expressions:
        operator = expression.get("operator")
        values = tuple(expression.get("values") or ()) if operator in ("In", "NotIn") else None
        requirements.append(Requirement(expression.get("key", ""), values, operator in ("In", "Exists")))
    return all(requirement.holds(labels) for requirement in requirements)
