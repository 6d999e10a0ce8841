"""The Dockerfile's result, started as the manifests start it."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.serving import eventually
from tests.system.image import Stage
from tests.system.manifests import containers, named, pod_templates
from tests.system.programs import output
from tests.system.seaweed import ACTIONS, BUCKET, environment

KUBELET = (Path(__file__).parent / "kubelet.py").read_text()
# The manifests switch service links off, but the image must also work in a pod that has them.
SERVICE_LINKS = {
    "FIRTH_PORT": "tcp://127.0.0.1:80",
    "FIRTH_PORT_80_TCP": "tcp://127.0.0.1:80",
    "FIRTH_SERVICE_HOST": "127.0.0.1",
    "FIRTH_SERVICE_PORT": "80",
}
KEY = "a-key-for-tests"


@dataclass
class Node:
    """Turns an overlay's containers into commands. Its volumes are folders."""

    image: Stage
    overlay: str
    secrets: dict = field(default_factory=lambda: {"firth-api-key": {"key": KEY}})
    overrides: dict = field(default_factory=dict)

    def volume(self, name):
        path = Path("volumes", name).absolute()
        path.mkdir(parents=True, exist_ok=True)
        path.chmod(0o777)
        return path

    def container(self, workload, index=0, *, network=True, env=None):
        """Return the words that enter a container, and the command that it starts."""
        pod = pod_templates(self.overlay)[workload]["spec"]
        container, security = containers(pod)[index], pod["securityContext"]
        claims = {v["name"]: v.get("persistentVolumeClaim", {}) for v in pod["volumes"]}
        mounts = [
            (
                self.volume(claims[m["name"]].get("claimName", f"{workload}-{m['name']}")),
                m["mountPath"],
                not m.get("readOnly"),
            )
            for m in container["volumeMounts"]
        ]
        sandbox = self.image.sandbox(
            env=SERVICE_LINKS | self._variables(container) | self.overrides | (env or {}),
            user=(security["runAsUser"], security["runAsGroup"]),
            mounts=mounts,
            writable=not container["securityContext"]["readOnlyRootFilesystem"],
            network=network,
        )
        entrypoint = container.get("command", self.image.config["ENTRYPOINT"])
        return sandbox, entrypoint + container.get("args", [])

    def _variables(self, container):
        found = {}
        for source in container.get("envFrom", []):
            if reference := source.get("configMapRef"):
                found |= named(self.overlay, "ConfigMap", reference["name"])["data"]
            else:
                found |= self.secrets[source["secretRef"]["name"]]
        for variable in container.get("env", []):
            reference = variable["valueFrom"]["secretKeyRef"]
            found[variable["name"]] = self.secrets[reference["name"]][reference["key"]]
        return found

    def run_job(self):
        """Run the CronJob's containers in turn, and return the version that was trained."""
        printed = []
        for index in range(len(containers(pod_templates(self.overlay)["firth-train"]["spec"]))):
            sandbox, command = self.container("firth-train", index)
            printed.append(output(*sandbox, *command))
        return printed[0].strip().split("@")[1]

    def console(self, *command, **options):
        return output(*self.container("firth-console")[0], *command, **options)


def probed(sandbox, command, port, paths, grace=25):
    # 127.0.0.2 stands for the pod's address: a server bound to localhost does not answer there.
    urls = [f"http://127.0.0.2:{port}{path}" for path in paths]
    return json.loads(output(*sandbox, "python", "-c", KUBELET, json.dumps([command, urls, grace])))


