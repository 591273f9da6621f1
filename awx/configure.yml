# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Set up AWX for Knative migrations and backups
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files:
    - definitions.yml
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    knative_awx_required: [knative_awx_scm_url, knative_awx_image, knative_awx_backups_url]
    knative_awx_missing: "{{ knative_awx_required | reject('in', query('ansible.builtin.varnames', '^knative_awx_')) }}"
  tasks:
    - name: Require what has no default
      ansible.builtin.fail:
        msg: Set {{ knative_awx_missing | join(', ') }}. docs/awx.md says what each is.
      when: knative_awx_missing | length > 0

    - name: Create the credential types
      awx.awx.credential_type:
        name: "{{ item.name }}"
        description: The {{ item.side }} of the knops.knative playbooks.
        kind: cloud
        inputs: "{{ item.inputs }}"
        injectors: "{{ item.injectors }}"
      loop: "{{ knative_awx_credential_types }}"
      loop_control: &by_name
        label: "{{ item.name }}"

    # Kubeconfigs are entered in AWX, so none passes through here, and a later run leaves them alone.
    - name: Create an empty credential of each type
      awx.awx.credential:
        name: "{{ item.name }}"
        credential_type: "{{ item.name }}"
        organization: "{{ knative_awx_organization }}"
        state: exists
      loop: "{{ knative_awx_credential_types }}"
      loop_control: *by_name

    - name: Create the execution environment
      awx.awx.execution_environment:
        name: "{{ knative_awx_environment }}"
        organization: "{{ knative_awx_organization }}"
        image: "{{ knative_awx_image }}"

    - name: Create the project
      awx.awx.project:
        name: "{{ knative_awx_project }}"
        organization: "{{ knative_awx_organization }}"
        scm_type: git
        scm_url: "{{ knative_awx_scm_url }}"
        scm_branch: "{{ knative_awx_scm_branch }}"
        credential: "{{ knative_awx_scm_credential | default(omit) }}"
        update_project: true
        wait: true

    - name: Create the inventory
      awx.awx.inventory:
        name: "{{ knative_awx_inventory }}"
        organization: "{{ knative_awx_organization }}"

    - name: Put localhost in the inventory
      awx.awx.host:
        name: localhost
        inventory: "{{ knative_awx_inventory }}"

    - name: Create the job templates
      awx.awx.job_template:
        name: "{{ item.name }}"
        description: "{{ item.description }}"
        organization: "{{ knative_awx_organization }}"
        project: "{{ knative_awx_project }}"
        playbook: "{{ item.playbook }}"
        inventory: "{{ knative_awx_inventory }}"
        execution_environment: "{{ knative_awx_environment }}"
        credentials: "{{ [cluster_credentials, git_credentials if item.uses_backups | default(false) else []] | flatten }}"
        extra_vars: >-
          {{ item.variables | default({}) | combine(metrics, git_variables if item.uses_backups | default(false) else {}) }}
        # Only a survey's variables: any other could switch off a guard, or name another cluster.
        ask_variables_on_launch: false
        # The workflow's preview needs these two.
        ask_job_type_on_launch: true
        ask_diff_mode_on_launch: true
        ask_credential_on_launch: true
        ask_inventory_on_launch: &for_many_targets "{{ item.for_many_targets | default(false) }}"
        ask_limit_on_launch: *for_many_targets
        ask_forks_on_launch: *for_many_targets
        ask_job_slice_count_on_launch: *for_many_targets
        survey_enabled: true
        survey_spec: &survey
          name: "{{ item.name }}"
          description: "{{ item.description }}"
          spec: "{{ item.survey }}"
      vars:
        cluster_credentials: "{{ [item.token_credential] if item.token_credential | default('') else item.credentials }}"
        metrics: "{{ {'migrate_metrics': knative_awx_metrics} if knative_awx_metrics else {} }}"
        git_variables:
          migrate_git_repository: "{{ knative_awx_backups_url }}"
        git_credentials: "{{ [knative_awx_backups_credential | default('')] | select | list }}"
      loop: "{{ knative_awx_job_templates }}"
      loop_control: *by_name

    - name: Create the schedules
      awx.awx.schedule:
        name: "{{ item.name }}"
        organization: "{{ knative_awx_organization }}"
        unified_job_template: "{{ item.template }}"
        rrule: "{{ item.rrule }}"
        extra_data: "{{ item.answers }}"
        # Never true: a schedule that somebody turned off for a fail-over must stay off.
        enabled: "{{ false if item.paused | default(false) else omit }}"
      loop: "{{ knative_awx_schedules }}"
      loop_control: *by_name

    - name: Create the workflows
      awx.awx.workflow_job_template:
        name: "{{ item.name }}"
        description: "{{ item.description }}"
        organization: "{{ knative_awx_organization }}"
        extra_vars: "{{ item.variables | default({}) }}"
        ask_variables_on_launch: false
        survey_enabled: true
        survey_spec: *survey
      loop: "{{ knative_awx_workflows }}"
      loop_control: *by_name

    # Not as workflow_nodes above, which reports a change for an approval in every run.
    - name: Create their nodes
      awx.awx.workflow_job_template_node:
        workflow_job_template: "{{ item.0.name }}"
        organization: "{{ knative_awx_organization }}"
        lookup_organization: "{{ knative_awx_organization }}"
        identifier: "{{ item.1.identifier }}"
        unified_job_template: "{{ item.1.template | default(omit) }}"
        approval_node: "{{ item.1.approval | default(omit) }}"
        job_type: "{{ item.1.job_type | default(omit) }}"
        diff_mode: "{{ item.1.diff_mode | default(omit) }}"
        success_nodes: "{{ item.1.success_nodes | default([]) }}"
      loop: "{{ knative_awx_workflows | subelements('nodes') }}"
      loop_control:
        label: "{{ item.0.name }}: {{ item.1.identifier }}"
