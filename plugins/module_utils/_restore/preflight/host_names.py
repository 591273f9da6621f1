# SPDX-License-Identifier: GPL-3.0-or-later
"""Each tag makes a host name that DNS allows. Knative finds that out only once the Route is being set up."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.names import LONGEST_NAME
from ..._core.problem import Effect, Problem
from ..plan.import_plan import ImportPlan
from ..target.target import Target

_DEFAULT_TEMPLATE = "{{.Tag}}-{{.Name}}"


def problems(plan: ImportPlan, _target: Target) -> Iterator[Problem]:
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
