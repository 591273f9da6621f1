# SPDX-License-Identifier: GPL-3.0-or-later
"""Bad input gets one sentence with the file and the line or field, and never anything else."""

import copy
import gzip
import json
import os
import random
import tarfile

import pytest
import yaml
from ansible_collections.knops.knative.plugins.module_utils._backup.formats import native
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.read import read_bundle
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.render import render
from ansible_collections.knops.knative.plugins.module_utils._backup.selection import Selection, select
from ansible_collections.knops.knative.plugins.module_utils._backup.transform.apply import transform
from ansible_collections.knops.knative.plugins.module_utils._backup.validate.rules import findings
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError
from ansible_collections.knops.knative.plugins.module_utils._files import limits

from tests.fixtures.objects import (
    PASSWORD,
    USES_BOTH,
    as_list,
    as_tar,
    as_yaml,
    bundle_of,
    config_map,
    deployed,
    pod,
    ref,
    secret,
    service,
    shop,
    thing,
    to,
    velero_members,
)

GOOD = as_yaml(service())
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "is empty"),
        ("# only this\n---\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "is binary"),
        (b"PK\x03\x04\0", "other than gzip"),
        ("$ANSIBLE_VAULT;1.1;AES256\n3132\n", "ansible-vault decrypt"),
        ("$ANSIBLE_VAULT;1.2;AES256;prod\r\n3132".encode("utf-16"), "ansible-vault decrypt"),
        ("a: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n", "line 1: this value is encrypted with Ansible Vault"),
        (GOOD + "sops:\n  mac: ENC[AES256_GCM,data:x]\n  version: 3.9.0\n", "sops --decrypt"),
        ("age-encryption.org/v1\n", "age --decrypt"),
        ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("NAME   URL\ncart   http://cart\n", "line 1: this is no Kubernetes object"),
        ("a: 1\nb: caf\xe9\n".encode("latin-1"), "line 2: there is a control character or a byte that is not UTF-8"),
        (GOOD.encode("utf-16")[:-1], "cut short"),
        (GOOD + "kind: Service\n", "line 15: the key 'kind' appears twice"),
        ('{"kind": "a",\n "kind": "b"}', "line 2: the key 'kind' appears twice"),
        ('{"kind": "List",\n "items": [', "line 2: this is not valid JSON"),
        ('{"kind": "\\ud83d"}', "half of a character"),
        ("a:\n\tb: 1\n", "line 2: this is not valid YAML"),
        (f"```yaml\n{GOOD}```\n", "remove the lines of the Markdown code fence"),
        ('// mine\n{\n  "kind": "List",\n  "items": []}', "remove the comment"),
        (GOOD.replace("kind:", "<<<<<<< HEAD\nkind:"), "resolve the merge conflict"),
        (GOOD.replace("apiVersion: ", "apiVersion:\xa0"), "replace the no-break spaces"),
        (GOOD + "\xa0\xa0traffic: []\n", "line 15: YAML takes this indentation for part of the key"),
        ('{"a": "NaN", "b": 1.5,\n"c": NaN}', "line 2: Kubernetes cannot hold this number"),
        ('{"a": 1,\n\n"c": -1e999}', "line 3: Kubernetes cannot hold this number"),
        (as_yaml(service(), service("b") | {"kind": "service"}), "line 16: Kubernetes knows no kind 'service'"),
        (as_yaml(service(), service("b") | {"kind": "ksvc"}), "write Service"),
        (as_yaml(service(), config_map() | {"kind": "\uff23onfigmap."}), "write ConfigMap"),
        (as_yaml(service(), as_list([service("b")]) | {"kind": "LIST"}), "write List"),
        (as_yaml(service(), {"apiVersion": "client.knative.dev/v1alpha1", "kind": "export"}), "write Export"),
        ("image: {{ image }}\n", "render the template"),
        ("a: .inf\n", "line 1: Kubernetes takes no infinity"),
        ("a: &a [*a]\n", "names no finished anchor"),
        ("a: !!python/object/apply:os.getcwd []\n", "line 1"),
        (LAUGHS, "aliases expand to more than 3,000,000 values"),
        ("a: " + "[" * 100_000, "nested more than 100 deep"),
        ('{"a":' * 100_000, "nested more than 100 deep"),
        ('{"a":' * 200 + "1" + "}" * 200, "nested more than 100 deep"),
        (gzip.compress(GOOD.encode())[:-9], "cut short or damaged"),
        (as_yaml(config_map()), "holds no Knative Service"),
        (as_yaml(as_list([])), "holds no Knative Service"),
        (as_yaml(as_list([service()])).removesuffix("kind: List\n"), "kind is missing"),
        (as_yaml(as_list([service(), 7])), "items[1]: this is no Kubernetes object"),
        (GOOD.replace("serving.knative.dev/v1", "v1"), "set its apiVersion to serving.knative.dev/v1"),
        (GOOD.replace("/v1", "/v2"), "'v2' of Knative Serving is not known"),
        (GOOD.replace('"1"', "08"), "Service cart: spec.template.spec.containers[0].env[0].value must be text"),
        (GOOD.replace('"1"', "y"), "but is a boolean: put it in quotes"),
        (GOOD.replace("- env", "  env"), "spec.template.spec.containers must be a list, but is a map"),
        (as_yaml(service(traffic=[to(None, "100")])), "spec.traffic[0].percent must be a whole number, but is text"),
        (as_yaml(service(spec={"containers": []})), "spec.template.spec.containers is missing"),
        (as_yaml(service(metadata={"labels": {"a/b": 1}})), "metadata.labels['a/b'] must be text"),
        (as_yaml(service(), secret(password="abcde")), "Secret login: data['password'] is not base64"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) and value.isprintable() else "",
)
def test_the_message_names_the_cause(refusal, content, said):
    assert said in refusal(content)


