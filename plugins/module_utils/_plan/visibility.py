# SPDX-License-Identifier: GPL-3.0-or-later
"""Tags that are private by a label on their core Service, which exists only once the Route does."""

from __future__ import annotations

from .._bundle.assemble import private_addresses
from .._errors import KnopsError
from .._model import names
from .._model.bundle import Workload
from .._model.objects import Object, dig, label
from .._model.parts import ServiceParts

CLUSTER_LOCAL = "cluster-local"


def core_service(parts: ServiceParts, tag: str) -> Object | None:
    """The core Service of a tag that the Route serves. "" is the untagged address."""
    name = dig(parts.route, "metadata", "name")
    if not tag:
        return parts.core_services.get(name)
    urls = [target.get("url") for target in dig(parts.route, "status", "traffic") or [] if target.get("tag") == tag]
    if not urls:
        return None
    # The cluster's templates make the host's name; the default is the last guess.
    host = str(urls[0]).partition("://")[2]
    guesses = (host.partition(".")[0], f"{tag}-{name}", f"{name}-{tag}")
    return next(
        (parts.core_services[guess] for guess in guesses if guess in parts.core_services and guess != name), None
    )


def exposed(workload: Workload, parts: ServiceParts) -> list[str]:
    """The private tags that lack their label at the target."""
    tags = {"", *(target["tag"] for target in workload.traffic)}
    local = private_addresses(parts.route or {})
    # Beside a public address, a cluster-local one proves the label, also where core Services cannot be read.
    proven = set() if "" in local else set(local)
    return [
        tag
        for tag in workload.private_tags
        if tag in tags and tag not in proven and not label(core_service(parts, tag), names.VISIBILITY)
    ]


def must_start_cluster_local(workload: Workload, parts: ServiceParts) -> bool:
    """Whether the whole Service must stay cluster-local until its private tags are labelled."""
    tags = exposed(workload, parts)
    if not tags or label(workload.manifest, names.VISIBILITY):
        return False
    if not parts.served or "" in private_addresses(parts.route or {}):
        return True
    if new := [tag for tag in tags if core_service(parts, tag) is None]:
        raise KnopsError(
            f"its tag {new[0]} is private by a label on a core Service, and the target serves this Service in public "
            "without that tag: Knative would publish the tag before it could be labelled",
            "Label the target's Service "
            f"{names.VISIBILITY}={CLUSTER_LOCAL} for the time of this run, which takes it off the public ingress, "
            "or take the tag out with patches.",
        )
    return False
