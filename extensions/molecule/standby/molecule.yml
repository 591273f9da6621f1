# SPDX-License-Identifier: GPL-3.0-or-later
---
# Keep a standby in step after one Service was deployed, one deleted, and one deleted and made again.
scenario:
  name: standby
