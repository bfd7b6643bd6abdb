"""These tests need a machine of their own, which tests/e2e/test_isolated.py gives them."""

import os

import pytest
from support.own_machine import MARK
from support.sandbox_user import SandboxUser
from support.web import Web


@pytest.fixture(scope="session", autouse=True)
def running_web(tmp_path_factory):
    if MARK not in os.environ:
        pytest.skip("run it through tests/e2e/test_isolated.py")
    return Web(tmp_path_factory.mktemp("web"))


@pytest.fixture
def web(running_web):
    running_web.reset()
    return running_web


@pytest.fixture
def user(web):
    user = SandboxUser(web)
    yield user
    user.remove()
