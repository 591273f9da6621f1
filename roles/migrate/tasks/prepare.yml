# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Check the variables
  knops.knative._prepare:
    entry: "{{ _migrate_entry }}"
    # Ansible ignores a variable that nobody reads, and a misspelt context would mean the current one.
    misspelt: "{{ _migrate_misspelt }}"
    known: "{{ _migrate_known }}"
    in_our_playbook: "{{ _migrate_sum_up | default(false) }}"
    deletion:
      migrate_prune: "{{ migrate_prune }}"
      migrate_state: "{{ migrate_state }}"
      migrate_on_conflict: "{{ migrate_on_conflict }}"
      migrate_namespaces: "{{ migrate_namespaces }}"
      migrate_names: "{{ migrate_names }}"
      migrate_exclude: "{{ migrate_exclude }}"
      migrate_label_selectors: "{{ migrate_label_selectors }}"
      migrate_query: "{{ migrate_query }}"
    names_source: "{{ _migrate_source | length > 0 }}"
    names_target: "{{ _migrate_target | length > 0 }}"
    hosts: "{{ migrate_hosts }}"
    file: "{{ migrate_file }}"
    git_repository: "{{ migrate_git_repository }}"
    git_at: "{{ migrate_git_at }}"
    report: "{{ migrate_report }}"
    metrics: "{{ migrate_metrics }}"
    expect_plan: "{{ migrate_expect_plan }}"
    require_preview: "{{ migrate_require_preview }}"
    cutover:
      steps: "{{ migrate_steps }}"
      source_is_down: "{{ migrate_source_is_down }}"
      state: "{{ migrate_state }}"
      namespaces: "{{ migrate_namespaces }}"
      names: "{{ migrate_names }}"
      exclude: "{{ migrate_exclude }}"
      namespace_map: "{{ migrate_namespace_map }}"
      name_map: "{{ migrate_name_map }}"
  register: _migrate_prepared
