# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_validate does."""

from __future__ import annotations

from .._bundle.selection import Selection, select
from .._formats import native, sealing
from .._formats.read import read_bundle
from .._model.objects import Object
from .._transform.apply import transform
from .._validate.finding import ERROR
from .._validate.rules import findings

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
    errors = [finding for finding in found if finding.severity == ERROR]
    doubts = [finding for finding in found if finding.severity != ERROR]
    result = {
        "changed": False,
        "valid": not errors,
        "findings": [finding.as_dict() for finding in (*errors, *doubts)],
        "summary": {"services": len(bundle.workloads), "errors": len(errors), "warnings": len(doubts)},
        "warnings": [*bundle.warnings, *map(str, doubts)],
    }
    if errors and params["strict"]:
        more = [f"{len(errors) - _SHOWN} more are in findings."] if len(errors) > _SHOWN else []
        result.update(failed=True, msg="\n".join([*map(str, errors[:_SHOWN]), *more]))
    return result
