# SPDX-License-Identifier: GPL-3.0-or-later
"""Name the setting behind a field that Knative's webhook refuses."""

from __future__ import annotations

import re

_POD_FIELDS = (
    "affinity",
    "topologySpreadConstraints",
    "hostAliases",
    "nodeSelector",
    "runtimeClassName",
    "tolerations",
    "shareProcessNamespace",
    "priorityClassName",
    "schedulerName",
    "dnsPolicy",
    "dnsConfig",
    "hostIPC",
    "hostPID",
    "hostNetwork",
)
# What the refusal says, and the flag in config-features after "kubernetes.".
_FLAGS = {
    **{rf"spec\.{field}\b": f"podspec-{field.lower()}" for field in _POD_FIELDS},
    r"spec\.securityContext\b": "podspec-securitycontext",
    r"init-?containers? is off|spec\.initContainers(,|$| )": "podspec-init-containers",
    r"valueFrom\.(resourceF|f)ieldRef": "podspec-fieldref",
    r"persistent volume claim support|\]\.persistentVolumeClaim(,|$| )": "podspec-persistent-volume-claim",
    r"persistent volume write support": "podspec-persistent-volume-write",
    r"emptyDir volume support|\]\.emptyDir(,|$| )": "podspec-volumes-emptydir",
    r"hostPath volume support|\]\.hostPath(,|$| )": "podspec-volumes-hostpath",
    r"csi volume support|\]\.csi(,|$| )": "podspec-volumes-csi",
    r"ephemeral volume support|\]\.ephemeral(,|$| )": "podspec-volumes-ephemeral",
    r"image volume support|volumes\[\d+\]\.image(,|$| )": "podspec-volumes-image",
    r"mountPropagation": "podspec-volumes-mount-propagation",
    r"capabilities\.add": "containerspec-addcapabilities",
}


def flags_behind(refusal: str) -> list[str]:
    flags = [f"kubernetes.{flag}" for pattern, flag in _FLAGS.items() if re.search(pattern, refusal, re.IGNORECASE)]
    flags += ["multi-container"] if "multi-container is off" in refusal else []
    if re.search(r"must not set.*containers\[\d+\]\.(readiness|liveness|startup)Probe", refusal):
        flags.append("multi-container-probing")
    return flags


def advice(refusal: str) -> str:
    if flags := flags_behind(refusal):
        return (
            f"Enable {' and '.join(flags)} in the target's ConfigMap config-features, or change the field with patches."
        )
    if is_about_initial_scale(refusal):
        return "Set allow-zero-initial-scale in the target's ConfigMap config-autoscaler, or change the annotation."
    return "Mend that at the target, or change the Service with patches."


def is_about_initial_scale(refusal: str) -> bool:
    return "initial-scale" in refusal or "initialScale" in refusal
