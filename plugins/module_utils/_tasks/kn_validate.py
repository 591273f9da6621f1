# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_validate does."""

from __future__ import annotations

from .._backup import sealing
from .._backup.formats import native
from .._backup.formats.read import read_bundle
from .._backup.selection import Selection, select
from .._backup.transform.apply import transform
from .._backup.validate.rules import findings
from .._core.lists import shortened
from .._core.objects import Object

_SHOWN = 10


def validate(params: Object) -> Object:
    selection = Selection.from_params(params)
    given = params["bundle"]
    whole = read_bundle(params["src"] or "", params) if given is None else native.from_document(given, "bundle", params)
    bundle = select(whole, selection)
    if params["identity"]:
        bundle = sealing.unseal(bundle, params["identity"])
    bundle = transform(bundle, params, "")
    found = findings(bundle, revisions_may_exist_at_target=False)
    errors = [finding for finding in found if finding.effect.blocks]
    doubts = [finding for finding in found if not finding.effect.blocks]
    result = {
        "changed": False,
        "valid": not errors,
        "findings": [finding.as_finding() for finding in (*errors, *doubts)],
        "summary": {"services": len(bundle.workloads), "errors": len(errors), "warnings": len(doubts)},
        "warnings": [*bundle.messages, *map(str, doubts)],
    }
    if errors and params["strict"]:
        result.update(
            failed=True, msg="\n".join(shortened(list(map(str, errors)), _SHOWN, "And {} more: see findings."))
        )
    return result
