# SPDX-License-Identifier: GPL-3.0-or-later
---
requires_ansible: ">=2.16.0"
action_groups:
  # The modules that take the connection options.
  knative:
    - kn_export
    - kn_import
    - kn_info
    - kn_verify
