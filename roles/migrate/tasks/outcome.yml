# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Show the outcome
  knops.knative._outcome:
    sum_up: "{{ _migrate_sum_up | default(false) }}"
    warnings: "{{ migrate_result.warnings | default([]) }}"
    # Of a cut-over's plans, that of its import is the one to approve.
    is_approved: "{{ _migrate_follows_import is undefined }}"
    stops_early: "{{ migrate_max_fail_percentage | knops.knative.option('') != '' }}"
  # The tables come in the order of the hosts, and their sum last.
  throttle: 1

- name: Stop here unless all went well
  ansible.builtin.include_tasks: failure.yml
  when: migrate_result.msg is defined
