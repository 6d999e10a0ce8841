"""The manifests, before a real API server. It has no nodes, so nothing is scheduled."""

import json
import secrets

import httpx
import pytest

from firth_service.settings import ServiceSettings
from tests.system.manifests import OVERLAYS, named, objects, pod_templates, ray_job, rendered
from tests.system.programs import free_ports, output, program, running


def stand_in_definition(kind):
    """Make one of the Prometheus Operator's kinds known, without its schema."""
    group, plural = "monitoring.coreos.com", f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """Run kubectl in the namespace `firth`, which enforces the restricted level."""
    folder = tmp_path_factory.mktemp("cluster")
    client_port, peer_port, port = free_ports(3)
    etcd, url = f"http://127.0.0.1:{client_port}", f"https://127.0.0.1:{port}"
    token = secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    (folder / "kubeconfig").touch()
    output(program("openssl"), "genrsa", "-out", folder / "accounts.key", 2048)

    def kubectl(*arguments, **options):
        return output(
            program("kubectl"),
            *[f"--kubeconfig={folder}/kubeconfig", f"--cache-dir={folder}/cache"],
            *[f"--server={url}", f"--certificate-authority={folder}/apiserver.crt"],
            *[f"--token={token}", "--namespace=firth", "--warnings-as-errors", *arguments],
            **options,
        )

    with (
        httpx.Client(
            headers={"Authorization": f"Bearer {token}"}, verify=False, trust_env=False
        ) as http,
        running(
            "etcd",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls=http://127.0.0.1:{peer_port}",
            folder=folder,
            ready=lambda: http.get(f"{etcd}/health"),
        ),
        running(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            "--cert-dir=.",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={url}",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--service-cluster-ip-range=10.0.0.0/24",
            folder=folder,
            ready=lambda: http.get(f"{url}/readyz"),
        ),
    ):
        kubectl("create", "namespace", "firth")
        levels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        kubectl("label", "namespace", "firth", *levels)
        kubectl("create", "serviceaccount", "default")
        for kind in ("ServiceMonitor", "PrometheusRule"):
            kubectl("create", "-f", "-", input=json.dumps(stand_in_definition(kind)))
        kubectl("wait", "--for=condition=Established", "crd", "--all")
        yield kubectl


def admit(kubectl, template):
    """The level is enforced on pods, and not on the workloads that make them."""
    pod = {"apiVersion": "v1", "kind": "Pod", **template}
    pod["metadata"]["name"] = "trial"
    return kubectl("create", "--dry-run=server", "-o", "name", "-f", "-", input=json.dumps(pod))


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_every_object_and_pod_is_accepted_with_no_warning(kubectl, overlay):
    text = rendered(overlay)
    applied = kubectl("apply", "--validate=strict", "-o", "name", "-f", "-", input=text)
    assert len(applied.split()) == len(text.split("\n---\n"))
    for template in pod_templates(overlay).values():
        assert admit(kubectl, template) == "pod/trial\n"


def test_the_ray_jobs_pods_are_accepted_and_only_they_reach_each_other(kubectl):
    policy = named("ray", "NetworkPolicy", "firth-ray")
    kubectl("apply", "--validate=strict", "-f", "-", input=json.dumps(policy))
    for template in ray_job()[1]:
        assert admit(kubectl, template) == "pod/trial\n"
        assert policy["spec"]["podSelector"]["matchLabels"] == template["metadata"]["labels"]


def test_this_server_would_refuse_a_laxer_pod_or_a_misspelt_field(kubectl):
    template = pod_templates("base")["firth"]
    del template["spec"]["securityContext"]["runAsNonRoot"]
    with pytest.raises(AssertionError, match='violates PodSecurity "restricted'):
        admit(kubectl, template)
    misspelt = rendered("base").replace("readinessProbe", "readynessProbe")
    with pytest.raises(AssertionError, match="readynessProbe"):
        kubectl("apply", "--validate=strict", "--dry-run=server", "-f", "-", input=misspelt)


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_traffic_budgets_and_policies_select_the_serving_pods_and_no_others(overlay):
    labels = {name: pod["metadata"]["labels"] for name, pod in pod_templates(overlay).items()}
    for item in objects(overlay, "Service", "PodDisruptionBudget", "NetworkPolicy"):
        selector = item["spec"].get("selector") or item["spec"]["podSelector"]
        wanted = selector.get("matchLabels", selector).items()
        assert [name for name in labels if wanted <= labels[name].items()] == ["firth"]


def test_the_service_monitor_finds_the_services_port():
    monitor = named("examples/s3", "ServiceMonitor", "firth")["spec"]
    service = named("examples/s3", "Service", "firth")
    assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert [e["port"] for e in monitor["endpoints"]] == [
        p["name"] for p in service["spec"]["ports"]
    ]


def test_a_stopping_pod_has_time_to_pause_and_drain():
    pod = pod_templates("base")["firth"]["spec"]
    pause = pod["containers"][0]["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert pod["terminationGracePeriodSeconds"] > pause + ServiceSettings().drain_seconds
