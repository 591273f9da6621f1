# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Remove the clone
  ansible.builtin.file:
    path: "{{ _migrate_clone.folder }}"
    state: absent
  check_mode: false
  diff: false
  changed_when: false
