# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
attributes:
  check_mode:
    description: The module never changes anything.
    support: full
  diff_mode:
    description: There is no change to show.
    support: none
"""
