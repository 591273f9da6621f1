"""What the names of images and the entries of pull secrets show."""

import json

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.pulled_images import inventory
from ansible_collections.knops.knative.plugins.module_utils._backup.transform.apply import transform
from ansible_collections.knops.knative.plugins.module_utils._restore.images import warnings
from ansible_collections.knops.knative.plugins.module_utils._restore.images.logins import Login, PullSecrets

from tests.fixtures.images import bundle, encoded, pull_secret, workload
from tests.fixtures.objects import thing

MAP = {"old.example": "new.example"}
LOGIN = {"auth": encoded("robot:hunter2")}


def warned(before, image_map=MAP):
    after = transform(before, {"image_map": image_map}, "default")
    images = inventory(before, after, image_map, True)
    return warnings.unmoved(images) + warnings.pull_secrets(images, after)


def cart(*secrets):
    return workload("cart", ("old.example/app:1", None), imagePullSecrets=[{"name": name} for name in secrets])


def test_images_that_the_map_leaves_behind_are_named_by_registry():
    others = {"web": "nginx", "local": "ko.local/app", "early": "new.example/early"}
    before = bundle(cart(), *(workload(name, (image, None)) for name, image in others.items()))

    (warning,) = warned(before)

    assert "index.docker.io/library/nginx" in warning and "Service shop/web" in warning
    assert warned(before, image_map=None) == []


def test_a_pull_secret_with_no_entry_for_the_new_registry_is_named():
    account = thing("v1", "ServiceAccount", "default", imagePullSecrets=[{"name": "pull"}])
    legacy = thing(
        "v1",
        "Secret",
        "pull",
        type="kubernetes.io/dockercfg",
        data={".dockercfg": encoded(json.dumps({"old.example": LOGIN}))},
    )

    (warning,) = warned(bundle(cart("pull"), objects=[pull_secret("pull", {"old.example": LOGIN})]))

    assert warning.startswith("The pull secret shop/pull has no entry for new.example")
    assert warned(bundle(cart(), objects=[account, legacy])) == [warning]


@pytest.mark.parametrize(
    "second",
    [[pull_secret("second", {"new.example": LOGIN})], [thing("v1", "Secret", "second", sealedData={})], []],
    ids=["has the entry", "sealed", "not in the backup"],
)
def test_another_pull_secret_may_have_the_entry(second):
    assert warned(bundle(cart("pull", "second"), objects=[pull_secret("pull", {"old.example": LOGIN}), *second])) == []


@pytest.mark.parametrize("content", ["", "[]", '{"auths": []}', '{"auths": {"old.example": 1}}', "\xff{"])
def test_a_broken_pull_secret_has_no_entries(content):
    broken = pull_secret("pull", {}) | {"data": {".dockerconfigjson": encoded(content)}}

    assert warned(bundle(cart("pull"), objects=[broken])) == []


@pytest.mark.parametrize(
    ("scope", "image", "covers"),
    [
        ("new.example", "new.example/app:1", True),
        ("https://new.example/v2/", "new.example/app:1", True),
        ("https://index.docker.io/v1/", "index.docker.io/library/nginx:1", True),
        ("docker.io", "index.docker.io/library/nginx:1", True),
        ("*.new.example", "eu.new.example/app:1", True),
        ("new.example/team", "new.example/team/app:1", True),
        ("*.example", "eu.new.example/app:1", False),
        ("new.example", "new.example.org/app:1", False),
        ("new.example", "new.example:5000/app:1", False),
        ("new.example/team", "new.example/other/app:1", False),
    ],
)
def test_an_entry_covers_what_the_kubelet_would_use_it_for(scope, image, covers):
    assert Login(None, scope, LOGIN["auth"]).covers(image) is covers


@pytest.mark.parametrize(("named", "used"), [([], ["of-account"]), (["of-pod"], ["of-pod"]), (["opaque"], [])])
def test_only_the_logins_that_the_kubelet_would_get_count(named, used):
    secrets = [pull_secret(name, {"r.example": {"auth": encoded(name)}}) for name in ("of-account", "of-pod", "opaque")]
    secrets[-1]["type"] = "Opaque"
    account = thing("v1", "ServiceAccount", "default", imagePullSecrets=[{"name": "of-account"}])
    app = workload("app", ("r.example/app:1", None), imagePullSecrets=[{"name": name} for name in named])

    logins = PullSecrets(bundle(app, objects=[account, *secrets])).logins("r.example/app:1", [app.key])

    assert [login.secret.name for login in logins] == used
