# SPDX-License-Identifier: GPL-3.0-or-later
---
migrate_origin: primary
migrate_prune: true
migrate_on_conflict: replace
migrate_on_target_changed: fail