@pytest.mark.parametrize("name", ["../up", "a/b", "..", "a?b", "a%2Fb", "Cart", "cart\n", "a" * 254])
@pytest.mark.parametrize("field", ["name", "namespace"])
def test_a_name_that_is_no_safe_part_of_a_path_is_refused(refusal, field, name):
    assert f"metadata.{field} is not a" in refusal(as_yaml(service(metadata={field: name})))


def test_a_group_that_is_no_safe_part_of_a_url_is_refused(refusal):
    source = thing("../../api/v1", "Source", "a", spec={"sink": {"ref": ref()}})
    assert "apiVersion is not GROUP/VERSION" in refusal(as_yaml(service(), source))


@pytest.mark.parametrize("c_parser", [True, False])
@pytest.mark.parametrize(
    "value", ["*%s", "!%s x", "!%s!x y", '"%s', "%s: x", "[%s]", "@%s", '"\\q%s"', "!!binary é%s", "|%s", "%s\x01"]
)
def test_no_message_quotes_a_secret(refusal, monkeypatch, c_parser, value):
    if not c_parser:
        monkeypatch.delattr(yaml, "CBaseLoader")
    head = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData:\n  password: "
    assert PASSWORD[:7] not in refusal(head + value % PASSWORD)


def test_a_missing_file_and_a_pipe_are_refused(tmp_path):
    with pytest.raises(KnopsError, match=r"Cannot read .*gone \(No such file or directory\)"):
        read_bundle(str(tmp_path / "gone"))
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(KnopsError, match="neither a file nor a folder"):
        read_bundle(str(tmp_path / "pipe"))


@pytest.mark.parametrize("format", ["bundle", "kn", "replay"])
def test_a_file_of_ours_that_is_cut_anywhere_is_noticed_even_in_a_folder(save, tmp_path, format):
    save(as_yaml(service("other")), "other.yaml")
    data = render(bundle_of(deployed(generations=(1, 2), container=USES_BOTH), config_map()), format, "", [])
    line_ends = [index + 1 for index, byte in enumerate(data[:-1]) if byte == 10]
    for size in [*range(1, 50), *line_ends, *range(len(data) - 12, len(data) - 1)]:
        save(data[:size], "cut.yaml")
        with pytest.raises(KnopsError, match=r"cut\.yaml.*cut short"):
            read_bundle(str(tmp_path))


def test_an_archive_that_ends_or_is_damaged_between_two_members_is_noticed(refusal, save):
    data = as_tar(velero_members(shop()), "w")
    with tarfile.open(save(data)) as archive:
        boundary = archive.getmembers()[-4].offset
    assert "cut short or damaged" in refusal(data[:boundary])
    assert "cut short or damaged" in refusal(data[:boundary] + b"x" * 512 + data[boundary + 512 :])


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "big", "wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(KnopsError, match="more than 256 MiB"):
        read_bundle(str(tmp_path / "big"))


@pytest.mark.parametrize("start", [b"a: b\n", tarfile.TarInfo("a.json").tobuf()], ids=["text", "archive"])
def test_gzip_that_expands_without_end_is_refused(refusal, start):
    assert "expands more than 300 times" in refusal(gzip.compress(start) + gzip.compress(b" " * limits.MIB) * 4000)


def test_an_archive_past_the_limit_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 20_000)
    assert "the most that is read" in refusal(as_tar(velero_members(shop())))


