# SPDX-License-Identifier: GPL-3.0-or-later
---
# Booleans, numbers and maps are "raw", and "" is a choice, because an unanswered survey question is an empty string.
# The module checks the value that the role makes of each.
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
          migrate_include:
            description:
              - What to take besides the Services, of V(configmaps), V(serviceaccounts), V(secrets), V(volumeclaims),
                V(domainmappings) and V(eventing), or V(all). The first two by default.
            type: list
            elements: str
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
          migrate_pin_digests:
            description: Whether to run the image digests that the source ran. Yes by default.
            type: raw
          migrate_on_operator_owned:
            description: What to do with a Service that an operator controlled at the source. V(skip) by default.
            type: str
            choices: [skip, detach, fail, ""]
        - &common
          migrate_namespaces:
            description: Namespaces to take Services from. By default the context's, or all that are in the backup.
            type: list
            elements: str
          migrate_names:
            description: Names or globs of the Services to take.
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
          migrate_report:
            description: A C(.json), C(.md) or C(.html) file to write a report to, also after a failure and in check mode.
            type: str
        - &import
          migrate_create_namespace:
            description: Whether to create a namespace that the target lacks. Yes by default.
            type: raw
          migrate_on_conflict:
            description: What to do where other content has taken a name at the target. V(fail) by default.
            type: str
            choices: [fail, rename, skip, ""]
          migrate_overwrite:
            description: Whether to replace ConfigMaps and the like that exist with other content. No by default.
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
      migrate_layout:
        description: One file, or a folder with a file for each Service. V(tree) by default in git, else V(file).
        type: str
        choices: [file, tree, ""]
      migrate_format:
        description: The format to write. V(bundle) by default.
        type: str
        choices: [bundle, kn, replay, ""]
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
      <<: [*target, *common, *file, *import]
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
