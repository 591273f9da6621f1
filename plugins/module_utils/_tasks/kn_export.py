# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_export does."""

from __future__ import annotations

from .._cluster.client import Cluster
from .._errors import KnopsError
from .._formats import native, sealing, write
from .._model.bundle import Bundle
from .._model.objects import Object
from .._module.results import entry
from .._module.run import Call
from .._progress import Progress
from .._source.collect import collect, included, refuse_held


def export(call: Call, progress: Progress) -> Object:
    params, dest = call.params, call.params.get("dest")
    _check(params)
    with Cluster(params, "cluster") as cluster, progress.phase("reading the cluster"):
        reading = collect(cluster, params)
    bundle = reading.bundle
    seals = bool(params.get("recipients")) and any(obj["kind"] == "Secret" for obj in bundle.objects)
    before = write.previous(dest) if dest and (seals or reading.held or not bundle.workloads) else None
    refuse_held(reading, {workload.key for workload in before.workloads} if before else set())
    if before and not bundle.workloads and params["layout"] == "file":
        _refuse_empty(before, dest)
    if seals:
        bundle = sealing.seal(bundle, params["recipients"], before)
    result: Object = {
        "changed": False,
        "services": [entry(workload, "exported") | {"url": workload.url} for workload in bundle.workloads],
        "summary": {
            "services": len(bundle.workloads),
            "revisions": sum(len(workload.revisions) for workload in bundle.workloads),
            "objects": len(bundle.objects),
        },
    }
    if dest:
        with progress.phase("writing the backup"):
            changed = write.write_bundle(
                bundle,
                dest,
                format=params["format"],
                layout=params["layout"],
                selection=reading.selection,
                check_mode=call.check_mode,
                alive=reading.alive,
            )
        result |= {"changed": changed, "dest": dest}
    else:
        result["bundle"] = native.to_document(bundle)
    return result | {"warnings": bundle.warnings}


def _check(params: Object) -> None:
    if params.get("recipients"):
        sealing.check_recipients(params["recipients"])
    elif "secrets" in included(params):
        if not params["plaintext_secrets"]:
            raise KnopsError(
                "include asks for Secrets, which would be readable in the backup: give recipients (age public keys) "
                "to seal them, or set plaintext_secrets to true."
            )
        if not params.get("dest"):
            raise KnopsError("Plain Secrets are never returned, since results reach logs: give dest, or recipients.")
    if params.get("dest"):
        write.check_dest(params["dest"], format=params["format"], layout=params["layout"])
    elif (params["format"], params["layout"]) != ("bundle", "file"):
        raise KnopsError("format and layout describe files: give dest too.")


def _refuse_empty(before: Bundle, dest: object) -> None:
    if before.workloads:
        raise KnopsError(
            f"No Service is selected, and {dest} holds {len(before.workloads)}: an empty backup does not replace it. "
            "Check the context and the selection, or remove that file."
        )
