"""The list of images, from a bundle before and after the maps."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.pulled_images import inventory
from ansible_collections.knops.knative.plugins.module_utils._backup.transform.apply import transform

from tests.fixtures.images import bundle, workload
from tests.fixtures.objects import digest, pod, thing, to

MAP = {"old.example/team": "new.example/shop"}
OLD, NEW = "old.example/team/app", "new.example/shop/app"


def listed(before, pin_digests=True, **params):
    return inventory(before, transform(before, params, "default"), params.get("image_map"), pin_digests)


def rows(images):
    return [(image.source, image.target, image.digest, image.pinned) for image in images]


def titles(keys):
    return [f"{key.namespace}/{key.name}" for key in keys]


def test_an_image_is_listed_once_with_its_users_under_their_new_names():
    before = bundle(workload("cart", (f"{OLD}:1", digest(1))), workload("shelf", (f"{OLD}:1", digest(1))))

    (image,) = listed(before, image_map=MAP, name_map={"cart": "trolley"}, namespace_map={"shop": "store"})

    assert rows([image]) == [(f"{OLD}:1", f"{NEW}:1", digest(1), True)]
    assert image.moved
    assert titles(image.needed_by) == titles(image.vital_to) == ["store/shelf", "store/trolley"]


def test_only_revisions_with_traffic_or_a_tag_make_an_image_vital():
    history = [(f"{OLD}:{number}", digest(number)) for number in (1, 2, 3, 4)]
    cart = workload("cart", *history, traffic=[to("cart-00002", 100), to("cart-00003", 0, "old")])

    images = listed(bundle(cart))

    assert [bool(image.vital_to) for image in images] == [False, True, True, False]
    assert [bool(image.next_deploy_of) for image in images] == [False, False, False, True]


@pytest.mark.parametrize(
    ("image", "ran", "pin_digests", "row"),
    [
        (f"{OLD}:1", digest(1), False, (f"{OLD}:1", f"{NEW}:1", digest(1), False)),
        (OLD, None, True, (f"{OLD}:latest", f"{NEW}:latest", None, False)),
        (f"{OLD}:1@{digest(2)}", None, False, (f"{OLD}@{digest(2)}", f"{NEW}@{digest(2)}", digest(2), True)),
        ("nginx", None, True, (*["index.docker.io/library/nginx:latest"] * 2, None, False)),
        ("localhost:5000/app", None, True, (*["localhost:5000/app:latest"] * 2, None, False)),
    ],
)
def test_spellings_and_pinning(image, ran, pin_digests, row):
    assert rows(listed(bundle(workload("cart", (image, ran))), pin_digests, image_map=MAP)) == [row]


def test_a_tag_that_moved_gives_an_entry_for_each_digest():
    images = listed(bundle(workload("cart", (OLD, digest(1)), (OLD, digest(2)))))

    assert [(image.digest, image.moved) for image in images] == [(digest(1), False), (digest(2), False)]


def test_an_image_that_a_patch_brings_has_no_source():
    patch = {"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "new.example/other:2"}

    images = listed(bundle(workload("cart", (OLD, digest(1)))), image_map=MAP, patches=[{"json_patch": [patch]}])

    assert rows(images) == [(None, "new.example/other:2", None, False)]


def test_init_containers_and_the_pods_of_other_objects_count():
    spec = pod(1, initContainers=[{"name": "first", "image": f"{OLD}:0"}])
    source = thing("sources.knative.dev/v1", "ContainerSource", "feed", spec={"template": {"spec": spec}})

    images = listed(bundle(objects=[source]), image_map=MAP)

    assert [(image.target, titles(image.vital_to)) for image in images] == [
        (f"{NEW}:0", ["shop/feed"]),
        (f"{NEW}:1", ["shop/feed"]),
    ]
