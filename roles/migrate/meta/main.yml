# SPDX-License-Identifier: GPL-3.0-or-later
---
galaxy_info:
  author: knops.knative maintainers
  description: Migrate, back up, restore and verify Knative Services
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
  standalone: false
dependencies: []
