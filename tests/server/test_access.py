from types import SimpleNamespace

import pytest

from msd_core.server.access import IDLE_SECONDS, Access
from msd_core.server.hosts import is_own_name, link_host
from msd_core.store.workspace import open_workspace
from msd_core.workspace.access.people import add_person, change_person, revoke_person


def test_a_session_lasts_while_a_tab_is_open_and_ends_once_idle(tmp_path):
    clock = SimpleNamespace(now=0)
    access = Access(open_workspace(tmp_path), lambda: clock.now)
    watched, abandoned = access.sign_in(access.token), access.sign_in(access.token)

    with access.using(access.find(watched)):
        clock.now += 10 * IDLE_SECONDS
        assert access.find(watched)
        assert access.find(abandoned) is None
    clock.now += IDLE_SECONDS - 1
    assert access.find(watched)
    clock.now += 1
    assert access.find(watched) is None


def test_a_sessions_standing_changes_with_its_access_and_ends_with_its_link(tmp_path):
    workspace = open_workspace(tmp_path)
    access = Access(workspace)
    session = access.find(access.sign_in(add_person(workspace, "coder-a", "coder")))
    before = access.standing(session)
    add_person(workspace, "coder-b", "coder")
    assert access.standing(session) == before
    change_person(workspace, "coder-a", "viewer", [])
    assert access.standing(session) not in (before, None)
    revoke_person(workspace, "coder-a")
    assert access.standing(session) is None


def test_one_servers_link_does_not_open_another(tmp_path):
    workspace = open_workspace(tmp_path)
    assert Access(workspace).sign_in(Access(workspace).token) is None


@pytest.mark.parametrize(
    ("name", "address", "accepted"),
    [
        ("localhost", "127.0.0.1", True),
        ("192.0.2.7", "127.0.0.1", False),
        ("192.0.2.7", "0.0.0.0", True),
        ("outside.invalid", "0.0.0.0", False),
        ("lab.example", "Lab.example", True),
    ],
)
def test_the_names_accepted_follow_the_address(name, address, accepted):
    assert is_own_name(name, address) is accepted


@pytest.mark.parametrize(
    ("address", "host"),
    [("localhost", "127.0.0.1"), ("0.0.0.0", "127.0.0.1"), ("::", "[::1]"), ("lab.example", "lab.example")],
)
def test_the_link_names_a_host_that_a_browser_can_open(address, host):
    assert link_host(address) == host
