# SPDX-License-Identifier: GPL-3.0-or-later
"""Each Revision that traffic needs is Ready. Where one is not, its pod says why."""

from __future__ import annotations

import time

from ...._core import names
from ...._core.errors import KnopsError
from ...._core.objects import Object, annotation, is_ready
from ...._core.parts import ServiceParts
from ...._core.traffic import with_traffic
from ...target.pod_trouble import Cause
from ..plan import readiness
from .writer import ServiceWriter

# Time for the kubelet's second try, and for a registry that is catching up.
NO_IMAGE_SECONDS = 20.0
# The pod of an earlier run repeats its last failure until the kubelet pulls again, at most five minutes later.
_BACK_OFF_SECONDS = 330.0


def wait(writer: ServiceWriter) -> None:
    parts = writer.until(lambda parts: awaited(writer, parts), idle=True)
    plan, served = writer.plan, with_traffic(writer.plan.parts.served)
    if plan.settings.start_pods and not writer.gates:
        writer.warnings += [
            f"{name} gets traffic now. It was restored without a pod, so nothing shows that it starts here: use checks."
            for name in with_traffic(plan.traffic(parts))
            if name not in served and annotation(parts.find(name), names.OWN_INITIAL_SCALE)
        ]


def awaited(writer: ServiceWriter, parts: ServiceParts) -> str | None:
    """As readiness.revisions, but with the pod's own reason. Knative says only "Deploying" until its deadline."""
    if not (plain := readiness.revisions(writer.plan, parts)):
        return None
    reasons = []
    for name in readiness.needed(writer.plan, parts):
        revision = parts.find(name)
        if revision is None or is_ready(revision):
            continue
        if missing := _missing_image(writer, revision):
            raise KnopsError(
                f"Revision {name}, which traffic needs, does not get Ready ({missing})",
                "Push the image, or correct image_map or the pull secret, and run again",
            )
        if trouble := writer.target.pods.trouble(revision):
            reasons.append(f"Revision {name} to get Ready ({trouble.text})")
    if not reasons and not writer.target.pods.may_list(writer.plan.workload.namespace):
        return f"{plain}; its pod may say more, but we may not list pods"
    return reasons[0] if reasons else plain


def newest(writer: ServiceWriter, parts: ServiceParts) -> str | None:
    """As readiness.newest, but an image that is not there ends the wait with a warning."""
    plain, name = readiness.newest(writer.plan, parts), writer.plan.latest_ready
    revision = parts.find(name)
    if plain and revision and not is_ready(revision) and (missing := _missing_image(writer, revision)):
        writer.warnings.append(f"{name} is not Ready ({missing}), and gets no traffic.")
        return None
    return plain


def _missing_image(writer: ServiceWriter, revision: Object) -> str | None:
    seen = writer.target.pods.of(revision)
    if seen and seen.trouble and seen.trouble.cause is Cause.NO_IMAGE:
        patience = _BACK_OFF_SECONDS if revision["metadata"]["name"] in writer.plan.found else NO_IMAGE_SECONDS
        return seen.trouble.text if time.monotonic() - seen.since >= patience else None
    return None
