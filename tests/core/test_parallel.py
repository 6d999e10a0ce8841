import os
import subprocess
import sys
from itertools import count

from firth.parallel import ordered_map

# A 64-core host, whose cgroup allows two CPUs.
IN_A_CONTAINER = """
import builtins, io, os
quota, real_open, real_exists = "/sys/fs/cgroup/cpu.max", open, os.path.exists
os.cpu_count, os.sched_getaffinity = lambda: 64, lambda _: set(range(64))
os.path.exists = lambda path: path == quota or real_exists(path)
builtins.open = lambda path, *a, **k: (
    io.StringIO("200000 100000") if path == quota else real_open(path, *a, **k)
)
from firth_trainer.settings import TrainingSettings
print(TrainingSettings().thread_count)
"""


def test_a_container_quota_sets_the_thread_count():
    done = subprocess.run(
        [sys.executable, "-c", IN_A_CONTAINER], capture_output=True, env=os.environ
    )
    assert done.stdout == b"2\n", done.stderr


def test_ordered_map_reads_only_a_little_ahead():
    numbers = count()
    squares = ordered_map(lambda n: n * n, numbers, threads=2)
    assert [next(squares) for _ in range(4)] == [0, 1, 4, 9]
    assert next(numbers) < 12
