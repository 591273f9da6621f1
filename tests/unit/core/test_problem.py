# SPDX-License-Identifier: GPL-3.0-or-later
"""How a problem reads, and how a long list in one is cut."""

from ansible_collections.knops.knative.plugins.module_utils._core.lists import shortened, some
from ansible_collections.knops.knative.plugins.module_utils._core.objects import Key
from ansible_collections.knops.knative.plugins.module_utils._core.problem import Effect, Problem


def test_a_problem_with_a_field_names_the_object_that_has_it():
    service, revision = Key("", "Service", "shop", "app"), Key("", "Revision", "shop", "app-1")
    problem = Problem("invalid-field", Effect.FAILS, "It is empty", "Fill it", service, "spec.image", revision)

    assert str(problem) == "Revision shop/app-1: spec.image: It is empty. Fill it. [invalid-field]"
    assert [problem.as_finding()[field] for field in ("code", "severity", "name")] == [
        "invalid-field",
        "error",
        "app-1",
    ]


def test_a_list_says_how_much_it_lacks():
    assert [some("cba", most) for most in (2, 3)] == ["a, b and 1 more", "a, b, c"]
    assert shortened(["a", "b"], 1, "{} left", unlisted=2) == ["a", "3 left"]
