# SPDX-License-Identifier: GPL-3.0-or-later
---
# Migrate again after both sides have deployed other code under one name.
scenario:
  name: resync
