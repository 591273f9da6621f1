# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Check the variables
  ansible.builtin.import_tasks: prepare.yml
  vars:
    _migrate_entry: rollback

- name: Move requests and schedules back
  vars:
    _migrate_follows_import: true
  block:
    - name: Take the requests back
      ansible.builtin.import_tasks: shift.yml
      vars:
        _migrate_percent: 0

    - name: Take the schedules back
      ansible.builtin.import_tasks: hand_over.yml
      vars:
        _migrate_from: target
        _migrate_to: source

    - name: Close with the requests
      ansible.builtin.set_fact:
        migrate_result: "{{ _migrate_shifted }}"

    - name: Sum up
      ansible.builtin.import_tasks: outcome.yml
