"""The objects in deploy/, as kubectl renders them."""

from functools import cache

import yaml

from tests.samples import ROOT
from tests.system.programs import output, program

DEPLOY = ROOT / "deploy"
OVERLAYS = ["base", *sorted(f"examples/{path.name}" for path in DEPLOY.glob("examples/*"))]


@cache
def rendered(overlay):
    return output(program("kubectl"), "kustomize", DEPLOY / overlay)


def objects(overlay, *kinds):
    return [item for item in yaml.safe_load_all(rendered(overlay)) if item["kind"] in kinds]


def named(overlay, kind, name):
    (item,) = [item for item in objects(overlay, kind) if item["metadata"]["name"] == name]
    return item


def pod_templates(overlay):
    """Map each workload's name to the template of its pods."""
    return {
        item["metadata"]["name"]: item["spec"].get("jobTemplate", item)["spec"]["template"]
        for item in objects(overlay, "Deployment", "CronJob")
    }


def ray_job():
    job = named("ray", "RayJob", "firth-train")["spec"]
    cluster = job["rayClusterSpec"]
    groups = [cluster["headGroupSpec"], *cluster["workerGroupSpecs"]]
    return job["entrypoint"], [job["submitterPodTemplate"], *(g["template"] for g in groups)]


def containers(pod):
    """List a pod's containers in the order in which they run."""
    return pod.get("initContainers", []) + pod["containers"]
