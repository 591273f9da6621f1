# SPDX-License-Identifier: GPL-3.0-or-later
"""The target can serve each Service's traffic block."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core import names
from ..._core.names import LONGEST_NAME
from ..._core.objects import label
from ..._core.problem import Effect, Problem
from ..plan.import_plan import ImportPlan
from ..services.plan import references
from ..target.target import Target

# From this release on, a Service routes only to its own Revisions.
_OWN_REVISIONS_ONLY = (1, 21)
_DEFAULT_TEMPLATE = "{{.Tag}}-{{.Name}}"


def borrowed_revisions(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    """Traffic that names a Revision of another workload can be served at the target."""
    restored = {(key.namespace, r.name) for key, service in plan.services.items() for r in service.workload.revisions}
    release = plan.target.knative.release
    for key, service in plan.services.items():
        for name in references.borrowed(service.workload):
            found, subject = service.parts.find(name), f"{service.workload.title}: its traffic names Revision {name}"
            if found is None and (key.namespace, name) not in restored:
                template = service.workload.revision(service.latest_created)
                if template.ready is False:
                    subject = (
                        f"{service.workload.title}: its template's Revision {template.name} failed at the source, "
                        f"and its traffic names Revision {name}"
                    )
                way_out = "Restore from a file that has it, or change the traffic with patches"
                yield Problem(
                    "revision-missing",
                    Effect.FAILS,
                    f"{subject}, which is neither copied nor at the target",
                    way_out,
                    key,
                )
            elif name not in service.parts.revisions and release and release >= _OWN_REVISIONS_ONLY:
                owner = label(found, names.CONFIGURATION) or "another Service"
                cause = (
                    f"{subject} of {owner}, and since release 1.21 Knative routes a Service only to its own Revisions"
                )
                yield Problem(
                    "foreign-revision", Effect.FAILS, cause, "Use a Route that no Service owns for that split", key
                )
            elif name not in service.parts.revisions and release is None:
                cause = (
                    f"{subject}, which is not its own. Since release 1.21 Knative refuses that, "
                    "and the target's release is not known"
                )
                yield Problem(
                    "foreign-revision",
                    Effect.WARNS,
                    cause,
                    "There, use a Route that no Service owns for that split",
                    key,
                )


def host_names(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
    """Each tag makes a host name that DNS allows. Knative finds that out only once the Route is being set up."""
    template = plan.target.knative.tag_template or _DEFAULT_TEMPLATE
    for service in plan.changing:
        workload = service.workload
        served = {target["tag"] for target in service.parts.served}
        for tag in [target["tag"] for target in workload.traffic if target["tag"] and target["tag"] not in served]:
            host = template.replace(" ", "").replace("{{.Tag}}", tag).replace("{{.Name}}", workload.name)
            if "{{" not in host and len(host) > LONGEST_NAME:
                yield Problem(
                    "host-name-too-long",
                    Effect.FAILS,
                    f"{workload.title}: its tag {tag} makes the host name {host}, "
                    f"which is over {LONGEST_NAME} characters",
                    "Choose a shorter name with name_map, or a shorter tag with patches",
                    workload.key,
                )