def test_a_large_archive_is_refused_by_how_its_start_expands(refusal, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MIB)
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 8 * limits.MIB)
    part = gzip.compress(random.Random(3).randbytes(1000) * 1000)
    # Whoever unpacked as far as the limit would meet the damage first.
    packed = gzip.compress(tarfile.TarInfo("a.json").tobuf()) + part * 5 + b"damage" + part * 50
    assert "more than 8 MiB" in refusal(packed)


@pytest.mark.parametrize("value", [b"\n", b"1,", b"[", b"{", b"- ", "\n".encode("utf-16-le")], ids=repr)
def test_too_many_values_are_refused_before_parsing(refusal, value):
    assert "more than 12,000,000 lines or values" in refusal(value * (limits.ENTRIES + 1))


ODD = [
    None,
    True,
    0,
    -1,
    2**70,
    1.5,
    "",
    "a",
    "A/..",
    "cart",
    "cart-00001",
    "Service",
    "v1",
    [],
    [None],
    ["a"],
    [{}],
    {},
]
ODD += [{"name": "a"}, {"a": {}}, "Secret", "Route", "Revision", "Configuration", "SinkBinding", "Namespace", "List"]


def rich():
    selector = {"matchExpressions": [{"key": "tier", "operator": "In", "values": ["back"]}]}
    subject = {"apiVersion": "serving.knative.dev/v1", "kind": "Service", "selector": selector}
    volumes = [{"name": "v", "projected": {"sources": [{"secret": {"name": "login"}}]}}]
    google = {"annotations": {"run.googleapis.com/ingress": "internal"}}
    return [
        *shop(),
        thing("sources.knative.dev/v1", "SinkBinding", "b", spec={"subject": subject, "sink": {"ref": ref()}}),
        thing("serving.knative.dev/v1", "Route", "r", spec={"traffic": [to("cart-00001", 100)]}),
        thing("v1", "ServiceAccount", "default", imagePullSecrets=[{"name": "login"}]),
        thing("networking.internal.knative.dev/v1alpha1", "ClusterDomainClaim", "a.b", spec={"namespace": "shop"}),
        service("run", spec=pod(container={"ports": [{"containerPort": 1}]}, volumes=volumes), metadata=google),
    ]


def seeds():
    written = [yaml.safe_load(render(bundle_of(deployed()), format, "", [])) for format in ("kn", "replay")]
    return [as_list(rich()), native.to_document(bundle_of(rich())), *written]


def slots(value):
    for step in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, step
        yield from slots(value[step])


def survives(path):
    """Whether the file was read. What is read must also be safe to select, transform, check, write and read again."""
    try:
        bundle = read_bundle(path)
    except KnopsError as error:
        assert "\n" not in str(error)
        return False
    assert native.from_document(native.to_document(bundle), "again").workloads == bundle.workloads
    maps = {"namespace_map": {"*": "new"}, "name_map": {"cart": "bag"}, "image_map": {"old.example": "new.example"}}
    try:
        bundle = transform(select(bundle, Selection()), maps | {"patches": [{"merge": {"a": 1}}]}, "default")
        findings(bundle, revisions_may_exist_at_target=False)
        for format in ("bundle", "replay", "kn"):
            render(bundle, format, "", [])
    except KnopsError:
        pass
    return True


ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 400))


def test_any_change_of_a_field_gives_a_backup_or_our_own_error(save):
    chance, sources, outcomes = random.Random(1), [json.dumps(seed) for seed in seeds()], set()
    for _ in range(ROUNDS):
        document = json.loads(chance.choice(sources))
        for holder, step in chance.sample(list(slots(document)), chance.randint(1, 3)):
            if isinstance(holder, dict) and chance.random() < 0.3:
                holder.pop(step, None)
            else:
                holder[step] = copy.deepcopy(chance.choice(ODD))
        outcomes.add(survives(save(json.dumps(document))))
    assert outcomes == {True, False}


def test_any_change_of_bytes_gives_a_backup_or_our_own_error(save):
    members = velero_members(deployed())
    sources = [*(as_yaml(seed).encode() for seed in seeds()[1:]), json.dumps(deployed()).encode()]
    sources += [as_tar(members, "w"), gzip.compress(as_tar(members, "w"), mtime=0), GOOD.encode("utf-16")]
    scraps = [
        *(bytes([byte]) for byte in b"\0\t\n \"'#&*!-:?[]{}|>%\\\xff\xc3"),
        b"<<: ",
        b"\n---\n",
        b"&a ",
        b"*a",
        b"",
    ]
    chance, outcomes = random.Random(2), set()
    for _ in range(ROUNDS):
        data = bytearray(chance.choice(sources))
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(data) + 1)
            data[start : start + chance.choice([0, 1, 1, 1, 20, len(data)])] = chance.choice(scraps)
        outcomes.add(survives(save(bytes(data))))
    assert outcomes == {True, False}
