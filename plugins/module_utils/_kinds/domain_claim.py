# SPDX-License-Identifier: GPL-3.0-or-later
"""ClusterDomainClaims, which give a domain to one namespace."""

from __future__ import annotations

from .._model.objects import Object, dig
from .handler import Handler


class DomainClaim(Handler):
    include = "domainmappings"
    optional = True

    def never_replaced(self, found: Object) -> str | None:
        return f"gives the domain to namespace {dig(found, 'spec', 'namespace')} at the target"
