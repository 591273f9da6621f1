"""python -m tests.cluster.standin FOLDER PORT: serve the cluster whose files are in the folder."""

import asyncio
import contextlib
import gc
import logging
import sys
from pathlib import Path

from tests.cluster.standin import eventing, webhook
from tests.cluster.standin.cache import Cache
from tests.cluster.standin.configuration import ConfigurationController
from tests.cluster.standin.labeler import Labeler
from tests.cluster.standin.revision import RevisionController
from tests.cluster.standin.route import RouteController
from tests.cluster.standin.service import ServiceController


async def main(home, port):
    async with Cache(home) as cache:
        for controller in (ServiceController, ConfigurationController, RevisionController, RouteController, Labeler):
            controller(cache)
        for controller in eventing.CONTROLLERS:
            controller(cache)
        watches = await cache.start()
        await webhook.serve(cache, home, port)
        await watches


# The cache grows with every test, and the collector would keep walking it.
gc.set_threshold(50_000)
logging.basicConfig(format="%(asctime)s %(message)s", level=logging.INFO)
with contextlib.suppress(KeyboardInterrupt):
    asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2])))
