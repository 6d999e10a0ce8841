"""Prometheus metrics. No label takes its value from a request, so the series are bounded."""

from collections.abc import Mapping
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from firth.store.manifest import Manifest

_BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "firth_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._latency = Histogram(
            "firth_request_duration_seconds",
            "Time from a request's headers to its reply.",
            ["route"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self.unknown_words = Counter(
            "firth_unknown_words", "Words asked for that the model lacks.", registry=registry
        )
        self.reloads = Counter(
            "firth_reloads", "Attempts to load a version.", ["result"], registry=registry
        )
        for result in ("success", "failure"):
            self.reloads.labels(result)
        self.failing = Gauge(
            "firth_reload_failing",
            "How many things in the store cannot be loaded now; 0 when all is well.",
            registry=registry,
        )
        self._versions = Gauge(
            "firth_model_info", "The served versions.", ["model", "version"], registry=registry
        )
        self._words = Gauge("firth_model_words", "Vocabulary size.", ["model"], registry=registry)
        self._created = Gauge(
            "firth_model_created_timestamp_seconds",
            "When the served version was published.",
            ["model"],
            registry=registry,
        )
        self._shown: set[tuple[str, str]] = set()
        self._series = cache(self._find_series)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        requests, latency = self._series(route, status)
        requests.inc()
        latency.observe(seconds)

    def show_versions(self, manifests: Mapping[str, Manifest]) -> None:
        """Describe these versions, and drop the series of any others."""
        served = {(name, manifest.version): manifest for name, manifest in manifests.items()}
        for (name, version), manifest in served.items():
            self._versions.labels(name, version).set(1)
            self._words.labels(name).set(manifest.words)
            self._created.labels(name).set(manifest.created.timestamp())
        for name, version in self._shown.difference(served):
            self._versions.remove(name, version)
            if not any(name == other for other, _ in served):
                self._words.remove(name)
                self._created.remove(name)
        self._shown = set(served)

    def _find_series(self, route: str, status: int) -> tuple[Counter, Histogram]:
        return self._requests.labels(route, status), self._latency.labels(route)
