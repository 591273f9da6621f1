# SPDX-License-Identifier: GPL-3.0-or-later
---
# The module's task lets a failure pass. Ansible would print the whole result as one line, and drop its diff.
- name: Mark the result as failed
  ansible.builtin.set_fact:
    migrate_result: "{{ migrate_result | combine({'failed': true}) }}"

- name: Fail the run
  knops.knative._fail:
    msg: "{{ 'The run failed for the reasons above.' if 'summary' in migrate_result else migrate_result.msg }}"
