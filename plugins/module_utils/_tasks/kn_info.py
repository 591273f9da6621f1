# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_info does. It writes nothing, at the source or at the target."""

from __future__ import annotations

from contextlib import ExitStack

from .._assess import events, target
from .._assess.assessment import assessment
from .._assess.findings import BLOCKS, UNCHECKED, Finding, findings
from .._bundle import uses
from .._cluster.client import Cluster
from .._errors import KnopsError
from .._images.inventory import inventory
from .._model.bundle import Bundle
from .._model.objects import Object
from .._module import options
from .._module.run import Call
from .._plan.settings import Settings
from .._progress import Progress
from .._report.assessment import sentence
from .._source.load import load
from .._transform.wanted import Wanted
from .sides import sides

# How long to wait for a Service that is changing at the target.
_PATIENCE_SECONDS = 5
_IN_MESSAGE = 20


def assess(call: Call, progress: Progress) -> Object:
    params = _with_source(call.params)
    settings = Settings.from_params(params | {"wait_timeout": _PATIENCE_SECONDS}, check_mode=True)
    with ExitStack() as stack:
        cluster = None if params["target"] is None else stack.enter_context(Cluster(params["target"], "target"))
        wanted = load(params, cluster.namespace if cluster else "", progress, may_stay_sealed=True)
        at_target = None
        if cluster:
            with progress.phase("checking the Services with the target"):
                at_target = target.problems(wanted, cluster, settings)
    pulled = inventory(wanted.before_maps, wanted.bundle, params["image_map"], settings.pin_digests)
    found = findings(wanted, pulled, at_target)
    try:
        flows = events.flows(_with_eventing(wanted, params, progress))
    except KnopsError as error:
        flows = []
        found.append(Finding(UNCHECKED, f"Where events flow is not known. {error}"))
    result = {"changed": False} | sides(params, cluster) | assessment(wanted, found, pulled, flows)
    blocking = [sentence(finding.as_dict()) for finding in found if finding.effect == BLOCKS]
    if blocking and params["strict"]:
        more = [f"And {len(blocking) - _IN_MESSAGE} more: see findings."] if blocking[_IN_MESSAGE:] else []
        result |= {"failed": True, "msg": "\n".join([*blocking[:_IN_MESSAGE], *more])}
    return result


def _with_source(params: Object) -> Object:
    """The module's own connection is the source, which the import has as its option source."""
    if params["src"] is not None or params["bundle"] is not None:
        return params
    return params | {"source": {option: params[option] for option in options.CONNECTION}}


def _with_eventing(wanted: Wanted, params: Object, progress: Progress) -> Bundle:
    """Where events flow matters most when Eventing is about to be left behind, so it is read in any case."""
    if not any(uses.category(key) == "eventing" for key in wanted.left_behind):
        return wanted.before_maps
    reading = dict.fromkeys(options.TRANSFORM) | {"include": ["eventing"], "include_kinds": None}
    return load(params | reading, "", progress, may_stay_sealed=True).before_maps
