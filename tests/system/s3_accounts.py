"""A real S3 server on loopback, with one key that can write and one that can only read."""

import json
from contextlib import closing, contextmanager

import boto3
import httpx

from tests.system.programs import free_ports, running

ACTIONS = {"writer": ["Admin", "Read", "List", "Write"], "reader": ["Read", "List"]}


@contextmanager
def s3_server(folder, bucket):
    """Create the bucket, and yield the AWS_* variables of the writer and of the reader."""
    identities = [
        {"name": who, "actions": may, "credentials": [{"accessKey": who, "secretKey": "secret"}]}
        for who, may in ACTIONS.items()
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    parts = ("s3", "master", "volume", "filer")
    flags = [f"-{part}.{kind}" for part in parts for kind in ("port", "port.grpc")]
    ports = dict(zip(flags, free_ports(len(flags)), strict=True))
    url = f"http://127.0.0.1:{ports['-s3.port']}"
    with running(
        "weed",
        *["server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"],
        *["-master.volumeSizeLimitMB=64", "-master.raftHashicorp", "-volume.max=32"],
        *["-s3", "-s3.config=s3.json", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0"],
        *["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"],
        *[f"{flag}={port}" for flag, port in ports.items()],
        folder=folder,
        ready=lambda: httpx.get(f"{url}/status", trust_env=False),
    ):
        session = boto3.Session("writer", "secret", region_name="us-east-1")
        with closing(session.client("s3", endpoint_url=url)) as s3:
            s3.create_bucket(Bucket=bucket)
        yield {
            who: {
                "AWS_ENDPOINT_URL": url,
                "AWS_ACCESS_KEY_ID": who,
                "AWS_SECRET_ACCESS_KEY": "secret",
                "AWS_EC2_METADATA_DISABLED": "true",
            }
            for who in ACTIONS
        }
