# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Commit and push
  module_defaults:
    ansible.builtin.command:
      chdir: "{{ _migrate_clone.path }}"
      expand_argument_vars: false
  environment:
    GIT_TERMINAL_PROMPT: "0"
  block:
    # With --force, since a .gitignore must not keep a Service out of the backup.
    - name: Stage the backup
      ansible.builtin.command:
        argv: [git, add, --all, --force, --verbose, --, "{{ _migrate_path }}"]
      register: _migrate_staged
      changed_when: false

    - name: Commit what changed
      ansible.builtin.command:
        argv:
          - git
          - -c
          - user.name=knops.knative
          - -c
          - user.email=knops.knative@localhost
          - commit
          - --quiet
          - --message=Back up Knative Services to {{ migrate_file | string | trim }}
      when: _migrate_staged.stdout != ''
      changed_when: true

    - name: Push the commit
      ansible.builtin.command:
        argv: [git, push, --quiet, origin, HEAD]
      when: _migrate_staged.stdout != ''
      changed_when: true
