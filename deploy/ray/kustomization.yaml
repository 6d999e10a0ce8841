# One training run on a Ray cluster that KubeRay starts and then removes. See docs/cluster.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: firth
resources: [ray-job.yaml, network-policy.yaml]
