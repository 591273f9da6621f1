# SPDX-License-Identifier: GPL-3.0-or-later
---
# What configure.yml creates in AWX. Override any of it with -e.

knative_awx_organization: Default
knative_awx_project: Knative
knative_awx_inventory: Knative localhost
knative_awx_environment: Knative
# For a private repository, also name a credential in knative_awx_scm_credential.
knative_awx_scm_branch: main
# The standby sync deletes only what carries this name, so it never deletes what the other templates made.
knative_awx_standby_origin: primary
# The URL of a Pushgateway, to which every template then sends its metrics.
knative_awx_metrics: ""
# Built-in Kubernetes credentials, by name, for the templates that talk to one cluster. They take the place of ours.
knative_awx_source_token_credential: ""
knative_awx_target_token_credential: ""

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
    question_description: Names or globs between commas, such as cart or shop/cart. Empty means all.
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
  - &include_kinds
    variable: migrate_include_kinds
    question_name: Further kinds
    question_description: Between commas, such as NetworkPolicy,Deployment,Service.
    type: text
    required: false
    default: ""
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
    choices: [fail, rename, skip, replace]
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
  - &images
    variable: migrate_images
    question_name: Images
    question_description: Check that the target's registry has each image, or copy it there first.
    type: multiplechoice
    choices: [skip, check, copy]
    required: false
    default: skip
  - &hosts
    variable: migrate_hosts
    question_name: Targets
    question_description: A group of the inventory, with a host for each target.
    type: text
    required: true
    default: all
  - &serial
    variable: migrate_serial
    question_name: Targets at a time
    question_description: Such as 1, or 1,50%. Empty means all at once.
    type: text
    required: false
    default: ""
  - &traffic
    variable: migrate_traffic
    question_name: Traffic
    question_description: The source's split and tags, or all traffic to its latest code.
    type: multiplechoice
    choices: [source, latest]
    required: false
    default: source
  - &expect_plan
    variable: migrate_expect_plan
    question_name: Plan ID
    question_description: From a preview, or host=ID for each of many targets. Any other plan is refused. Empty means any plan.
    type: text
    required: false
    default: ""
  - &max_prune
    variable: migrate_max_prune
    question_name: Most Services to delete
    question_description: If the source has lost more than this since the last sync, nothing is written.
    type: integer
    required: false
    default: 10
    min: 0
    max: 100000
  - &file
    variable: migrate_file
    question_name: Backup
    question_description: Its folder in the repository of backups. The nightly backup's is knative-nightly.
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
  - &at
    variable: migrate_git_at
    question_name: Time of the backup
    question_description: Such as 2026-03-17, 2026-03-17T14:30Z or last tuesday. Empty means the newest.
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
  - &report
    variable: migrate_report
    question_name: Report
    question_description: A .html, .md or .json file in a folder that the execution pods mount.
    type: text
    required: false
    default: ""
  - &steps
    variable: migrate_steps
    question_name: Steps
    question_description: The shares of the requests that the target answers, in turn. Schedules move after 100.
    type: text
    required: false
    default: "10,50,100"
  - &forward_to
    variable: migrate_forward_to
    question_name: The target's public ingress
    question_description: A URL that the source's pods reach. Empty means each Service's URL at the target.
    type: text
    required: false
    default: ""
  - &forward_private_to
    variable: migrate_forward_private_to
    question_name: The target's cluster-local ingress
    question_description: A URL that the source's pods reach. Empty means that cluster-local Services are not shifted.
    type: text
    required: false
    default: ""
  - &forwarder_image
    variable: migrate_forwarder_image
    question_name: Image of Caddy
    question_description: Any image with caddy 2 on its PATH. Empty means Caddy's official image.
    type: text
    required: false
    default: ""
  - &source_is_down
    variable: migrate_source_is_down
    question_name: The source is down
    question_description: Answer yes to activate the target without switching the source off.
    type: multiplechoice
    choices: ["no", "yes"]
    required: false
    default: "no"
  - &target_is_down
    variable: migrate_target_is_down
    question_name: The target is down
    question_description: Answer yes to bring the schedules back without switching the target off.
    type: multiplechoice
    choices: ["no", "yes"]
    required: false
    default: "no"
  # Never in a workflow's survey: it writes without a plan that anybody could approve.
  - &release_holds
    variable: migrate_release_holds
    question_name: Only release holds
    question_description: Answer yes to import nothing, and to end the holds that a cancelled job left on these Services.
    type: multiplechoice
    choices: ["no", "yes"]
    required: false
    default: "no"

