# SPDX-License-Identifier: GPL-3.0-or-later
"""What the target should hold: a file, a returned bundle or another cluster, selected and transformed."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from .._bundle import uses
from .._bundle.selection import Selection, select
from .._cluster.client import Cluster
from .._errors import KnopsError
from .._formats import native, sealing
from .._formats.read import read_bundle
from .._model.bundle import Bundle, Workload
from .._model.objects import Object
from .._progress import Progress
from .._transform.apply import transform
from .collect import collect, refuse_held
from .companions import is_blank_account


@dataclass
class Wanted:
    bundle: Bundle
    # Left out, each with the reason.
    skipped: list[tuple[Workload, str]] = field(default_factory=list)
    # Of the Services at a live source.
    source_uids: set[str] = field(default_factory=set)


def load(params: Object, default_namespace: str, progress: Progress) -> Wanted:
    uids: set[str] = set()
    if params.get("source") is not None:
        with Cluster(params["source"], "source") as source, progress.phase("reading the source"):
            reading = collect(source, params)
        refuse_held(reading, set(reading.held))
        bundle, uids = reading.bundle, reading.uids
    else:
        selection = Selection.from_params(params)
        with progress.phase("reading the backup"):
            whole = read_bundle(params["src"]) if params.get("src") else _given(params.get("bundle"))
        bundle = select(whole, selection)
    bundle = transform(sealing.unseal(bundle, params.get("identity")), params, default_namespace)
    skipped = _operator_owned(bundle.workloads, params["on_operator_owned"])
    workloads = [w for w in bundle.workloads if not w.owner] if skipped else bundle.workloads
    objects = uses.related(workloads, bundle.objects) if skipped else bundle.objects
    objects = [obj for obj in objects if not is_blank_account(obj)]
    return Wanted(replace(bundle, workloads=workloads, objects=objects), skipped, uids)


def _given(document: Object | None) -> Bundle:
    if document is None:
        raise KnopsError("There is nothing to read: give src (a file), bundle, or source (a cluster).")
    return native.from_document(document, "the option bundle")


def _operator_owned(workloads: list[Workload], policy: str) -> list[tuple[Workload, str]]:
    owned = [
        (
            workload,
            f"the {workload.owner['kind']} {workload.owner['name']} ({workload.owner['apiVersion']}) controls it at "
            'the source. Migrate that instead, or set on_operator_owned to "detach".',
        )
        for workload in workloads
        if workload.owner and policy != "detach"
    ]
    if owned and policy == "fail":
        raise KnopsError("\n".join([*(f"{workload.title}: {why}" for workload, why in owned), "Nothing was written."]))
    return owned
