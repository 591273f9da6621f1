# SPDX-License-Identifier: GPL-3.0-or-later
---
# Promote the latest code to two regions. Each region is a namespace of the target cluster.
scenario:
  name: regions
