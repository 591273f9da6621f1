# SPDX-License-Identifier: GPL-3.0-or-later
"""Images that the target's nodes really pull, or fail to."""

import os

import pytest

from tests.images.registries import skopeo_environment

NEEDED = ("TEST_IMAGE_IN_REGISTRY", "TARGET_REGISTRY")


@pytest.fixture
def moved(source, namespace, monkeypatch, tmp_path):
    """Deploys the Service "app". Returns the options that move its image to a repository that does not exist yet."""
    if missing := [name for name in NEEDED if not os.environ.get(name)]:
        pytest.skip(f"NOT TESTED: images that pull. Set {', '.join(missing)}.")
    for name, value in skopeo_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    image, registry = (os.environ[name] for name in NEEDED)
    source.deploy(namespace, "app", image)
    return {
        "image_map": {image.rpartition(":")[0]: f"{registry}/{namespace}/app"},
        "insecure_registries": [image.partition("/")[0], registry],
    }


def test_a_missing_image_fails_with_the_pods_reason_and_a_copied_one_pulls(
    target, namespace, move, moved, target_ingress
):
    (repository,) = moved["image_map"].values()

    # So long that a run which waited for Knative's verdict would have that as its reason.
    message = move.fail(wait_timeout=800, **moved)["msg"]

    assert f"does not get Ready (its pod cannot pull {repository}@sha256:" in message
    assert move.recorder.splits("app") == []

    move.run(images="copy", wait_timeout=400, **moved)

    assert target_ingress.get(namespace, "app").revision == "app-00001"
    (pod,) = target.list("Pod", namespace)
    assert pod["spec"]["containers"][0]["image"].startswith(f"{repository}@sha256:")
