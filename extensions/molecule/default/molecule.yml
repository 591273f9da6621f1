# SPDX-License-Identifier: GPL-3.0-or-later
---
# Move a Service with a split to an empty cluster.
scenario:
  name: default
