---
minor_changes:
  - >-
    kn_export, kn_import, kn_info - every object in a selected namespace that is neither copied nor made by a controller is
    named, whatever its kind, and a backup remembers those. So is what the target lacks of ClusterRoles and classes.
  - kn_import - references are followed by Kubernetes' conventions in any kind, and the maps follow Ingresses and ExternalNames.
  - >-
    kn_import - an import notes where each object came from, so that one source never prunes another's. The first run
    after the upgrade writes that annotation on what it restored earlier, and reports a change. No pod restarts.
  - kn_import - the plan and its ID include pod restarts, and what is deleted along with its owner.
  - kn_info - each finding has a ``code``.
bugfixes:
  - >-
    kn_import - ``prune`` and ``state=absent`` no longer delete what may take a Kafka topic, offsets or other outside state
    with it. Name such a kind in the new option ``prune_kinds`` to have it deleted.
  - >-
    kn_import - a deletion honours the keep marks of Helm, Argo CD and Flux, and spares what any object may refer to. It
    also spares what a kind that cannot be listed could use, so apply the role ``knops-prune`` again, which can now list
    Ingresses.
  - kn_import - a run that deletes refuses an empty selection, and an ``exclude`` that is no name or pattern.
  - kn_import - ``on_conflict=replace`` no longer publishes a Service that was made cluster-local at the target.
  - kn_import - a new Service is held back if a Service that it calls cannot be restored.
  - kn_import - what was added to the source's ``default`` ServiceAccount, such as a cloud identity, now arrives.
  - kn_import - ``release_holds`` honours ``all_namespaces`` and ``NAMESPACE/NAME``.
  - >-
    kn_import, kn_verify - both see the same edits at the target, among them ``kubectl scale`` and changed labels. A
    Deployment under a SinkBinding and a rotated pull secret no longer differ for good.
  - kn_import - a restart of pods that a killed run still owed is made by the next run.
  - kn_import - the warnings about Kafka say that a KafkaChannel delivers in both clusters, and name a shared external topic.
