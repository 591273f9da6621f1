# SPDX-License-Identifier: GPL-3.0-or-later
---
_migrate_source: >-
  {{ migrate_source | knops.knative.connection(migrate_source_kubeconfig, migrate_source_context, side='source') }}
_migrate_target: >-
  {{ migrate_target | knops.knative.connection(migrate_target_kubeconfig, migrate_target_context, side='target') }}

_migrate_has_file: "{{ migrate_file | knops.knative.option('') != '' }}"
_migrate_in_git: "{{ migrate_git_repository | knops.knative.option('') != '' }}"
_migrate_path_in_git: "{{ migrate_file | string | trim }}"
_migrate_path: "{{ _migrate_clone.path if _migrate_in_git else migrate_file | knops.knative.option('', 'path') }}"

_migrate_known: "{{ lookup('ansible.builtin.file', role_path ~ '/defaults/main.yml') | from_yaml | list }}"
_migrate_misspelt: "{{ query('ansible.builtin.varnames', '^migrate_') | knops.knative.misspelt(_migrate_known) }}"
