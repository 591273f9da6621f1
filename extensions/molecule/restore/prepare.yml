# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Prepare
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Fill the source
      ansible.builtin.import_tasks: ../shared/tasks/fill.yml

    - name: Read what it serves
      ansible.builtin.command: "{{ at_source }} {{ get_splits }}"
      register: splits
      changed_when: false

    - name: Make a folder for the backup
      ansible.builtin.file:
        path: "{{ scratch }}/files"
        state: directory
        mode: "0700"

    - name: Keep what it serves for the verify step
      ansible.builtin.copy:
        content: "{{ splits.stdout }}"
        dest: "{{ scratch }}/files/splits.txt"
        mode: "0600"

    - name: Back up
      ansible.builtin.import_role:
        name: knops.knative.migrate
        tasks_from: backup
      vars:
        migrate_file: "{{ scratch }}/files/services.yaml"

    - name: Lose the namespace
      ansible.builtin.command: "{{ at_source }} delete namespace {{ test_namespace }} --timeout=600s"
      changed_when: true
