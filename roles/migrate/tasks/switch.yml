# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: "Switch the {{ _migrate_side ~ (', as a preview' if _migrate_previews | default(false) else '') }}"
  knops.knative.kn_activate:
    state: "{{ _migrate_wanted }}"
    namespaces: "{{ _migrate_selection.namespaces or omit }}"
    names: "{{ _migrate_selection.names or omit }}"
    exclude: "{{ _migrate_selection.exclude or omit }}"
    label_selectors: "{{ migrate_label_selectors | knops.knative.option(omit, 'list') }}"
    query: "{{ migrate_query | knops.knative.option(omit) }}"
    all_namespaces: "{{ migrate_all_namespaces | knops.knative.option(omit) }}"
    with_dependencies: "{{ migrate_with_dependencies | knops.knative.option(omit) }}"
    # A cut-over switches only what its import has taken along.
    include: "{{ migrate_include | knops.knative.option([] if _migrate_follows_import is defined else omit, 'list') }}"
    include_kinds: "{{ migrate_include_kinds | knops.knative.option([], 'list') + _migrate_more_kinds | default([]) }}"
    wait_timeout: "{{ migrate_wait_timeout | knops.knative.option(omit) }}"
    report: "{{ omit if _migrate_side == 'source' or _migrate_follows_import is defined else _migrate_prepared.report or omit }}"
  vars:
    _migrate_selection: "{{ _migrate_prepared.selection[_migrate_side] }}"
  module_defaults:
    group/knops.knative.knative: "{{ _migrate_source if _migrate_side == 'source' else _migrate_target }}"
  check_mode: "{{ ansible_check_mode or _migrate_previews | default(false) }}"
  register: _migrate_switched
  changed_when: _migrate_switched.changed | default(false) and not _migrate_previews | default(false)
  failed_when: _migrate_switched.module_stderr is defined

- name: Stop here unless that went well
  ansible.builtin.include_tasks: stop.yml
  vars:
    _migrate_failed: "{{ _migrate_switched }}"
  when: _migrate_switched.msg is defined and not _migrate_may_fail | default(false)
