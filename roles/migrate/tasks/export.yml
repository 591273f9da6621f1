# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Export the Services
  knops.knative.kn_export:
    dest: "{{ _migrate_path }}"
    layout: "{{ migrate_layout | knops.knative.option('tree' if _migrate_in_git else omit) }}"
    format: "{{ migrate_format | knops.knative.option(omit) }}"
    namespaces: "{{ migrate_namespaces | knops.knative.option(omit, 'list') }}"
    names: "{{ migrate_names | knops.knative.option(omit, 'list') }}"
    exclude: "{{ migrate_exclude | knops.knative.option(omit, 'list') }}"
    label_selectors: "{{ migrate_label_selectors | knops.knative.option(omit, 'list') }}"
    query: "{{ migrate_query | knops.knative.option(omit) }}"
    all_namespaces: "{{ migrate_all_namespaces | knops.knative.option(omit) }}"
    revisions: "{{ migrate_revisions | knops.knative.option(omit) }}"
    include: "{{ migrate_include | knops.knative.option(omit, 'list') }}"
    include_kinds: "{{ migrate_include_kinds | knops.knative.option(omit, 'list') }}"
    with_dependencies: "{{ migrate_with_dependencies | knops.knative.option(omit) }}"
    recipients: "{{ migrate_recipients | knops.knative.option(omit, 'list') }}"
    plaintext_secrets: "{{ migrate_plaintext_secrets | knops.knative.option(omit) }}"
    report: "{{ _migrate_prepared.report or omit }}"
  module_defaults:
    group/knops.knative.knative: "{{ _migrate_source }}"
  register: migrate_result
  # outcome.yml raises the failures that a module reports. Only a crash ends the run here.
  failed_when: migrate_result.module_stderr is defined