def test_the_base_passes_its_probes_and_answers_from_the_starter_model(image):
    pod = pod_templates("base")["firth"]["spec"]
    (container,) = pod["containers"]
    (port,) = container["ports"]
    probes = [container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")]
    assert {probe["port"] for probe in probes} == {port["name"]}
    paths = [probe["path"] for probe in probes] + ["/v1/analogy?a=king&b=man&c=woman"]
    sandbox, command = Node(image, "base").container("firth", network=False)
    *statuses, analogy = probed(sandbox, command, port["containerPort"], paths)
    assert [reply["status"] for reply in statuses] == ["alive", "alive", "ready"]
    assert analogy["neighbors"][0]["word"] == "queen"


def test_with_no_manifest_the_image_serves_on_all_interfaces_and_can_write_its_store(image):
    user = image.config["USER"].split(":")
    sandbox = image.sandbox(user=user, writable=True, network=False)
    command = image.config["ENTRYPOINT"] + image.config["CMD"]
    assert probed(sandbox, command, image.config["EXPOSE"], ["/readyz"]) == [{"status": "ready"}]
    assert output(*sandbox, "sh", "-c", "test -w models && id -u") == "10001\n"


@pytest.mark.parametrize(
    ("workload", "expected"),
    [
        ("firth", {"/tmp"}),
        ("firth-train", {"/tmp", "/store"}),
        ("firth-console", {"/tmp", "/store", "/corpus"}),
    ],
)
def test_a_pod_is_not_root_and_can_write_only_to_its_volumes(image, workload, expected):
    sandbox, _ = Node(image, "examples/volume").container(workload)
    assert output(*sandbox, "id", "-u") == "10001\n"
    folders = "/* /data/models /opt/firth"
    script = f"for f in {folders}; do if [ $f != /dev ] && touch $f/new; then echo $f; fi; done"
    assert set(output(*sandbox, "sh", "-c", script).split()) == expected


@pytest.fixture
def start_pod(serve):
    """Start a node's serving container, and stop it as a kubelet does: by SIGTERM to its PID 1."""
    started = []

    def start_pod(node):
        sandbox, command = node.container("firth", env={"FIRTH_HOST": "127.0.0.1"})
        assert command == ["firth", "serve"]
        server = serve(command=[*sandbox, "firth"], wait=False)
        started.append((server, *psutil.Process(server.process.pid).children()))
        return server

    yield start_pod
    for server, firth in started:
        firth.terminate()  # Bubblewrap passes no signal on.
        try:
            assert server.process.wait(30) == 0
        finally:
            with suppress(psutil.NoSuchProcess):
                firth.kill()


def release_nightly(node, start_pod, topics):
    """Follow docs/deployment.md: an empty store, two good nights, a bad one, and a rollback."""
    server = start_pod(node)
    assert server.get("/healthz").status_code == 200
    assert server.get("/readyz").status_code == 503

    def upload(text):
        node.console("sh", "-c", "mkdir -p /corpus/text; cat > /corpus/text/a.txt", input=text)

    upload(topics.read_text())
    first = node.run_job()
    eventually(lambda: server.get("/readyz").is_success)
    assert server.get("/v1/models").status_code == 401
    server.http.headers["Authorization"] = f"Bearer {KEY}"
    assert server.version() == first

    second = node.run_job()
    eventually(lambda: server.version() == second)

    words = np.random.default_rng(0).permutation(topics.read_text().split())
    upload("\n".join(" ".join(line) for line in words.reshape(-1, 10)))
    with pytest.raises(AssertionError, match="overlap"):
        node.run_job()

    node.console("firth", "rollback")  # It would reach `second` if the bad model had been promoted.
    eventually(lambda: server.version() == first)


def test_nightly_releases_on_a_volume(image, start_pod, topics):
    release_nightly(Node(image, "examples/volume"), start_pod, topics)


def test_nightly_releases_in_a_bucket(image, start_pod, topics, seaweed):
    node = Node(image, "examples/s3", overrides={"FIRTH_STORE": f"s3://{BUCKET}/nightly"})
    port = seaweed.ports["s3.port"]
    node.secrets |= {f"firth-s3-{who}": environment(port, who) for who in ACTIONS}
    release_nightly(node, start_pod, topics)
