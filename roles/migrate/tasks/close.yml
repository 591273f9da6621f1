# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Remove the clone
  ansible.builtin.file:
    path: "{{ _migrate_clone.path }}"
    state: absent
  when: _migrate_clone.path is defined
  check_mode: false
  diff: false
  changed_when: false

- name: Sum up
  when: migrate_result.summary is defined
  block:
    # Not under the name migrate_result: a workflow hands artifacts to its next job as extra variables, which win.
    - name: Keep the summary as the job's artifacts
      ansible.builtin.set_stats:
        aggregate: false
        data:
          migrate_summary: "{{ migrate_result.summary }}"
          migrate_table: "{{ migrate_result | knops.knative.table }}"

    - name: Show the outcome
      ansible.builtin.debug:
        msg: "{{ migrate_result | knops.knative.table }}"
