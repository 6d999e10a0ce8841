"""Carry out the Dockerfile with no container engine: a stage is a folder, entered by bubblewrap.

This machine's system folders and Python, read-only, stand in for the base image.
"""

import json
import os
import re
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from tests.samples import ROOT
from tests.system.programs import output, program

AS_ROOT = os.geteuid() == 0
SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc", "/run/systemd/resolve", sys.base_prefix]
# What pip needs in order to reach its index from this machine.
INDEX_VARIABLES = re.compile(r"PIP_(INDEX_URL|CERT)|SSL_CERT_FILE|\w+_PROXY", re.IGNORECASE)


@dataclass
class Stage:
    root: Path
    env: dict = field(default_factory=lambda: {"PATH": "/python:/usr/bin:/bin"})
    workdir: str = "/"
    config: dict = field(default_factory=dict)

    def path(self, inside):
        return self.root / Path(self.workdir, inside).relative_to("/")

    def sandbox(self, *, env=None, user=None, mounts=(), writable=False, network=True):
        """Return the words that run a command in this stage. A mount is (from, to, writable)."""
        words = [program("bwrap"), "--die-with-parent", "--clearenv"]
        words += ["--bind" if writable else "--ro-bind", self.root, "/"]
        system = [(path, path, False) for path in SYSTEM if Path(path).exists()]
        for source, target, can_write in [*system, *mounts]:
            self.path(target).mkdir(parents=True, exist_ok=True)
            words += ["--bind" if can_write else "--ro-bind", source, target]
        words += ["--unshare-pid", "--as-pid-1", "--proc", "/proc", "--dev", "/dev"]
        words += ["--perms", "1777", "--tmpfs", "/dev/shm", "--chdir", self.workdir]
        words += [] if network else ["--unshare-net"]
        for name, value in (self.env | (env or {})).items():
            words += ["--setenv", name, value]
        # Only root can really become another user; for others, a user namespace renames them.
        if user and AS_ROOT:
            words += ["setpriv", f"--reuid={user[0]}", f"--regid={user[1]}", "--clear-groups"]
            words += ["--no-new-privs", "--bounding-set=-all"]
        elif user:
            words += ["--unshare-user", "--uid", user[0], "--gid", user[1]]
        return list(map(str, words))


def build_image(folder):
    """Return the last stage. An instruction that is not understood here fails the build."""
    stages = {"context": _context(folder / "context")}
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    for line in filter(None, re.sub(r"(?m)^#.*", "", text).splitlines()):
        instruction, rest = line.split(maxsplit=1)
        match instruction, rest.split():
            case "FROM", [_, *alias]:
                name = alias[-1] if alias else "image"
                stage = stages[name] = _base(folder / name)
            case "WORKDIR", [path]:
                stage.path(path).mkdir(parents=True, exist_ok=True)
                stage.workdir = path
            case "COPY", [*flags, source, target]:
                flags = dict(flag.split("=") for flag in flags)
                origin = stages[flags.pop("--from", "context")]
                _copy(origin.path(source), stage.path(target), flags.pop("--chown", None))
                assert not flags, line
            case "RUN", _:
                index = {k: v for k, v in os.environ.items() if INDEX_VARIABLES.fullmatch(k)}
                output(*stage.sandbox(env=index, writable=True), "sh", "-c", rest)
            case "ENV" | "ARG", pairs:
                stage.env |= dict(Template(p).substitute(stage.env).split("=", 1) for p in pairs)
            case "USER" | "EXPOSE", [value]:
                stage.config[instruction] = value
            case "ENTRYPOINT" | "CMD", _:
                stage.config[instruction] = json.loads(rest)
            case _:
                raise AssertionError(f"This test cannot carry out: {line}")
    return stage


def _context(folder):
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    everything, *admitted, caches = [line for line in lines if not line.startswith("#")]
    assert (everything, caches) == ("*", "**/__pycache__")
    folder.mkdir()
    for name in (line.removeprefix("!") for line in admitted):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=lambda *_: ["__pycache__"])
        else:
            shutil.copy(ROOT / name, folder)
    return Stage(folder)


def _base(root):
    for name in ("python", "proc", "dev", "tmp"):
        (root / name).mkdir(parents=True)
    (root / "tmp").chmod(0o1777)
    (root / "python" / "python").symlink_to(Path(sys.executable).resolve())
    return Stage(root)


def _copy(source, target, owner):
    shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    if owner and AS_ROOT:
        output("chown", "--recursive", owner, target)
