# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Check the variables
  ansible.builtin.import_tasks: prepare.yml
  vars:
    _migrate_entry: backup

- name: Choose where the backup goes
  ansible.builtin.include_tasks: "{{ 'git_write.yml' if _migrate_in_git else 'export.yml' }}"

- name: Sum up
  ansible.builtin.import_tasks: outcome.yml
