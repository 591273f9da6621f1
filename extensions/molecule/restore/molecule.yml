# SPDX-License-Identifier: GPL-3.0-or-later
---
# Back up a namespace, lose it, and restore it on the same cluster.
scenario:
  name: restore
