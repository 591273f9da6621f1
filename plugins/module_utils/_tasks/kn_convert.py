# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_convert does."""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import replace

from .._backup import sealing
from .._backup.formats import coverage
from .._backup.formats.read import read_bundle
from .._backup.formats.write import check_dest, previous, write_bundle
from .._backup.selection import Selection, select
from .._backup.transform.apply import transform
from .._core.bundle import Bundle
from .._core.errors import KnopsError
from .._core.objects import Object, key_of
from .._files import files, pending
from .._kinds import api
from .._kinds.secret import is_secret


def convert(params: Object, check_mode: bool) -> Object:
    src, dest, form = params["src"], params["dest"], {"format": params["format"], "layout": params["layout"]}
    selection = Selection.from_params(params)
    _check_options(params)
    check_dest(dest, **form)
    whole = read_bundle(src, params)
    bundle = select(whole, selection)
    if not bundle.workloads:
        raise KnopsError(f"No Service of {src} is selected, so nothing was written", "check the selection")
    if params["recipients"] or params["plaintext_secrets"]:
        bundle = sealing.unseal(bundle, params["identity"])
    bundle = transform(replace(bundle, objects=list(map(sealing.with_ciphertexts, bundle.objects))), params, "")
    bundle.objects = list(map(sealing.without_ciphertexts, bundle.objects))
    _refuse_patched_seals(bundle)
    if params["recipients"]:
        bundle = sealing.seal(_versioned(bundle, params), params["recipients"], previous(dest))
    elif not params["plaintext_secrets"]:
        bundle = _without_plain_secrets(bundle)
    if params["patches"] or not coverage.same_contents(bundle, whole):
        bundle = replace(bundle, coverage=None)
    changed = write_bundle(bundle, dest, **form, selection=None, check_mode=check_mode)
    services = [
        {"namespace": w.namespace, "name": w.name, "revisions": [r.name for r in w.revisions], "traffic": w.traffic}
        for w in bundle.workloads
    ]
    revisions = sum(len(workload.revisions) for workload in bundle.workloads)
    summary = {"services": len(services), "revisions": revisions, "objects": len(bundle.objects)}
    return {"changed": changed, "dest": dest, "services": services, "summary": summary, "warnings": bundle.messages}


def _check_options(params: Object) -> None:
    for option in ("src", "dest"):
        files.check_path(params[option])
    src, dest = os.path.realpath(params["src"]), os.path.realpath(params["dest"])
    if params["src"] and params["dest"] and os.path.commonpath([src, dest]) == src:
        raise KnopsError(f"dest {params['dest']} is src or lies in it, and would be read next time", "choose another")
    if params["recipients"] and params["plaintext_secrets"]:
        raise KnopsError("recipients and plaintext_secrets exclude each other", "give one")
    if params["recipients"] and params["format"] != "bundle":
        raise KnopsError(f"Format {params['format']} cannot hold sealed Secrets", "use format bundle with recipients")
    sealing.check_recipients(params["recipients"] or [])


def _refuse_patched_seals(bundle: Bundle) -> None:
    for obj in bundle.objects:
        if "sealedData" in obj and "data" in obj:
            raise KnopsError(
                f"A patch changes the values of {key_of(obj)}, which is sealed, so nothing was written",
                "give identity to open it and recipients to seal it again",
            )


def _versioned(bundle: Bundle, params: Object) -> Bundle:
    """A file can be edited with its resource versions left as they were, so the file's own change time stands in."""
    paths = files.listed(params["src"]) if os.path.isdir(params["src"]) else [params["src"]]
    times = [(os.path.realpath(path), os.stat(pending.current(path) or path).st_ctime_ns) for path in paths]
    # The maps change the values of Helm's records.
    maps = [params.get(name) for name in ("namespace_map", "name_map", "image_map", "domain_map", "rewrite_references")]
    version = "file/" + hashlib.sha256(json.dumps([times, maps]).encode()).hexdigest()[:16]
    # A patch may hold a value, of which no hash is kept: such a Secret is sealed anew each time.
    patched = any(patch.get("kind") == api.SECRET.name for patch in params["patches"] or [])
    objects = [{**o, "version": "" if patched else version} if is_secret(o) else o for o in bundle.objects]
    return replace(bundle, objects=objects)


def _without_plain_secrets(bundle: Bundle) -> Bundle:
    plain = [str(key_of(obj)) for obj in bundle.objects if sealing.is_plain_secret(obj)]
    if not plain:
        return bundle
    warning = f"Left out {', '.join(plain)}: give recipients to seal Secrets, or set plaintext_secrets."
    objects = [obj for obj in bundle.objects if not sealing.is_plain_secret(obj)]
    return replace(bundle, objects=objects, warnings=[*bundle.warnings, warning])
