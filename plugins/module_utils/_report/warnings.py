# SPDX-License-Identifier: GPL-3.0-or-later
"""Keep Knative's routine warnings from burying those that matter."""

from __future__ import annotations

import re

_ROUTINE = re.compile(r"The target warns: .*\bdefault (value )?is insecure")
_SETTING = re.compile(r"securityContext\.(\w+)")


def folded(warnings: list[str]) -> list[str]:
    """Knative warns of each container without a strict securityContext. All of that becomes one line, the last."""
    routine = [warning for warning in warnings if _ROUTINE.match(warning)]
    if not routine:
        return warnings
    settings = ", ".join(sorted({name for warning in routine for name in _SETTING.findall(warning)}))
    line = f"The target warns that containers leave securityContext at insecure defaults ({settings})."
    return [*(warning for warning in warnings if not _ROUTINE.match(warning)), line]
