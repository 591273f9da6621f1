# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Restore into scratch namespaces, and remove them
  knops.knative._drill:
    src: "{{ _migrate_path }}"
    namespaces: "{{ migrate_namespaces | knops.knative.option(omit, 'list') }}"
    names: "{{ migrate_names | knops.knative.option(omit, 'list') }}"
    exclude: "{{ migrate_exclude | knops.knative.option(omit, 'list') }}"
    label_selectors: "{{ migrate_label_selectors | knops.knative.option(omit, 'list') }}"
    query: "{{ migrate_query | knops.knative.option(omit) }}"
    include: "{{ migrate_include | knops.knative.option(omit, 'list') }}"
    include_kinds: "{{ migrate_include_kinds | knops.knative.option(omit, 'list') }}"
    with_dependencies: "{{ migrate_with_dependencies | knops.knative.option(omit) }}"
    identity: "{{ migrate_identity | knops.knative.option(omit, 'path_or_text') }}"
    namespace_map: "{{ migrate_namespace_map | knops.knative.option(omit, 'map') }}"
    name_map: "{{ migrate_name_map | knops.knative.option(omit, 'map') }}"
    image_map: "{{ migrate_image_map | knops.knative.option(omit, 'map') }}"
    domain_map: "{{ migrate_domain_map | knops.knative.option(omit, 'map') }}"
    patches: "{{ migrate_patches | knops.knative.option(omit, 'documents') }}"
    traffic: "{{ migrate_traffic | knops.knative.option(omit) }}"
    pin_digests: "{{ migrate_pin_digests | knops.knative.option(omit) }}"
    on_operator_owned: "{{ migrate_on_operator_owned | knops.knative.option(omit) }}"
    origin: "{{ migrate_origin | knops.knative.option(omit) }}"
    checks: "{{ migrate_checks | knops.knative.option(omit, 'documents') }}"
    wait_timeout: "{{ migrate_wait_timeout | knops.knative.option(omit) }}"
    concurrency: "{{ migrate_concurrency | knops.knative.option(omit) }}"
    report: "{{ _migrate_prepared.report or omit }}"
    network: "{{ migrate_drill_network | knops.knative.option(omit) }}"
  module_defaults:
    knops.knative._drill: "{{ _migrate_target }}"
  register: migrate_result
  # outcome.yml raises the failures that a module reports. Only a crash ends the run here.
  failed_when: migrate_result.module_stderr is defined
