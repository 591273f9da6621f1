# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Check the variables
  knops.knative._prepare:
    entry: "{{ _migrate_entry }}"
    # Ansible ignores a variable that nobody reads, and a misspelt context would mean the current one.
    misspelt: "{{ _migrate_misspelt }}"
    names_source: "{{ _migrate_source | length > 0 }}"
    names_target: "{{ _migrate_target | length > 0 }}"
    hosts: "{{ migrate_hosts }}"
    file: "{{ migrate_file }}"
    git_repository: "{{ migrate_git_repository }}"
    git_at: "{{ migrate_git_at }}"
    report: "{{ migrate_report }}"
    expect_plan: "{{ migrate_expect_plan }}"
    require_preview: "{{ migrate_require_preview }}"
  register: _migrate_prepared
