# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask the target's webhooks what they would refuse, and what they would fill in."""

from __future__ import annotations

import time

from ..._backup import deployed_by
from ..._cluster.client import Cluster
from ..._cluster.errors import ApiError
from ..._core import image_names
from ..._core.bundle import Revision, Workload
from ..._core.errors import KnopsError
from ..._core.objects import Object, key_of, template_of
from ..._core.parts import ServiceParts
from ..._kinds import api
from ..._kinds.api import Kind
from ..settings import Settings
from .plan import feature_flags, manifests
from .plan.service_plan import pinned_images

# A new namespace gets its default ServiceAccount a moment later.
_ACCOUNT_SECONDS = 15


class Unfit(KnopsError):
    """The target cannot take any Service this way."""


class FeatureIsOff(KnopsError):
    """A flag in the target's config-features forbids a field, in every namespace."""


def _create(cluster: Cluster, kind: Kind, obj: Object, name_is_free: bool) -> Object:
    """Always as a creation, which fills in more than an update does."""
    deadline = time.monotonic() + _ACCOUNT_SECONDS
    while True:
        try:
            return cluster.create(kind, obj if name_is_free else _nameless(obj), dry_run=True)
        except ApiError as error:
            if error.reason == "AlreadyExists" and name_is_free:
                name_is_free = False
            elif 'serviceaccount "default" not found' in error.detail and time.monotonic() < deadline:
                time.sleep(0.1)
            else:
                raise


def _nameless(obj: Object) -> Object:
    meta = dict(obj["metadata"])
    meta["generateName"] = meta.pop("name")[:50] + "-"
    spec = obj["spec"]
    if template := spec.get("template"):
        unnamed = {key: value for key, value in (template.get("metadata") or {}).items() if key != "name"}
        spec = spec | {"template": template | {"metadata": unnamed}}
    return obj | {"metadata": meta, "spec": spec}


def _refusal(what: str, error: ApiError) -> KnopsError:
    if error.lacks_right or not error.is_refusal:
        return error
    refused = FeatureIsOff if feature_flags.flags_behind(error.detail) else KnopsError
    return refused(f"the target refuses {what}: {error.detail}", feature_flags.advice(error.detail))


def template(cluster: Cluster, workload: Workload, parts: ServiceParts) -> Object:
    """The template as the target would store it."""
    kind = api.SERVICE if workload.kind == "Service" else api.CONFIGURATION
    manifest, existing = deployed_by.without_record(workload.manifest), parts.of_kind(workload.kind)
    try:
        try:
            stored = _create(cluster, kind, manifest, existing is None)
        except ApiError as error:
            # A quota on objects or a policy on names refuses one more, and would allow the change.
            if existing is None or error.lacks_right or not error.is_refusal:
                raise
            stored = _change_spec(cluster, kind, existing, manifest["spec"])
    except ApiError as error:
        raise _refusal(f"the {workload.kind}", error) from None
    return template_of(stored)


def _change_spec(cluster: Cluster, kind: Kind, existing: Object, spec: Object) -> Object:
    key = key_of(existing)
    operations = [{"op": "add", "path": "/spec", "value": spec}]
    return cluster.patch(kind, key.namespace, key.name, operations, dry_run=True)


def has_drifted(cluster: Cluster, configuration: Object) -> bool:
    """Whether a write that changes nothing would still add a default to the template."""
    try:
        stored = _change_spec(cluster, api.CONFIGURATION, configuration, configuration["spec"])
    except ApiError as error:
        if error.is_refusal or error.status == 404:
            return False
        raise
    return template_of(stored) != template_of(configuration)


def revision(cluster: Cluster, workload: Workload, wanted: Revision, parts: ServiceParts, settings: Settings) -> Object:
    """The Revision's spec as the target would store it, but for the digests that we pin."""
    manifest = manifests.revision(wanted, workload.namespace, settings)
    try:
        spec: Object = _create(cluster, api.REVISION, manifest, not parts.find(wanted.name))["spec"]
    except ApiError as error:
        if not settings.start_pods and feature_flags.is_about_initial_scale(error.detail):
            raise Unfit(
                f"start_pods is false, but {cluster.title} starts a pod for every new Revision: it refuses an initial "
                "scale of 0",
                "Set allow-zero-initial-scale in its ConfigMap config-autoscaler, or leave start_pods on.",
            ) from None
        if parts.find(wanted.name) and error.is_refusal and not error.lacks_right:
            # It was tried under a name that we would not use, only to learn the defaults.
            return wanted.spec
        raise _refusal(f"Revision {wanted.name}", error) from None
    pairs = zip(pinned_images(wanted, settings), image_names.of(wanted.spec), strict=False)
    return image_names.replaced(spec, [image if pin else "" for pin, image in pairs])


def revisions(
    cluster: Cluster, workload: Workload, parts: ServiceParts, settings: Settings, names: set[str]
) -> dict[str, Object]:
    named = [wanted for wanted in workload.revisions if wanted.name in names]
    return {wanted.name: revision(cluster, workload, wanted, parts, settings) for wanted in named}


def parking(cluster: Cluster, manifest: Object, existing: Object | None) -> None:
    """existing is the Configuration that the target has under that name."""
    parked = manifests.parked_configuration(manifest, {})
    try:
        if existing:
            _change_spec(cluster, api.CONFIGURATION, existing, parked["spec"])
        else:
            _create(cluster, api.CONFIGURATION, parked, name_is_free=True)
    except ApiError as error:
        if not error.is_refusal:
            raise
        if not error.lacks_right and "exceeded quota" not in error.detail:
            raise Unfit(
                f"{cluster.title} refuses the parked Configuration that an exact restore needs, in namespace "
                f"{manifest['metadata']['namespace']}: {error.detail}",
                "Exempt the template label knops.knative/parked from what refused it (see docs/how-it-works.md)",
            ) from None


def is_full(error: KnopsError) -> bool:
    """Knative tries a pod on each dry run of a Service, also where the change starts none."""
    return "exceeded quota" in error.cause and "pods " in error.cause
