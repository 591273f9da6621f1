# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  report:
    description:
      - File to write a report to, also after a failure and in check mode.
      - Its extension chooses the form, C(.json), C(.md) or C(.html).
    type: path
  progress_file:
    description:
      - File to append lines of progress to.
      - When the module runs on the controller this is set for you, and the lines are shown as they come.
    type: path
"""
