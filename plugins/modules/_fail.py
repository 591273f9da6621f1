# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Only the documentation: plugins/action/_fail.py does the work."""

from __future__ import annotations

DOCUMENTATION = r"""
module: _fail
short_description: Fail a run of the role migrate (internal)
version_added: 1.2.0
author: The knops.knative authors (@knops)
description:
  - For the role C(knops.knative.migrate) only. It may change in any release.
"""

EXAMPLES = r"""
- name: Use it through the role
  ansible.builtin.import_role:
    name: knops.knative.migrate
"""
