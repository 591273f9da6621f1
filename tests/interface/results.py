"""The keys that the modules really return, which are more than their documentation lists."""

from tests.support import histories, modules

# These hold a backup, which has its own fixture, or are keyed by the user's names.
OPAQUE = {"bundle", "digests", "renamed", "expected", "found", "diff", "warnings"}
NO_PORT = {"containers": [{"image": "dev.local/app", "ports": [{"name": "wrong", "containerPort": 80}]}]}


def keys(value):
    """Every path to a value, such as "services.traffic.percent"."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item)}
    if not isinstance(value, dict):
        return set()
    return {*value, *(f"{name}.{key}" for name in value.keys() - OPAQUE for key in keys(value[name]))}


def returned(source, target, namespace, folder):
    """Take one Service through every released module."""
    histories.generated_split(source, namespace, "app")
    source.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}, namespace)
    source.deploy(namespace, "app", "dev.local/app:9", container={"envFrom": [{"configMapRef": {"name": "settings"}}]})
    backup = folder / "backup.yaml"
    reading = {"kubeconfig": source.kubeconfig, "namespaces": [namespace]}
    writing = {"kubeconfig": target.kubeconfig, "src": backup}
    spoilt = [{"merge": {"spec": {"template": {"spec": NO_PORT}}}}]
    results = {
        "kn_export": [modules.succeed("kn_export", **reading), modules.succeed("kn_export", **reading, dest=backup)],
        "kn_convert": [modules.succeed("kn_convert", src=backup, dest=folder / "copy.yaml")],
        "kn_validate": [modules.succeed("kn_validate", src=backup, patches=spoilt, strict=False)],
        "kn_verify": [modules.succeed("kn_verify", **writing, strict=False)],
        "kn_import": [modules.succeed("kn_import", **writing, verify=True)],
    }
    results["kn_verify"].append(modules.succeed("kn_verify", **writing))
    return {f"results of {name}": {key: {} for key in sorted(keys(runs))} for name, runs in results.items()}
