# SPDX-License-Identifier: GPL-3.0-or-later
"""Kubernetes' quantities, such as 100m, 2Gi and 2e9. The parser in kubernetes.utils takes too long to import."""

from __future__ import annotations

import re
from fractions import Fraction

_QUANTITY = re.compile(r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?([a-zA-Z]*)")
_SUFFIXES = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(("n", "u", "m", "", *"kMGTPE"), -3)},
    **{f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTPE", 1)},
}


def quantity(text: object) -> Fraction:
    """Zero for what is no quantity, which the API server would refuse."""
    found = _QUANTITY.fullmatch(str(text).strip())
    return Fraction(found[1] + (found[2] or "")) * _SUFFIXES.get(found[3], 0) if found else Fraction(0)
