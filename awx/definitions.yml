# SPDX-License-Identifier: GPL-3.0-or-later
---
# What configure.yml creates in AWX. Override any of it with -e.

knative_awx_organization: Default
knative_awx_project: Knative
knative_awx_inventory: Knative localhost
knative_awx_environment: Knative
knative_awx_scm_branch: main

# A job template takes one credential of each type, so each side has a type of its own.
knative_awx_credential_types:
  - name: Knative source cluster
    side: source
    inputs: &kubeconfig
      fields:
        - id: kubeconfig
          label: Kubeconfig
          type: string
          secret: true
          multiline: true
          help_text: A kubeconfig with its certificates embedded. Its current context is used.
      required: [kubeconfig]
    injectors:
      file:
        template: !unsafe "{{ kubeconfig }}"
      extra_vars:
        migrate_source_kubeconfig: !unsafe "{{ tower.filename }}"
  - name: Knative target cluster
    side: target
    inputs: *kubeconfig
    injectors:
      file:
        template: !unsafe "{{ kubeconfig }}"
      extra_vars:
        migrate_target_kubeconfig: !unsafe "{{ tower.filename }}"

knative_awx_questions:
  - &namespaces
    variable: migrate_namespaces
    question_name: Namespaces
    question_description: Between commas, by their names at the source. Empty means the kubeconfig's, or all in the backup.
    type: text
    required: false
    default: ""
  - &names
    variable: migrate_names
    question_name: Services
    question_description: Names or globs, between commas. Empty means all.
    type: text
    required: false
    default: ""
  - &revisions
    variable: migrate_revisions
    question_name: Revisions
    question_description: Those that traffic needs, or all.
    type: multiplechoice
    choices: [routed, all]
    required: false
    default: routed
  - &include
    variable: migrate_include
    question_name: Take along
    question_description: Only what the Services use is taken.
    type: multiselect
    choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings, eventing]
    required: false
    default: "configmaps\nserviceaccounts"
  - &namespace_map
    variable: migrate_namespace_map
    question_name: Rename namespaces
    question_description: old=new, one on each line.
    type: textarea
    required: false
    default: ""
  - &image_map
    variable: migrate_image_map
    question_name: Change registries
    question_description: old.example.com/team=new.example.com/team, one on each line.
    type: textarea
    required: false
    default: ""
  - &domain_map
    variable: migrate_domain_map
    question_name: Change domains
    question_description: old.example.com=new.example.com, one on each line.
    type: textarea
    required: false
    default: ""
  - &on_conflict
    variable: migrate_on_conflict
    question_name: Where other content has taken a name
    question_description: With fail, nothing is written.
    type: multiplechoice
    choices: [fail, rename, skip]
    required: false
    default: fail
  - &start_pods
    variable: migrate_start_pods
    question_name: Start pods
    question_description: Answer no for a standby cluster that allows a zero initial scale.
    type: multiplechoice
    choices: ["yes", "no"]
    required: false
    default: "yes"
  - &file
    variable: migrate_file
    question_name: Backup
    question_description: Its folder in the repository of backups.
    type: text
    required: false
    default: knative
  - &version
    variable: migrate_git_version
    question_name: Version of the backup
    question_description: A branch, tag or commit. Empty means the newest.
    type: text
    required: false
    default: ""
  - &recipients
    variable: migrate_recipients
    question_name: Seal Secrets for
    question_description: age public keys, one on each line. Needed to take Secrets.
    type: textarea
    required: false
    default: ""
  - &identity
    variable: migrate_identity
    question_name: Key for Secrets
    question_description: The age private key. Needed where the backup has sealed Secrets.
    type: password
    required: false
    default: ""

knative_awx_job_templates:
  - name: Knative migrate
    description: Move Services from the source cluster to the target.
    playbook: migrate.yml
    credentials: [Knative source cluster, Knative target cluster]
    survey: &migration
      [*namespaces, *names, *revisions, *include, *namespace_map, *image_map, *domain_map, *on_conflict, *start_pods]
  - name: Knative backup
    description: Commit the source's Services to the repository of backups.
    playbook: backup.yml
    credentials: [Knative source cluster]
    uses_backups: true
    survey: [*file, *namespaces, *names, *revisions, *include, *recipients]
  - name: Knative restore
    description: Restore a backup on the target cluster.
    playbook: restore.yml
    credentials: [Knative target cluster]
    uses_backups: true
    survey:
      [*file, *version, *identity, *namespaces, *names, *namespace_map, *image_map, *domain_map, *on_conflict, *start_pods]
  - name: Knative verify
    description: Compare the target cluster with a backup.
    playbook: verify.yml
    credentials: [Knative target cluster]
    uses_backups: true
    survey: [*file, *version, *identity, *namespaces, *names, *namespace_map, *image_map, *domain_map]

# Answers to the backup's survey, such as {migrate_namespaces: "shop,blog"}.
knative_awx_nightly_answers: {}
knative_awx_schedules:
  - name: Knative nightly backup
    template: Knative backup
    rrule: DTSTART:20260101T020000Z RRULE:FREQ=DAILY;INTERVAL=1
    answers: "{{ knative_awx_nightly_answers }}"

knative_awx_workflows:
  - name: Knative migrate with approval
    description: Show the plan, wait for a person, then migrate.
    survey: *migration
    nodes:
      - identifier: preview
        unified_job_template: &migrate
          type: job_template
          name: Knative migrate
          organization:
            name: "{{ knative_awx_organization }}"
        job_type: check
        diff_mode: true
        related:
          success_nodes:
            - identifier: approval
      - identifier: approval
        unified_job_template:
          type: workflow_approval
          name: Approve the Knative migration
          description: Read the output of the preview job first.
          timeout: 86400
        related:
          success_nodes:
            - identifier: migrate
      - identifier: migrate
        unified_job_template: *migrate
