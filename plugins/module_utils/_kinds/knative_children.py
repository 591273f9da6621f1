# SPDX-License-Identifier: GPL-3.0-or-later
"""The objects that Knative makes for a Revision and for a Route."""

from __future__ import annotations

from . import api
from .api import Kind

# Each kind that Knative makes, with the endings that it adds to a Revision's name, and whether a Route makes one too.
CHILDREN = {
    api.DEPLOYMENT: (("-deployment",), False),
    Kind("autoscaling.internal.knative.dev/v1alpha1", "PodAutoscaler", "podautoscalers"): (("",), False),
    Kind("autoscaling.internal.knative.dev/v1alpha1", "Metric", "metrics"): (("",), False),
    Kind("networking.internal.knative.dev/v1alpha1", "ServerlessService", "serverlessservices"): (("",), False),
    Kind("networking.internal.knative.dev/v1alpha1", "Ingress", "ingresses"): ((), True),
    api.CORE_SERVICE: (("", "-private"), True),
    api.ENDPOINTS: (("",), True),
}
