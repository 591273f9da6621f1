# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Fetch the backup from git
  knops.knative._git:
    step: read
    repository: "{{ migrate_git_repository | knops.knative.option('', 'path_or_text') }}"
    path: "{{ _migrate_path_in_git }}"
    version: "{{ migrate_git_version | knops.knative.option(omit) }}"
    at: "{{ migrate_git_at | knops.knative.option(omit) }}"
  register: _migrate_clone

- name: Use the clone
  block:
    - name: Read the backup
      ansible.builtin.include_tasks: "{{ _migrate_reader }}"
  always:
    - name: Clean up
      ansible.builtin.import_tasks: git_remove.yml
