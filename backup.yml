# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Back up Knative Services
  ansible.builtin.import_playbook: knops.knative.backup
