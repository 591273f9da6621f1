# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Check the variables
  ansible.builtin.import_tasks: prepare.yml
  vars:
    _migrate_entry: drill

- name: Choose what to read
  ansible.builtin.include_tasks: "{{ 'git_read.yml' if _migrate_in_git else _migrate_reader }}"
  vars:
    _migrate_reader: rehearse.yml

- name: Sum up
  ansible.builtin.import_tasks: outcome.yml
