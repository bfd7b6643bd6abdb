from concurrent.futures import ThreadPoolExecutor

import pytest

pytest.register_assert_rewrite("support")

from support.gateway import Gateway  # noqa: E402
from support.model_door import Door  # noqa: E402
from support.raw_upstream import RawUpstream  # noqa: E402


@pytest.fixture
def gateway(tmp_path):
    """Not yet serving: call `gateway.serve(policy)`, or only `gateway.run(...)`."""
    gateway = Gateway(tmp_path)
    yield gateway
    gateway.stop()


@pytest.fixture
def door(gateway):
    """The model door, not yet serving: call `door.serve(preset, **policy)`."""
    with RawUpstream() as upstream:
        yield Door(gateway, upstream)


@pytest.fixture
def background():
    """`background(function, *arguments)` gives a future, for a call that waits for a human."""
    pool = ThreadPoolExecutor(64)
    yield pool.submit
    pool.shutdown(wait=False, cancel_futures=True)


@pytest.fixture
def anyio_backend():
    return "asyncio"
