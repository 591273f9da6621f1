# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads where a move stands, from whichever clusters answer. Nothing is written."""

from __future__ import annotations

from collections import Counter
from contextlib import closing

from .._backup import shifted
from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._core import names
from .._core.objects import Key, Object, condition, key_of, serves
from .._core.parallel import each
from .._core.problem import Effect, Problem
from .._kinds import api
from .._source.options import ExportOptions
from . import read
from .plan.sides import Sides
from .plan.status import Count, Status
from .run import Run, is_down
from .shift.counts import Counts
from .shift.pods import named

# Only forwarders have this label, and their pods.
_OF_FORWARDERS = f"{names.GENERATION}=0"


def status(run: Run) -> Status:
    options, problems = ExportOptions.from_params(run.params), list[Problem]()
    sides = _whichever_answer(run, options, problems)
    forwarding = {key: old for key in sides.selected if shifted.percent(old := sides.at_source(key)) and old}
    found = _counts(run.source, forwarding, problems) if forwarding else {}
    return Status.of(sides, options.selection, found, [*problems, *read.unread(sides)])


def _whichever_answer(run: Run, options: ExportOptions, problems: list[Problem]) -> Sides:
    try:
        sides = read.source_alone(run, options)
    except ApiError as error:
        _note_if_down(error, problems)
        return read.target_alone(run, options)
    try:
        return read.with_target(sides, run, options.selection)
    except ApiError as error:
        _note_if_down(error, problems)
        return sides


def _note_if_down(error: ApiError, problems: list[Problem]) -> None:
    if not is_down(error):
        raise error
    problems.append(Problem("cluster-down", Effect.WARNS, f"{error.cause}. What it has is not known"))


def _counts(source: Cluster, services: dict[Key, Object], problems: list[Problem]) -> dict[Key, Count]:
    namespaces = {key_of(service).namespace for service in services.values()}
    scopes = [(kind, namespace) for kind in (api.REVISION, api.POD) for namespace in namespaces]
    listed = source.lists(scopes, selector=_OF_FORWARDERS)

    def count(service: Object) -> Count | None:
        key, name = key_of(service), shifted.forwarded(service)[0]["revisionName"]
        revisions, pods = (listed[kind, key.namespace] for kind in (api.REVISION, api.POD))
        revision = next((obj for obj in revisions or [] if key_of(obj).name == name), None)
        if revisions is not None and revision is None:
            cause = f"{key.title}: its traffic names the forwarder {name}, which is gone"
            problems.append(Problem("forwarder-gone", Effect.FAILS, cause, "Run cutover.yml or rollback.yml", key))
        active = condition(revision, "Active")
        if active.get("status") == "False" and active.get("reason") == "NoTraffic":
            return Count(Counter(), str(active.get("lastTransitionTime")), is_asleep=True)
        return _of_pods(source, named(name, pods or []))

    return {key: found for key, found in zip(services, each(count, services.values()), strict=True) if found}


def _of_pods(source: Cluster, pods: list[Object]) -> Count | None:
    """A pod counts from its own start, so nothing is known of the time before the oldest one."""
    serving = list(filter(serves, pods))
    with closing(Counts(source)) as counts:
        found = [counts.passed(pod) for pod in serving]
    if not found or None in found:
        return None
    since = min(str(condition(pod).get("lastTransitionTime")) for pod in serving)
    return Count(sum(filter(None, found), Counter()), since)
