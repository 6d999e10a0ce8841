"""The alerts and the dashboard, against promtool and a Prometheus that scrapes the service."""

import json
import re
from pathlib import Path

import httpx
import pytest
import yaml

from tests.serving import Server, eventually
from tests.system.manifests import named
from tests.system.programs import free_ports, output, program, running

OVERLAY = "examples/volume"
CASES = Path(__file__).parent / "alert_cases.yaml"


@pytest.fixture
def rules():
    return named(OVERLAY, "PrometheusRule", "firth")["spec"]


@pytest.fixture
def alerts(rules):
    return [rule for group in rules["groups"] for rule in group["rules"]]


@pytest.fixture
def dashboard():
    return json.loads(named(OVERLAY, "ConfigMap", "firth-dashboard")["data"]["firth.json"])


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    """Evaluate PromQL over scrapes of a service that has a key, and some traffic."""
    folder = tmp_path_factory.mktemp("prometheus")
    server = Server(cwd=folder, env={"FIRTH_API_KEY": "key"})
    server.http.headers["Authorization"] = "Bearer key"
    (endpoint,) = named(OVERLAY, "ServiceMonitor", "firth")["spec"]["endpoints"]
    # The operator adds these labels, and names the job after the Service.
    labels = {"namespace": "firth", "pod": "firth-0"}
    job = {
        "job_name": named(OVERLAY, "Service", "firth")["metadata"]["name"],
        "metrics_path": endpoint["path"],
        "scrape_interval": "500ms",
        "static_configs": [{"targets": [server.url.removeprefix("http://")], "labels": labels}],
    }
    (folder / "prometheus.yml").write_text(yaml.dump({"scrape_configs": [job]}))
    address = f"127.0.0.1:{free_ports(1)[0]}"
    http = httpx.Client(base_url=f"http://{address}", trust_env=False)

    def query(expression):
        reply = http.get("/api/v1/query", params={"query": expression})
        assert reply.is_success, reply.text
        return [float(series["value"][1]) for series in reply.json()["data"]["result"]]

    def traffic_is_seen():
        server.get("/v1/neighbors", word="water")
        server.get("/v1/neighbors", word="nosuchword")
        return query("rate(firth_unknown_words_total[1m]) > 0")

    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    options += [f"--web.listen-address={address}"]
    try:
        with (
            http,
            running("prometheus", *options, folder=folder, ready=lambda: http.get("/-/ready")),
        ):
            eventually(traffic_is_seen, 60)
            yield query
    finally:
        server.stop()


def test_prometheus_scrapes_the_service_without_its_key(query):
    assert query('up{job="firth"}') == [1]
    assert query('firth_model_words{model="default"}') == [30_000]


def test_the_metrics_pass_promtools_lint(starter_server):
    starter_server.get("/v1/vector", word="water")
    metrics = starter_server.get("/metrics").text
    assert output(program("promtool"), "check", "metrics", input=metrics) == ""


def test_each_alert_fires_when_it_should_and_only_then(rules, alerts):
    tests = yaml.safe_load(CASES.read_text())["tests"]
    tested = {case["alertname"] for test in tests for case in test["alert_rule_test"]}
    assert tested == {alert["alert"] for alert in alerts}
    Path("rules.yaml").write_text(yaml.dump(rules))
    assert "SUCCESS" in output(program("promtool"), "check", "rules", "rules.yaml")
    for alert in alerts:  # Or else each case would have to repeat the wording.
        del alert["annotations"]
    Path("rules.yaml").write_text(yaml.dump(rules))
    Path("cases.yaml").write_text(CASES.read_text())
    assert "SUCCESS" in output(program("promtool"), "test", "rules", "cases.yaml")


def test_every_series_that_an_alert_or_variable_names_exists(query, alerts, dashboard):
    expressions = [alert["expr"] for alert in alerts]
    expressions.append(dashboard["templating"]["list"][-1]["query"])
    for expression in expressions:
        # A metric's name is `up` or has an underscore, and is not called like a function.
        selectors = re.findall(r"\b(?:up|\w+_\w+)\b(?!\()(?:\{.*?\})?", expression)
        assert selectors, expression
        for selector in selectors:
            assert query(selector.replace('"5.."', '"4.."')), selector  # Nothing has failed here.


def test_a_healthy_service_meets_no_alerts_condition(query, alerts):
    # The starter model is as old as the release, and latency depends on the machine.
    steady = [alert for alert in alerts if alert["alert"] not in ("FirthModelStale", "FirthSlow")]
    assert [alert["alert"] for alert in steady if query(alert["expr"])] == []


def test_every_panel_of_the_dashboard_has_data(query, dashboard):
    for panel in dashboard["panels"]:
        for target in panel["targets"]:
            expression = target["expr"].replace("$namespace", "firth")
            assert query(expression.replace("$__rate_interval", "1m")), panel["title"]
