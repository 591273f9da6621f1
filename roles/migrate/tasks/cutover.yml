# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Check the variables
  ansible.builtin.import_tasks: prepare.yml
  vars:
    _migrate_entry: cutover

- name: Import from the source cluster, dormant
  ansible.builtin.import_tasks: import.yml
  vars:
    _migrate_from_file: false
    _migrate_cuts_over: true

- name: Sum up the import
  ansible.builtin.import_tasks: outcome.yml

- name: Move requests and schedules
  # A preview cannot look beyond a target that is yet to be written.
  when: not (ansible_check_mode and migrate_result.changed)
  vars:
    _migrate_last: "{{ _migrate_prepared.steps | last }}"
    _migrate_follows_import: true
  block:
    - name: Check the last step, and see how far each Service has come
      ansible.builtin.import_tasks: shift.yml
      vars:
        _migrate_percent: "{{ _migrate_last }}"
        _migrate_previews: true

    - name: Keep that
      ansible.builtin.set_fact:
        _migrate_progress: "{{ _migrate_shifted.services }}"

    - name: Take each step
      ansible.builtin.include_tasks: shift.yml
      loop: "{{ _migrate_prepared.steps[-1:] if ansible_check_mode else _migrate_prepared.steps }}"
      loop_control:
        loop_var: _migrate_percent
      vars:
        # A run that is repeated takes no Service back to an earlier step.
        _migrate_ahead: >-
          {{ [] if _migrate_percent == _migrate_last | int else
             _migrate_progress | selectattr('percent_before', 'ge', _migrate_percent) | list }}
      when: _migrate_ahead | length < _migrate_progress | length

    - name: Move the schedules
      ansible.builtin.include_tasks: hand_over.yml
      vars:
        _migrate_from: source
        _migrate_to: target
      when: _migrate_last | int == 100

    - name: Close with the last step
      ansible.builtin.set_fact:
        migrate_result: "{{ _migrate_shifted }}"

    - name: Sum up
      ansible.builtin.import_tasks: outcome.yml
