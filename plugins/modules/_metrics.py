# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Only the documentation: plugins/action/_metrics.py does the work."""

from __future__ import annotations

DOCUMENTATION = r"""
module: _metrics
short_description: Publish the metrics of a playbook (internal)
version_added: 1.2.0
author: The knops.knative authors (@knops)
description:
  - For this collection's playbooks only. It may change in any release.
  - Writes the gauges of the run to the file or the Pushgateway that C(migrate_metrics) names.
"""

EXAMPLES = r"""
- name: Publish that a run has failed
  knops.knative._metrics:
    to: /var/lib/node_exporter/knops.prom
    playbook: verify
    origin: default
    context: new
"""
