# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Check the variables
  ansible.builtin.import_tasks: spelling.yml

- name: Restore
  block:
    - name: Find the file
      ansible.builtin.import_tasks: file.yml

    - name: Import from the file
      ansible.builtin.import_tasks: import.yml
      vars:
        _migrate_from_file: true
  always:
    - name: Clean up
      ansible.builtin.import_tasks: git_remove.yml

- name: Sum up
  ansible.builtin.import_tasks: outcome.yml
