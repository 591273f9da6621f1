# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Check the variables
  ansible.builtin.import_tasks: spelling.yml

- name: Verify
  vars:
    _migrate_from_file: "{{ _migrate_has_file or _migrate_in_git }}"
  block:
    - name: Require something to compare with
      ansible.builtin.fail:
        msg: >-
          There is nothing to compare the target with.
          Set migrate_file, or name the source with migrate_source_context or migrate_source_kubeconfig.
      when: not (_migrate_from_file or _migrate_source or _migrate_target)

    - name: Find the file
      ansible.builtin.import_tasks: file.yml
      when: _migrate_from_file

    - name: Compare
      ansible.builtin.import_tasks: compare.yml
  always:
    - name: Clean up
      ansible.builtin.import_tasks: git_remove.yml

- name: Sum up
  ansible.builtin.import_tasks: outcome.yml
