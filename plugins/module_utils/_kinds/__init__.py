# SPDX-License-Identifier: GPL-3.0-or-later
"""The kinds around a Service. To add one, write its Handler in a file of its own and list it here."""

from __future__ import annotations

from .._model.objects import Key
from .channel import Channel
from .config_map import ConfigMap
from .domain_claim import DomainClaim
from .handler import Handler
from .secret import Secret
from .service_account import ServiceAccount
from .volume_claim import VolumeClaim

# By group and kind. The kind "*" is every other kind of that group.
_HANDLERS: dict[tuple[str, str], Handler] = {
    ("", "ConfigMap"): ConfigMap(),
    ("", "Secret"): Secret(),
    ("", "ServiceAccount"): ServiceAccount(),
    ("", "PersistentVolumeClaim"): VolumeClaim(),
    ("networking.internal.knative.dev", "ClusterDomainClaim"): DomainClaim(),
    ("messaging.knative.dev", "*"): Channel(),
}
_ANY_KIND = Handler()


def handler_of(key: Key) -> Handler:
    return _HANDLERS.get((key.group, key.kind)) or _HANDLERS.get((key.group, "*")) or _ANY_KIND
