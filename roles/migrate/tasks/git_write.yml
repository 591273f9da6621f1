# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Fetch the backups from git
  knops.knative._git:
    step: open
    repository: "{{ migrate_git_repository | knops.knative.option('', 'path_or_text') }}"
    path: "{{ _migrate_path_in_git }}"
    version: "{{ migrate_git_version | knops.knative.option(omit) }}"
  register: _migrate_clone

- name: Use the clone
  block:
    - name: Export into it
      ansible.builtin.import_tasks: export.yml

    - name: Commit and push what changed
      knops.knative._git:
        step: push
        folder: "{{ _migrate_clone.folder }}"
        path: "{{ _migrate_path_in_git }}"
      when: migrate_result.msg is not defined
  always:
    - name: Clean up
      ansible.builtin.import_tasks: git_remove.yml
