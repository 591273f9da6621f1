# SPDX-License-Identifier: GPL-3.0-or-later
---
# The module's task lets a failure with outcomes pass. Ansible would print all of it as one line, and drop its diff.
- name: Mark the result as failed
  ansible.builtin.set_fact:
    migrate_result: "{{ migrate_result | combine({'failed': true}) }}"
  when: migrate_result.msg is defined

# Not under the name migrate_result: a workflow hands artifacts to its next job as extra variables, which win.
- name: Keep the summary as the job's artifacts
  ansible.builtin.set_stats:
    aggregate: false
    data:
      migrate_summary: "{{ migrate_result.summary }}"
      migrate_table: "{{ _migrate_table }}"

- name: Show the outcome
  ansible.builtin.debug:
    msg: "{{ _migrate_table }}"

- name: Fail with the reason
  ansible.builtin.fail:
    msg: "{{ migrate_result.msg }}"
  when: migrate_result is failed
