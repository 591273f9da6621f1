# SPDX-License-Identifier: GPL-3.0-or-later
---
# An unanswered survey question is an empty string, which Ansible refuses for bool, int and dict before the role's
# first task. So those are "raw", and "" is a choice. The module checks the value that the role makes of each.
argument_specs:
  main:
    short_description: Migrate Knative Services
    description:
      - Reads Services from the source cluster, restores them on the target and compares the two. The source is only read.
      - Nothing is written to disk but the report. The result is in C(migrate_result).
      - Each variable also takes a string, such as V(a,b) for a list, V(old=new) for a map and V(yes) for a boolean.
        An empty one is not set.
    author: knops.knative maintainers
    options:
      <<:
        - &source
          migrate_source_kubeconfig:
            description: Path or content of the source's kubeconfig.
            type: raw
          migrate_source_context:
            description: The source's context.
            type: str
          migrate_source:
            description: Any connection options of M(knops.knative.kn_export), for the source.
            type: raw
          migrate_all_namespaces:
            description: Whether to read every namespace of the source. No by default.
            type: raw
          migrate_revisions:
            description: Which Revisions to read. By default V(routed), those with traffic or a tag, and the latest.
            type: str
            choices: [routed, all, ""]
        - &target
          migrate_target_kubeconfig:
            description: Path or content of the target's kubeconfig.
            type: raw
          migrate_target_context:
            description: The target's context.
            type: str
          migrate_target:
            description: Any connection options of M(knops.knative.kn_import), for the target.
            type: raw
          migrate_namespace_map:
            description: Old namespace to new. V(*) matches every namespace.
            type: raw
          migrate_name_map:
            description: Old Service name to new.
            type: raw
          migrate_image_map:
            description: Old image prefix to new.
            type: raw
          migrate_domain_map:
            description: Old domain suffix to new, for DomainMappings.
            type: raw
          migrate_patches:
            description: Changes to the Services, as O(knops.knative.kn_import#module:patches) takes them.
            type: raw
          migrate_rewrite_references:
            description: Whether the maps also apply to addresses and images in env values, arguments and ConfigMaps.
            type: raw
          migrate_traffic:
            description: V(latest) takes only the latest Ready code, with all traffic and no tags. V(source) by default.
            type: str
            choices: [source, latest, ""]
          migrate_pin_digests:
            description: Whether to run the image digests that the source ran. Yes by default.
            type: raw
          migrate_on_operator_owned:
            description: What to do with a Service that an operator controlled at the source. V(skip) by default.
            type: str
            choices: [skip, detach, fail, ""]
          migrate_origin:
            description: A name for where imports come from. What an import makes carries it as a label.
            type: str
          migrate_checks:
            description: Requests that each Revision with traffic must answer, as O(knops.knative.kn_import#module:checks) takes them.
            type: raw
          migrate_ingress:
            description: The C(host:port) at which to send checks of a Service's own URL.
            type: str
        - &common
          migrate_hosts:
            description: For the playbooks, an inventory pattern. Each host is a cluster, with that host's variables.
            type: list
            elements: str
          migrate_metrics:
            description: For the playbooks, a file for node_exporter's textfile collector, or the URL of a Pushgateway.
            type: str
            version_added: 1.2.0
          migrate_serial:
            description: For the playbooks, how many hosts to take at a time, such as V(1) or V(1,50%).
            type: list
            elements: str
          migrate_max_fail_percentage:
            description: For the playbooks, start no further batch of hosts when more than this share of one has failed.
            type: raw
          migrate_namespaces:
            description: Namespaces to take Services from. By default the context's, or all that are in the backup.
            type: list
            elements: str
          migrate_names:
            description: Names or globs of the Services to take, each with or without C(NAMESPACE/) in front.
            type: list
            elements: str
          migrate_exclude:
            description: Names or globs of Services to leave out.
            type: list
            elements: str
          migrate_label_selectors:
            description: Label selectors that a Service must all match.
            type: list
            elements: str
          migrate_query:
            description: A JMESPath expression that is true for the Services to take.
            type: str
          migrate_include:
            description:
              - What to take besides the Services, of V(configmaps), V(serviceaccounts), V(secrets), V(volumeclaims),
                V(domainmappings) and V(eventing), or V(all). By default the first two from a cluster, and all from a file.
            type: list
            elements: str
          migrate_include_kinds:
            description: Further kinds to take from the selected namespaces, such as V(NetworkPolicy).
            type: list
            elements: str
          migrate_with_dependencies:
            description: Whether to add the Services that the selected ones call. No by default.
            type: raw
          migrate_report:
            description: A C(.json), C(.md) or C(.html) file to write a report to, also after a failure and in check mode.
            type: str
        - &planning
          migrate_create_namespace:
            description: Whether to create a namespace that the target lacks. Yes by default.
            type: raw
          migrate_on_conflict:
            description: What to do where other content has taken a name at the target. V(fail) by default.
            type: str
            choices: [fail, rename, skip, replace, ""]
          migrate_on_target_changed:
            description: What to do with what an import made and somebody has since changed at the target.
            type: str
            choices: [overwrite, keep, fail, ""]
          migrate_overwrite:
            description: Whether to replace ConfigMaps and the like that exist with other content. No by default.
            type: raw
          migrate_images:
            description: Whether to V(check) that each image exists where the target pulls it, or to V(copy) it there first.
            type: str
            choices: [skip, check, copy, ""]
          migrate_overwrite_tags:
            description: Whether copying may move a tag at the target registry that points to another image. No by default.
            type: raw
          migrate_insecure_registries:
            description: Registries to reach over plain HTTP.
            type: list
            elements: str
        - &import
          migrate_dormant:
            description: Whether event sources, CronJobs and DomainMappings arrive switched off. No by default.
            type: raw
          migrate_state:
            description: V(absent) deletes what imports of this origin made for the selected Services. V(present) by default.
            type: str
            choices: [present, absent, ""]
          migrate_prune:
            description: Whether to delete what imports of this origin made and the source no longer has. No by default.
            type: raw
          migrate_prune_kinds:
            description: Kinds that may be deleted although something outside the cluster may go with them.
            type: list
            elements: str
            version_added: 1.2.0
          migrate_max_prune:
            description: With more Services than this to delete, nothing is written. V(10) by default.
            type: raw
          migrate_expect_plan:
            description: Refuse any plan but the one with this C(plan_id). For many hosts, a map with one for each.
            type: raw
          migrate_require_preview:
            description: Whether to refuse any plan but the one that an earlier job of this workflow previewed.
            type: raw
          migrate_release_holds:
            description: Whether to end the holds of the selected Services as they stand, instead of importing.
            type: raw
          migrate_restart_pods:
            description: Whether to restart running pods whose ConfigMap or Secret this run changed. No by default.
            type: raw
          migrate_start_pods:
            description: Set to no to start no pod that Knative lets us avoid.
            type: raw
          migrate_wait:
            description: Whether to wait for each Route. Yes by default.
            type: raw
          migrate_wait_timeout:
            description: Seconds to wait for each Service.
            type: raw
          migrate_max_failures:
            description: Start no more Services once this many have failed.
            type: raw
          migrate_concurrency:
            description: How many Services to work on at once.
            type: raw
          migrate_max_waiting:
            description: How many Services that only wait do not count towards O(migrate_concurrency).
            type: raw
          migrate_verify:
            description: Whether to compare the target with what was imported. Yes by default.
            type: raw

  backup:
    short_description: Back up Knative Services
    description: Exports the source's Services to O(migrate_file). The result is in C(migrate_result).
    author: knops.knative maintainers
    options:
      <<:
        - *source
        - *common
        - &file
          migrate_file:
            description: The backup's file or folder. With O(migrate_git_repository), its path in that repository.
            type: str
          migrate_git_repository:
            description: URL of a git repository that keeps the backups. A backup that changed is committed and pushed.
            type: str
          migrate_git_version:
            description: The branch to use instead of the default one. For reading, also a tag or a commit.
            type: str
          migrate_git_at:
            description: >-
              Read the backup in git as it was then, such as V(2026-03-17), V(2026-03-17T14:30Z) or V(last tuesday). A day
              counts to its end, and a time without a zone is this machine's.
            type: str
      migrate_layout:
        description: One file, or a folder with a file for each Service. V(tree) by default in git, else V(file).
        type: str
        choices: [file, tree, ""]
      migrate_format:
        description: The format to write. V(bundle) by default.
        type: str
        choices: [bundle, kn, replay, manifests, ""]
      migrate_recipients:
        description: The age public keys to seal Secrets for.
        type: list
        elements: str
      migrate_plaintext_secrets:
        description: Whether Secrets may be written unsealed. No by default.
        type: raw

  restore:
    short_description: Restore Knative Services
    description: Imports O(migrate_file) into the target and compares the two. The result is in C(migrate_result).
    author: knops.knative maintainers
    options:
      <<: [*target, *common, *file, *planning, *import]
      migrate_identity: &identity
        description: The age private key that opens sealed Secrets, or the path of a file that holds it.
        type: str

  verify:
    short_description: Verify Knative Services
    description:
      - Compares the target with O(migrate_file) or, where that is not set, with the source. Writes to no cluster.
      - The result is in C(migrate_result).
    author: knops.knative maintainers
    options:
      <<: [*source, *target, *common, *file]
      migrate_identity: *identity
      migrate_strict:
        description: Whether a difference fails the run. Yes by default.
        type: raw

  assess:
    short_description: Assess Knative Services for a migration
    description:
      - Says what O(migrate_file) or, where that is not set, the source holds, what blocks a migration, what is to be done
        by hand, and in which order to go. It checks the target too, if one is named. Writes to no cluster.
      - The result is in C(migrate_result).
    version_added: 1.1.0
    author: knops.knative maintainers
    options:
      <<: [*source, *target, *common, *file, *planning]
      migrate_identity: *identity
      migrate_strict:
        description: Whether a finding that blocks fails the run. Yes by default.
        type: raw

  drill:
    short_description: Prove that a backup restores, and time it
    description:
      - Restores O(migrate_file) into scratch namespaces at the target, checks it, and removes it.
      - The result is in C(migrate_result).
    version_added: 1.2.0
    author: knops.knative maintainers
    options:
      <<: [*target, *common, *file, *planning, *import]
      migrate_identity: *identity
      migrate_drill_network:
        description: Whether a NetworkPolicy keeps the copies among themselves. V(closed) by default.
        type: str
        choices: [closed, open, ""]

  cutover:
    short_description: Move live requests and schedules to another cluster
    description:
      - Imports with O(migrate_dormant), shifts the requests by O(migrate_steps) and, at 100, switches the schedules.
      - The result of the last step is in C(migrate_result).
    version_added: 1.2.0
    author: knops.knative maintainers
    options: &cutover
      <<: [*source, *target, *common, *planning, *import]
      migrate_steps:
        description: The shares of the requests that the target answers, in turn. V(10,50,100) by default.
        type: raw
      migrate_forward_to:
        description: A URL at which the source's pods reach the target's public ingress. By default each Service's own.
        type: str
      migrate_forward_private_to:
        description: The same for its cluster-local ingress. Without it, cluster-local Services are not shifted.
        type: str
      migrate_forwarder_image:
        description: Any image with C(caddy) 2 on its C(PATH). By default Caddy's official one.
        type: str
      migrate_watch_seconds:
        description: How long each step is watched. 60 by default.
        type: raw
      migrate_max_error_percent:
        description: With more of its forwarded requests failing, a Service goes back to the source. 1 by default.
        type: raw

  rollback:
    short_description: Move requests and schedules back to the source
    description: Takes a cut-over back, with the same variables. The target stays, dormant.
    version_added: 1.2.0
    author: knops.knative maintainers
    options: *cutover

  activate:
    short_description: Switch schedules off at the source, and on at the target
    description: Swap the two clusters to go back. The target's result is in C(migrate_result).
    version_added: 1.2.0
    author: knops.knative maintainers
    options:
      <<: [*source, *target, *common, *planning, *import]
      migrate_source_is_down:
        description: Whether to activate the target without switching the source off. No by default.
        type: raw
