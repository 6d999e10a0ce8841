"""A disk that really fills: a small tmpfs, which bubblewrap lets any user mount."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

import firth
from firth import releases
from firth.store.store import Store
from tests.samples import files_in
from tests.serving import check_answers, eventually, more, under_load


@pytest.fixture
def disk(tmp_path):
    """The mount is in a waiting process's namespace, and is reached through /proc."""
    (point := tmp_path / "disk").mkdir()
    mount = ["--unshare-user", "--ro-bind", "/", "/", "--size", "1000000", "--tmpfs", point]
    command = ["bwrap", *mount, "sh", "-c", "echo $$; read line"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        yield Path(f"/proc/{int(holder.stdout.readline())}/root{point}")


def fill(disk):
    with suppress(OSError), (disk / "ballast").open("ab") as file:
        file.write(bytes(2_000_000))
    assert shutil.disk_usage(disk).free == 0


def test_a_full_store_refuses_a_version_but_can_be_rolled_back_and_pruned(serve, publish, disk):
    store = disk / "store"
    seeds = {publish(seed, store=store).version: seed for seed in range(3)}
    server, target = serve("--store", store), Store.at(store)
    with under_load(server) as replies:
        fill(disk)
        before = files_in(store)
        with pytest.raises(firth.StoreError, match="No space left"):
            publish(3, store=store)
        assert files_in(store) == before
        earlier = releases.rollback(target, "default").tag
        eventually(lambda: replies[-1]["version"] == earlier)
        fill(disk)
        assert len(releases.prune(target, "default", releases.Retention(keep=1, min_age=0))) == 2
        seeds[new := publish(3, store=store).version] = 3
        eventually(lambda: replies[-1]["version"] == new)
    assert target.backup_pointer("default").promoted == [new, earlier]
    assert server.metrics()["firth_reloads_total", "failure"] == 0
    check_answers(replies, seeds)


def test_a_cache_with_room_for_two_versions_is_enough_and_a_full_one_harms_nothing(
    serve, publish, store, disk
):
    seeds = {publish(0, words=7000).version: 0}  # Some 400 kB.
    server = serve("--store", store, "--cache-dir", disk)
    with under_load(server) as replies:
        for seed in range(1, 4):
            seeds[version := publish(seed, words=7000).version] = seed
            eventually(lambda version=version: replies[-1]["version"] == version)
        eventually(lambda: len(server.copies()) == 7)
        assert server.metrics()["firth_reloads_total", "failure"] == 0
        fill(disk)
        seeds[new := publish(4, words=7000).version] = 4
        eventually(lambda: "No space left on device, while making a copy" in server.log)
        more(replies)
        assert server.version() == version
        (disk / "ballast").unlink()
        eventually(lambda: replies[-1]["version"] == new)
    check_answers(replies, seeds, words=7000)
