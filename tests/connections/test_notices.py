# SPDX-License-Identifier: GPL-3.0-or-later
"""What a connection has to tell reaches the user of a module."""

from tests.support import modules


def test_a_task_that_fails_still_shows_the_prompt_and_the_warnings(world):
    world.serve(None)
    progress = world.folder / world.file("progress", "")
    code = f"""
print("Enter the code ABCD", file=sys.stderr, flush=True)
for _ in range(600):
    if "ABCD" not in open({str(progress)!r}).read():
        time.sleep(0.05)
"""
    world.user = {"exec": world.plugin(code)}
    world.write()

    result = modules.fail("kn_export", kubeconfig=world.path, host=world.api.url, progress_file=progress)

    assert "Knative Serving is not installed" in result["msg"]
    assert "without encryption" in result["warnings"][0]
    assert "says: Enter the code ABCD" in progress.read_text()
