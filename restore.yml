# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Restore Knative Services from a backup
  ansible.builtin.import_playbook: knops.knative.restore
