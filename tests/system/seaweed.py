"""A real S3 server on loopback, and a store in it as the world outside Firth treats it."""

import json
import os
import select
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from functools import partial

import boto3
import httpx
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.serving import eventually
from tests.system.programs import free_ports, running

BUCKET = "models"
HOST = "127.0.0.1"
ACTIONS = {"writer": ["Admin"], "reader": ["Read", "List"]}


class Seaweed:
    def __init__(self, ports):
        self.ports = ports
        self.s3 = boto3.Session().client("s3", config=Config(retries={"total_max_attempts": 1}))

    def writable(self):
        with suppress(BotoCoreError, ClientError):
            if not self.s3.list_buckets()["Buckets"]:
                self.s3.create_bucket(Bucket=BUCKET)
            return self.s3.put_object(Bucket=BUCKET, Key="ready", Body=b"yes")


@contextmanager
def s3_server(folder):
    """Start a server with the bucket, and give this process the writer's variables."""
    identities = [
        {"name": who, "actions": may, "credentials": [{"accessKey": who, "secretKey": "secret"}]}
        for who, may in ACTIONS.items()
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    options = ports | {
        "dir": ".",
        "ip": HOST,
        "ip.bind": HOST,
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 256,
        "volume.minFreeSpace": "100MiB",
        "s3": "true",
        "s3.config": "s3.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": "s3.sock",
        "filer.localSocket": "filer.sock",
    }
    flags = [f"-{name}={value}" for name, value in options.items()]
    status = partial(httpx.get, f"http://{HOST}:{ports['s3.port']}/status", trust_env=False)
    with (
        pytest.MonkeyPatch.context() as patch,
        running("weed", "-logtostderr", "server", *flags, folder=folder, ready=status),
    ):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in environment(ports["s3.port"]).items():
            patch.setenv(name, value)
        server = Seaweed(ports)
        eventually(server.writable, seconds=90)
        yield server


def environment(port, who="writer"):
    """Keep every S3 client on loopback, whatever this machine's own settings are."""
    return {
        "AWS_ENDPOINT_URL": f"http://{HOST}:{port}",
        "AWS_ACCESS_KEY_ID": who,
        "AWS_SECRET_ACCESS_KEY": "secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": "/dev/null",
        "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
        "no_proxy": HOST,
    }


class Link:
    """The network between Firth and the server, which a test can break."""

    def __init__(self, port):
        self._target = (HOST, port)
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        self.passes = lambda request, reply: True
        """Sees each piece of a request (with no reply) or of its reply. False cuts the line."""
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                threading.Thread(target=self._carry, args=(near,), daemon=True).start()

    def _carry(self, near):
        with suppress(OSError), near, socket.create_connection(self._target) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            request = b""
            while True:
                source = select.select([near, far], [], [])[0][0]
                data = source.recv(1 << 16)
                if source is near and data.startswith((b"GET /", b"PUT /", b"POST /", b"DELETE /")):
                    request = data.partition(b"\r\n")[0]
                if not (data and self.passes(request, data if source is far else None)):
                    return
                (far if source is near else near).sendall(data)

    @contextmanager
    def passing(self, passes):
        before, self.passes = self.passes, passes
        yield
        self.passes = before


class BucketPlace:
    """What tests.places.FolderPlace is for a folder."""

    def __init__(self, seaweed, link, prefix):
        self._seaweed, self._s3, self._link, self._prefix = seaweed, seaweed.s3, link, f"{prefix}/"
        self.url = f"s3://{BUCKET}/{prefix}"

    def files(self, folder=""):
        listed = self._s3.list_objects_v2(Bucket=BUCKET, Prefix=self._prefix + folder)
        return {entry["Key"].removeprefix(self._prefix) for entry in listed.get("Contents", ())}

    def read(self, path):
        return self._s3.get_object(Bucket=BUCKET, Key=self._prefix + path)["Body"].read()

    def write(self, path, content):
        self._s3.put_object(Bucket=BUCKET, Key=self._prefix + path, Body=content)

    restore = write

    def remove(self, path):
        self._s3.delete_object(Bucket=BUCKET, Key=self._prefix + path)

    @contextmanager
    def away(self):
        with self._link.passing(lambda *_: False), pytest.MonkeyPatch.context() as patch:
            patch.setenv("AWS_ENDPOINT_URL", self._s3.meta.endpoint_url)
            yield self.url

    @contextmanager
    def stalling(self, path):
        arrived, released = threading.Event(), threading.Event()

        def hold(request, _):
            if request.startswith(b"GET") and path.encode() in request:
                arrived.set()
                released.wait(60)
            return True

        with self._link.passing(hold):
            yield lambda: eventually(arrived.is_set)
            released.set()

    @contextmanager
    def full(self):
        """SeaweedFS enforces a quota by making a path read-only."""
        self._configure("-readOnly")
        yield
        self._configure("-delete")

    def _configure(self, option):
        ports = self._seaweed.ports
        master = f"-master={HOST}:{ports['master.port']}.{ports['master.port.grpc']}"
        filer = f"-filer={HOST}:{ports['filer.port']}.{ports['filer.port.grpc']}"
        line = f"fs.configure -locationPrefix=/buckets/{BUCKET}/{self._prefix} {option} -apply\n"
        command = ["weed", "-logtostderr", "shell", master, filer]
        subprocess.run(command, input=line, text=True, check=True, capture_output=True, timeout=60)