knative_awx_job_templates:
  - name: Knative assess
    description: Say what the source has, what blocks a migration to the target, and in which order to go.
    playbook: assess.yml
    credentials: [Knative source cluster, Knative target cluster]
    survey: [*namespaces, *names, *include, *include_kinds, *namespace_map, *image_map, *domain_map, *report]
  - name: Knative migrate
    description: Move Services from the source cluster to the target.
    playbook: migrate.yml
    credentials: [Knative source cluster, Knative target cluster]
    survey: [*namespaces, *names, *revisions, *include, *include_kinds, *namespace_map, *image_map, *domain_map,
             *images, *on_conflict, *start_pods, *expect_plan, *report, *release_holds]
  - name: Knative migrate to many targets
    description: Move Services from the source cluster to each cluster of an inventory.
    playbook: migrate.yml
    credentials: [Knative source cluster, Knative target cluster]
    for_many_targets: true
    # No maps and no report: an answer, even an empty one, would win over each host's own.
    survey: [*hosts, *serial, *namespaces, *names, *include, *traffic, *images, *expect_plan, *release_holds]
  - name: Knative standby sync
    description: Keep the target in step with the source, deletions included. Stops where somebody changed the target.
    playbook: migrate.yml
    credentials: [Knative source cluster, Knative target cluster]
    variables:
      migrate_origin: "{{ knative_awx_standby_origin }}"
      migrate_dormant: true
      migrate_prune: true
      migrate_on_conflict: replace
      migrate_on_target_changed: fail
    survey: [*namespaces, *names, *revisions, *include, *include_kinds, *namespace_map, *image_map, *domain_map,
             *images, *start_pods, *max_prune, *report]
  - name: Knative cut over
    description: Move live requests to the target by steps, and then the schedules.
    playbook: cutover.yml
    credentials: [Knative source cluster, Knative target cluster]
    survey: [*namespaces, *names, *include, *include_kinds, *namespace_map, *image_map, *domain_map, *images, *steps,
             *forward_to, *forward_private_to, *forwarder_image, *expect_plan, *report]
  - name: Knative roll back
    description: Move requests and schedules back to the source. Give the answers that the cut-over had.
    playbook: rollback.yml
    credentials: [Knative source cluster, Knative target cluster]
    survey: [*namespaces, *names, *include, *include_kinds, *namespace_map, *domain_map, *target_is_down, *report]
  - name: Knative activate
    description: Fail over. Switch event sources and CronJobs off at the source, and on at the target.
    playbook: activate.yml
    credentials: [Knative source cluster, Knative target cluster]
    survey: [*namespaces, *names, *include_kinds, *namespace_map, *domain_map, *source_is_down, *expect_plan, *report]
  - name: Knative status
    description: Say where each Service's requests go, where each schedule is active, and what to run next.
    playbook: status.yml
    credentials: [Knative source cluster, Knative target cluster]
    survey: [*namespaces, *names, *include, *include_kinds, *namespace_map, *domain_map, *report]
  - name: Knative backup
    description: Commit the source's Services to the repository of backups.
    playbook: backup.yml
    credentials: [Knative source cluster]
    token_credential: "{{ knative_awx_source_token_credential }}"
    uses_backups: true
    survey: [*file, *namespaces, *names, *revisions, *include, *include_kinds, *recipients, *report]
  - name: Knative restore
    description: Restore a backup on the target cluster.
    playbook: restore.yml
    credentials: [Knative target cluster]
    token_credential: "{{ knative_awx_target_token_credential }}"
    uses_backups: true
    survey: [*file, *version, *at, *identity, *namespaces, *names, *namespace_map, *image_map, *domain_map,
             *on_conflict, *start_pods, *expect_plan, *report, *release_holds]
  - name: Knative drill
    description: Restore a backup into scratch namespaces at the target, time that, and remove the copy.
    playbook: drill.yml
    credentials: [Knative target cluster]
    token_credential: "{{ knative_awx_target_token_credential }}"
    uses_backups: true
    survey: [*file, *version, *at, *identity, *namespaces, *names, *namespace_map, *image_map, *forwarder_image,
             *expect_plan, *report]
  - name: Knative verify
    description: Compare the target cluster with a backup.
    playbook: verify.yml
    credentials: [Knative target cluster]
    token_credential: "{{ knative_awx_target_token_credential }}"
    uses_backups: true
    survey: [*file, *version, *at, *identity, *namespaces, *names, *namespace_map, *image_map, *domain_map, *report]

# Answers to the surveys, such as {migrate_namespaces: "shop,blog"}. A schedule without any is turned off.
knative_awx_nightly_answers: {}
knative_awx_standby_answers: {}
knative_awx_drill_answers: {}
knative_awx_schedules:
  - name: Knative nightly backup
    template: Knative backup
    rrule: DTSTART:20260101T020000Z RRULE:FREQ=DAILY;INTERVAL=1
    # A folder of its own: a backup of another selection would mix with this one.
    answers: "{{ {'migrate_file': 'knative-nightly'} | combine(knative_awx_nightly_answers) }}"
    paused: "{{ knative_awx_nightly_answers | length == 0 }}"
  - name: Knative weekly drill
    template: Knative drill
    rrule: DTSTART:20260104T040000Z RRULE:FREQ=WEEKLY;INTERVAL=1
    answers: "{{ {'migrate_file': 'knative-nightly'} | combine(knative_awx_drill_answers) }}"
    paused: "{{ knative_awx_drill_answers | length == 0 }}"
  - name: Knative nightly standby sync
    template: Knative standby sync
    rrule: DTSTART:20260101T030000Z RRULE:FREQ=DAILY;INTERVAL=1
    answers: "{{ knative_awx_standby_answers }}"
    paused: "{{ knative_awx_standby_answers | length == 0 }}"

knative_awx_workflows:
  - name: Knative migrate with approval
    description: Show the plan, wait for a person, then carry out that plan and no other.
    # The preview leaves its plan_id as an artifact, which AWX hands through the approval to the migration.
    variables:
      migrate_require_preview: true
    survey: [*namespaces, *names, *revisions, *include, *include_kinds, *namespace_map, *image_map, *domain_map,
             *images, *on_conflict, *start_pods, *report]
    # A node comes after those that it leads to.
    nodes:
      - identifier: migrate
        template: Knative migrate
      - identifier: approval
        approval:
          name: Approve the Knative migration
          description: Read the output of the preview job first.
          timeout: 86400
        success_nodes: [migrate]
      - identifier: preview
        template: Knative migrate
        job_type: check
        diff_mode: true
        success_nodes: [approval]
