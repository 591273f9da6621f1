# SPDX-License-Identifier: GPL-3.0-or-later
"""Operators' kinds from which a Secret is made at the target, so that the Secret itself need not move."""

from __future__ import annotations

from .._core.objects import Key, Object, annotation, dig, key_of
from .._core.problem import Effect, Problem
from .handler import Handler


def _secret(obj: Object, *path: str) -> list[Key]:
    key = key_of(obj)
    return [Key("", "Secret", key.namespace, str(dig(obj, "spec", *path) or key.name))]


class ExternalSecret(Handler):
    ready_condition = "Ready"

    def makes(self, obj: Object) -> list[Key]:
        return _secret(obj, "target", "name")


class SealedSecret(Handler):
    unfit_for_drills = "it opens in no other namespace"
    ready_condition = "Synced"

    def makes(self, obj: Object) -> list[Key]:
        return _secret(obj, "template", "metadata", "name")

    def cautions(self, obj: Object, original: Object) -> list[Problem]:
        key, old = key_of(obj), key_of(original)
        is_cluster_wide = annotation(obj, "sealedsecrets.bitnami.com/cluster-wide") == "true"
        if dig(obj, "spec", "encryptedData") != dig(original, "spec", "encryptedData"):
            return []
        if key != old and not is_cluster_wide:
            cause = f"{key} would not open, since it was sealed for namespace {old.namespace}"
            way_out = "Seal it again with kubeseal and set that with patches, or leave its kind out of include_kinds"
            return [Problem("sealed-for-source", Effect.FAILS, cause, way_out, key)]
        cause = f"{key} opens only with the key of the source's Sealed Secrets controller"
        return [Problem("sealed-for-source", Effect.BY_HAND, cause, "Give the target's controller that key", key)]


class Certificate(Handler):
    unfit_for_drills = "it would claim a domain"
    host_fields = ("commonName", "dnsNames")
    ready_condition = "Ready"

    def makes(self, obj: Object) -> list[Key]:
        return _secret(obj, "secretName")
