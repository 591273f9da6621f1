# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: "{{ 'Check the shift' if _migrate_previews | default(false) else 'Shift the requests' }}"
  knops.knative.kn_shift:
    target: "{{ _migrate_target }}"
    percent: "{{ _migrate_percent }}"
    namespaces: "{{ migrate_namespaces | knops.knative.option(omit, 'list') }}"
    names: "{{ migrate_names | knops.knative.option(omit, 'list') }}"
    exclude: >-
      {{ migrate_exclude | knops.knative.option([], 'list') + _migrate_ahead | default([]) | map(attribute='namespace')
         | zip(_migrate_ahead | default([]) | map(attribute='name')) | map('join', '/') | list }}
    label_selectors: "{{ migrate_label_selectors | knops.knative.option(omit, 'list') }}"
    query: "{{ migrate_query | knops.knative.option(omit) }}"
    all_namespaces: "{{ migrate_all_namespaces | knops.knative.option(omit) }}"
    revisions: "{{ migrate_revisions | knops.knative.option(omit) }}"
    include: "{{ migrate_include | knops.knative.option(omit, 'list') }}"
    include_kinds: "{{ migrate_include_kinds | knops.knative.option(omit, 'list') }}"
    with_dependencies: "{{ migrate_with_dependencies | knops.knative.option(omit) }}"
    namespace_map: "{{ migrate_namespace_map | knops.knative.option(omit, 'map') }}"
    name_map: "{{ migrate_name_map | knops.knative.option(omit, 'map') }}"
    image_map: "{{ migrate_image_map | knops.knative.option(omit, 'map') }}"
    domain_map: "{{ migrate_domain_map | knops.knative.option(omit, 'map') }}"
    patches: "{{ migrate_patches | knops.knative.option(omit, 'documents') }}"
    rewrite_references: "{{ migrate_rewrite_references | knops.knative.option(omit) }}"
    traffic: "{{ migrate_traffic | knops.knative.option(omit) }}"
    pin_digests: "{{ migrate_pin_digests | knops.knative.option(omit) }}"
    checks: "{{ migrate_checks | knops.knative.option(omit, 'documents') }}"
    forward_to: "{{ migrate_forward_to | knops.knative.option(omit) }}"
    forward_private_to: "{{ migrate_forward_private_to | knops.knative.option(omit) }}"
    forwarder_image: "{{ migrate_forwarder_image | knops.knative.option(omit) }}"
    watch_seconds: "{{ migrate_watch_seconds | knops.knative.option(omit) }}"
    max_error_percent: "{{ migrate_max_error_percent | knops.knative.option(omit) }}"
    wait_timeout: "{{ migrate_wait_timeout | knops.knative.option(omit) }}"
    report: "{{ _migrate_prepared.report or omit }}"
  module_defaults:
    group/knops.knative.knative: "{{ _migrate_source }}"
  check_mode: "{{ ansible_check_mode or _migrate_previews | default(false) }}"
  register: _migrate_shifted
  changed_when: _migrate_shifted.changed | default(false) and not _migrate_previews | default(false)
  failed_when: _migrate_shifted.module_stderr is defined

- name: Stop here unless that went well
  ansible.builtin.include_tasks: stop.yml
  vars:
    _migrate_failed: "{{ _migrate_shifted }}"
  when: _migrate_shifted.msg is defined
