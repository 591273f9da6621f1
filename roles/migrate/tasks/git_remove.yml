# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Remove the clone
  ansible.builtin.file:
    path: "{{ _migrate_clone.path }}"
    state: absent
  when: _migrate_clone.path is defined
  check_mode: false
  diff: false
  changed_when: false
