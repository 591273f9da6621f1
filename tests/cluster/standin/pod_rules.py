"""What the webhook refuses in a pod spec. Each rule yields "problem: field"."""

POD_FLAGS = {
    "affinity": "affinity",
    "dnsConfig": "dnsconfig",
    "dnsPolicy": "dnspolicy",
    "hostAliases": "hostaliases",
    "hostIPC": "hostipc",
    "hostNetwork": "hostnetwork",
    "hostPID": "hostpid",
    "initContainers": "init-containers",
    "nodeSelector": "nodeselector",
    "priorityClassName": "priorityclassname",
    "runtimeClassName": "runtimeclassname",
    "schedulerName": "schedulername",
    "securityContext": "securitycontext",
    "shareProcessNamespace": "shareprocessnamespace",
    "tolerations": "tolerations",
    "topologySpreadConstraints": "topologyspreadconstraints",
}
VOLUME_FLAGS = {
    "csi": "volumes-csi",
    "ephemeral": "volumes-ephemeral",
    "hostPath": "volumes-hostpath",
    "image": "volumes-image",
    "persistentVolumeClaim": "persistent-volume-claim",
}
VOLUME_SOURCES = {"configMap", "secret", "projected", "emptyDir", *VOLUME_FLAGS}
RESERVED_ENV = {"K_SERVICE", "K_CONFIGURATION", "K_REVISION"}
QUEUE_PROXY_PORTS = {8012, 8013, 8022, 8112, 9090, 9091}
DISALLOWED = "must not set the field(s)"


def problems(pod, path, features):
    def off(flag):
        return features.get(f"kubernetes.podspec-{flag}", "disabled").lower() == "disabled"

    for field, flag in POD_FLAGS.items():
        if field in pod and off(flag):
            yield f"{DISALLOWED}: {path}.{field}"
    if not 0 <= pod.get("timeoutSeconds", 0) <= 600:
        yield f"expected 0 <= {pod['timeoutSeconds']} <= 600: {path}.timeoutSeconds"
    yield from _volumes(pod, path, off)

    containers = pod.get("containers") or []
    ports = sum(len(container.get("ports", [])) for container in containers)
    if not containers:
        yield f"missing field(s): {path}.containers"
    elif ports > 1 or (len(containers) > 1 and not ports):
        yield f"exactly one port must say where requests go: {path}.containers[*].ports"
    for index, container in enumerate(containers):
        serving = len(containers) == 1 or "ports" in container
        yield from _container(container, f"{path}.containers[{index}]", serving, off)


def _volumes(pod, path, off):
    containers = (pod.get("containers") or []) + pod.get("initContainers", [])
    mounted = {mount.get("name") for container in containers for mount in container.get("volumeMounts", [])}
    volumes = pod.get("volumes", [])
    for name in mounted - {volume.get("name") for volume in volumes}:
        yield f"no volume is called {name}: {path}.containers[*].volumeMounts"
    for index, volume in enumerate(volumes):
        where = f"{path}.volumes[{index}]"
        if len(volume.keys() & VOLUME_SOURCES) != 1:
            yield f"expected exactly one source: {where}"
        if volume.get("name") not in mounted:
            yield f"no container mounts {volume.get('name')}: {where}.name"
        for source, flag in VOLUME_FLAGS.items():
            if source in volume and off(flag):
                yield f"{DISALLOWED}: {where}.{source}"
        claim = volume.get("persistentVolumeClaim")
        if claim and not claim.get("readOnly") and off("persistent-volume-write"):
            yield f"Persistent volume write support is disabled: {where}"


def _container(container, path, serving, off):
    if not container.get("image"):
        yield f"missing field(s): {path}.image"
    for index, variable in enumerate(container.get("env", [])):
        name = variable.get("name")
        if name in RESERVED_ENV or (name == "PORT" and serving):
            yield f"{name} is reserved: {path}.env[{index}].name"
        if not isinstance(variable.get("value", ""), str):
            yield f"must be of type string: {path}.env[{index}].value"
        for field in ("fieldRef", "resourceFieldRef"):
            if field in variable.get("valueFrom", {}) and off("fieldref"):
                yield f"{DISALLOWED}: {path}.env[{index}].valueFrom.{field}"
    for port in container.get("ports", []):
        if port.get("name", "") not in ("", "http1", "h2c"):
            yield f"a port is called http1, h2c or nothing: {path}.ports"
        if port.get("protocol", "TCP") != "TCP":
            yield f"invalid value: {port['protocol']}: {path}.ports.protocol"
        if port.get("containerPort") in QUEUE_PROXY_PORTS:
            yield f"{port['containerPort']} is the queue-proxy's: {path}.ports.containerPort"
