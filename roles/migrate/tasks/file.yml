# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Require the backup's name
  ansible.builtin.fail:
    msg: Set migrate_file to the backup's file or folder, as in -e migrate_file=shop.yaml.
  when: not _migrate_has_file

- name: Fetch the backups from git
  ansible.builtin.include_tasks: git_clone.yml
  when: _migrate_in_git
