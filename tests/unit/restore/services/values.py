# SPDX-License-Identifier: GPL-3.0-or-later
"""Backups and targets as plain values. A version is a number: Revision app-00003 runs the image app:3."""

from dataclasses import replace

from ansible_collections.knops.knative.plugins.module_utils._core import names
from ansible_collections.knops.knative.plugins.module_utils._core.bundle import Revision, Workload
from ansible_collections.knops.knative.plugins.module_utils._core.parts import ServiceParts
from ansible_collections.knops.knative.plugins.module_utils._restore.services.plan.compare import Defaults
from ansible_collections.knops.knative.plugins.module_utils._restore.services.plan.decide import plan_service
from ansible_collections.knops.knative.plugins.module_utils._restore.settings import Settings
from ansible_collections.knops.knative.plugins.module_utils._restore.target.state import KnativeSettings

LATEST = [{"latestRevision": True, "percent": 100}]


def name_of(version):
    return f"app-{version:05d}"


def pod(version, image="app"):
    return {"containers": [{"image": f"{image}:{version}"}]}


def pinned(version, percent=100):
    return [{"revisionName": name_of(version), "percent": percent}]


def _object(kind, name, generation=1, owner=None, **fields):
    meta = {"name": name, "namespace": "shop", "uid": f"{kind}/{name}", "generation": generation}
    if owner:
        meta["ownerReferences"] = [{"kind": owner, "name": "app", "uid": f"{owner}/app", "controller": True}]
    return {"apiVersion": "serving.knative.dev/v1", "kind": kind, "metadata": meta, **fields}


def status(ready="True", generation=1, reason=None, **fields):
    conditions = [{"type": kind, "status": ready, "reason": reason} for kind in ("Ready", "ConfigurationsReady")]
    return {"observedGeneration": generation, "conditions": conditions, **fields}


def backup(*versions, traffic=LATEST, latest_ready=None, **fields):
    """The last version is the template's."""
    spec = {"template": {"spec": pod(versions[-1])}, "traffic": traffic}
    manifest = _object("Service", "app", spec=spec) | {"metadata": {"name": "app", "namespace": "shop"}}
    serving = latest_ready or versions[-1]
    revisions = [Revision(name_of(n), n, pod(n), ready=n <= serving) for n in versions]
    return Workload(manifest, revisions, versions[-1], name_of(versions[-1]), name_of(serving), **fields)


def target(*versions, traffic=LATEST, hotfixes=(), url="http://app.shop.example.com"):
    """A settled Service with these Revisions. The hotfixes run other code than the backup's of that name."""
    last = versions[-1]
    specs = {n: pod(n, "hotfix" if n in hotfixes else "app") for n in versions}
    latest = {"latestCreatedRevisionName": name_of(last), "latestReadyRevisionName": name_of(last)}
    revisions = {}
    for n in versions:
        revisions[name_of(n)] = obj = _object(
            "Revision", name_of(n), owner="Configuration", spec=specs[n], status=status()
        )
        obj["metadata"]["labels"] = {
            names.GENERATION: str(n),
            names.SERVICE: "app",
            names.SERVICE_UID: "Service/app",
            names.CONFIGURATION: "app",
            names.CONFIGURATION_UID: "Configuration/app",
        }
    template = {"spec": specs[last]}
    served = [{"revisionName": t.get("revisionName", name_of(last)), "percent": t["percent"]} for t in traffic]
    return ServiceParts(
        _object("Service", "app", spec={"template": template, "traffic": traffic}, status=status(**latest)),
        _object(
            "Configuration",
            "app",
            last,
            "Service",
            spec={"template": template},
            status=status(generation=last, **latest),
        ),
        _object("Route", "app", owner="Service", spec={"traffic": traffic}, status=status(traffic=served, url=url)),
        revisions,
    )


def with_metadata(parts, **fields):
    return replace(parts, service=parts.service | {"metadata": parts.service["metadata"] | fields})


def plan(workload, parts=None, defaults=None, knative=None, **settings):
    knative = knative or KnativeSettings(rollouts=False)
    return plan_service(workload, parts or ServiceParts(), Settings(**settings), defaults or Defaults(), knative)
