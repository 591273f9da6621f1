# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Only the documentation: plugins/action/_hand_over.py does the work."""

from __future__ import annotations

DOCUMENTATION = r"""
module: _hand_over
short_description: Decide whether the role migrate may switch two clusters (internal)
version_added: 1.2.0
author: The knops.knative authors (@knops)
description:
  - For the role C(knops.knative.migrate) only. It may change in any release.
  - Compares what one cluster would switch off with what the other would switch on.
"""

EXAMPLES = r"""
- name: Use it through the role
  ansible.builtin.import_role:
    name: knops.knative.migrate
"""
