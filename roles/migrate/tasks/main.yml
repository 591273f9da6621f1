# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Check the variables
  ansible.builtin.import_tasks: prepare.yml
  vars:
    _migrate_entry: main

- name: Import from the source cluster
  ansible.builtin.import_tasks: import.yml
  vars:
    _migrate_from_file: false

- name: Sum up
  ansible.builtin.import_tasks: outcome.yml
