# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Check the variables
  ansible.builtin.import_tasks: spelling.yml

- name: Back up
  block:
    - name: Find the file
      ansible.builtin.import_tasks: file.yml

    - name: Export to the file
      ansible.builtin.import_tasks: export.yml

    - name: Keep the backup in git
      ansible.builtin.include_tasks: git_push.yml
      when: _migrate_in_git and not ansible_check_mode
  always:
    - name: Clean up
      ansible.builtin.import_tasks: git_remove.yml

- name: Sum up
  ansible.builtin.import_tasks: outcome.yml
