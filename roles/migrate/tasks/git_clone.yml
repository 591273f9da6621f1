# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Refuse a password in the repository's URL
  ansible.builtin.fail:
    msg: >-
      migrate_git_repository holds a user or a token, which git and Ansible would print.
      Use an SSH key or a git credential helper instead.
  when: migrate_git_repository is search('(?i)^\s*(https?://[^/]*|\w+://[^/]*:[^/]*)@')

- name: Refuse a path outside the repository
  ansible.builtin.fail:
    msg: With migrate_git_repository, migrate_file is a path inside the repository, such as clusters/prod.
  when: migrate_file | string | trim is search('^[/~$]|(^|/)\.(\.|git)(/|$)')

- name: Fetch the repository, also in check mode
  check_mode: false
  environment:
    GIT_TERMINAL_PROMPT: "0"
  block:
    - name: Make a folder for the clone
      ansible.builtin.tempfile:
        state: directory
        prefix: knative-backups-
      register: _migrate_clone
      changed_when: false

    # The git module cannot clone a repository that is still empty.
    - name: Clone the repository
      ansible.builtin.command:
        argv:
          - git
          - clone
          - --quiet
          - --
          - "{{ migrate_git_repository | knops.knative.option('', 'path_or_text') }}"
          - "{{ _migrate_clone.path }}"
        expand_argument_vars: false
      changed_when: false

    - name: Go to the version
      ansible.builtin.command:
        argv: [git, checkout, --quiet, "{{ migrate_git_version | string | trim }}", --]
        chdir: "{{ _migrate_clone.path }}"
        expand_argument_vars: false
      when: migrate_git_version | knops.knative.option('') != ''
      changed_when: false
