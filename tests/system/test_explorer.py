"""Each view of the explorer in Chromium, against NumPy on the model's own vectors."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import firth
import firth_trainer
from firth import releases
from firth.store.names import Reference
from firth.store.store import STARTER, Store
from tests.samples import random_vectors, unit
from tests.serving import eventually
from tests.system.browsing import Tab, chromium

VIEWS = ["", "heatmap", "axes", "versions"]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
AWKWARD = [
    "<img src=x onerror=alert(1)>", "it's", "c++", "SKU-001", "new york", "$(touch ran)`touch ran`",
    "a&b=c#%20", "שלום", "-", "a - b", "1,000", '"said"', " padded\n", "back\\slash", "__proto__",
]  # fmt: skip


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, starter_server, monkeypatch):
    """Open tabs, and insist at the end that none had a fault."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    tabs = []

    def visit(server=starter_server, **options):
        tabs.append(Tab(browser, server, **options))
        return tabs[-1]

    yield visit
    for tab in tabs:
        tab.page.close()
    assert not [fault for tab in tabs for fault in tab.faults]


@pytest.fixture(scope="module")
def starter():
    return firth.Model(STARTER, Reference("default"))


def rows(model, words):
    return unit([model.vectors[model.words.index(word)] for word in words])


def nearest(model, weights, k):
    scores = model.vectors @ unit(np.array([*weights.values()]) @ rows(model, weights))
    best = [i for i in np.argsort(-scores)[: k + len(weights)] if model.words[i] not in weights][:k]
    return [model.words[i] for i in best], pytest.approx(scores[best], abs=6e-4)


def listed(tab, within=".found"):
    return tab.texts(f"{within} .term"), tab.numbers(f"{within} .score")


@pytest.mark.parametrize(
    ("address", "weights"),
    [
        ("", {"king": 1, "man": -1, "woman": 1}),
        ("q=king+-+man+%2B+woman", {"king": 1, "man": -1, "woman": 1}),
        ("q=rome - italy + spain", {"rome": 1, "italy": -1, "spain": 1}),
        ("q=Water", {"water": 1}),
        ("q=-+war", {"war": -1}),
        ("q=river+%2B+ice+−+water+%2B+snow", {"river": 1, "ice": 1, "water": -1, "snow": 1}),
    ],
)
def test_an_address_shows_its_neighbours_and_the_command(visit, starter, address, weights):
    tab = visit().open(address)
    words, scores = nearest(starter, weights, 25)
    assert listed(tab) == (words, scores)
    assert tab.places().keys() >= {*words, *weights}
    assert "projection" in tab.text(".map > .note")
    assert [entry["word"] for entry in tab.run_commands()[0]["neighbors"]] == words


def test_two_clicks_give_an_angle_and_three_an_analogy(visit, starter):
    tab = visit().open(q="king")
    before = tab.places()
    for word in ("queen", "prince"):
        tab.click(f".point text:text-is('{word}')")
    cosine = np.dot(*rows(starter, ["queen", "prince"]))
    shown = tab.numbers(".relation .score")
    assert shown == [round(cosine, 3), round(np.degrees(np.arccos(cosine)), 1)]
    assert tab.places() == pytest.approx(before, abs=0.5)
    tab.click(".asked button").page.reload()
    (best,), score = nearest(starter, {"queen": 1, "prince": -1, "king": 1}, 1)
    assert tab.settle().text(".headline") == f"queen − prince + king ≈ {best}"
    assert tab.numbers(".relation .score") == score
    at = tab.places()
    assert at["lands here"] == pytest.approx(at["queen"] - at["prince"] + at["king"], abs=0.5)
    assert (len(tab.boxes(".link .head")), tab.text(".answer text")) == (2, best)
    assert len(tab.run_commands()) == 3
    tab.page.go_back()
    assert tab.settle().numbers(".relation .score") == shown


def test_the_map_is_a_true_projection_that_zooms_and_drags(visit, starter):
    tab = visit().open(q="water")
    words = list(tab.places())

    def at():
        return np.array([*tab.settle().places().values()])

    home, vectors = at(), rows(starter, words)
    left, strengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    flat = (left[:, :2] * strengths[:2]) @ [1, 1j]
    assert unit(abs(home - home[0])) == pytest.approx(unit(abs(flat - flat[0])), abs=1e-3)
    mouse, grip = tab.page.mouse, complex(round(home[-1].real), round(home[-1].imag))
    mouse.move(grip.real, grip.imag)
    mouse.down()
    mouse.move(grip.real + 30, grip.imag + 20, steps=3)
    mouse.up()
    assert at() == pytest.approx(home + 30 + 20j, abs=0.5)
    assert "pick" not in tab.page.url
    mouse.wheel(0, -200)
    eventually(lambda: np.ptp(at().real) > 1.2 * np.ptp(home.real))
    assert at()[-1] == pytest.approx(grip + 30 + 20j, abs=1.5)
    tab.click("[aria-label=Fit]").page.focus(".plot svg")
    tab.press("+", "ArrowLeft")
    assert at() - at()[0] == pytest.approx(1.5 * (home - home[0]), abs=0.5)


def test_fingers_pinch_and_pick(visit):
    tab = visit(**PHONE).open(q="water")
    tab.page.tap(".point text:text-is('water')")
    assert tab.settle().text(".headline") == "water"
    (frame,), before = tab.boxes(".plot"), np.array([*tab.places().values()])
    screen = tab.page.context.new_cdp_session(tab.page)
    for kind, reach in [("touchStart", 40), ("touchMove", 60), ("touchMove", 80)]:
        fingers = [{"x": 180 + side * reach, "y": frame["y"] + 150} for side in (-1, 1)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    after = np.array([*tab.settle().places().values()])
    assert after - after[0] == pytest.approx(2 * (before - before[0]), abs=1)


def test_the_keyboard_completes_searches_and_picks(visit, starter):
    tab = visit().open(q="water")
    tab.page.fill("#q", "king - man + wom")
    offered = [word for word in starter.words if word.startswith("wom")][:8]
    expect(tab.page.locator("[role=option]")).to_have_text(offered)
    tab.press(*["ArrowDown"] * (offered.index("woman") + 1), "Enter")
    assert tab.page.url.endswith("/?q=king+-+man+%2B+woman")
    while tab.page.evaluate("document.activeElement.textContent") != "king":
        tab.page.keyboard.press("Tab")
    tab.press("Enter").press("Tab", "Tab", "Space")
    assert tab.text(".headline") == "king and man"
    assert tab.press("Tab", "Enter").page.input_value("#q") == "man"


def test_the_heat_map_takes_a_pasted_column(visit, starter):
    pasted = "Cat\n\ndog, cat, qqqqqq\r\nparis\t"
    tab = visit().open().click("nav >> text=Heat map").ask(words=pasted)
    words = ["cat", "dog", "paris"]
    vectors = rows(starter, words)
    assert tab.texts(".heat tbody th") == words
    assert tab.numbers(".heat tbody td") == pytest.approx((vectors @ vectors.T).ravel(), abs=6e-3)
    assert tab.text(".notice") == "The model has no word qqqqqq."
    assert tab.run_commands()[0]["words"] == words
    assert "up to 60 words" in tab.ask(words=",".join(starter.words[:61])).text(".failure")


def test_words_lie_along_one_axis_or_two(visit, starter):
    words = ["engineer", "banker", "nurse"]
    across = rows(starter, words) @ unit(
        [1, -1, 1, -1] @ rows(starter, ["he", "she", "man", "woman"])
    )
    up = rows(starter, words) @ unit([1, -1] @ rows(starter, ["rich", "poor"]))
    tab = visit().open(view="axes", words="nurse, engineer, banker", x="he - she, man - woman")
    assert listed(tab, ".leaning li") == (words, pytest.approx(across, abs=6e-4))
    at = np.array([tab.ask(y="rich - poor").places()[word] for word in words])
    assert unit(np.diff(at.real)) == pytest.approx(unit(np.diff(across)), abs=1e-3)
    assert unit(np.diff(-at.imag)) == pytest.approx(unit(np.diff(up)), abs=1e-3)
    assert (tab.text(".end.right"), tab.text(".end.top")) == ("he, man", "rich")
    assert len(tab.run_commands()) == 2
    assert "as pairs" in tab.ask(y="rich, poor").text(".failure")


def test_versions_are_picked_described_and_compared(visit, serve, publish, store):
    old, new = publish(1), publish(2, words=60)
    releases.promote(Store.at(store), Reference("default", old.version), "stable")
    tab = visit(serve("--store", store)).open(q="w1")
    assert "60 words × 8" in tab.text(".provenance")
    assert not tab.server.metrics()["firth_unknown_words_total",]
    before, after = (nearest(model, {"w1": 1}, 15) for model in (old, new))
    tab.click("nav >> text=Versions")
    assert listed(tab, ".sides ol:first-of-type") == after
    assert listed(tab, ".sides ol:last-of-type") == before
    assert len(tab.boxes(".sides path")) == len({*before[0]} & {*after[0]})
    assert [reply["version"] for reply in tab.run_commands()] == [new.version, old.version]
    assert tab.ask(q="w55").text(".sides .note") == "This version has no word w55."
    tab.open(q="w1").page.select_option("#model", "default@stable")
    assert listed(tab.settle()) == nearest(old, {"w1": 1}, 25)
    assert old.version in tab.text(".provenance")


def test_a_reload_in_the_middle_of_a_view_mixes_nothing(visit, serve, publish, store):
    old, server = publish(1), serve("--store", store)

    def swap(route):
        new = publish(2)
        eventually(lambda: server.version() == new.version)
        route.continue_()

    tab = visit(server)
    tab.page.route("**/v1/neighbors?*", swap, times=1)
    assert listed(tab.open(q="w1")) == nearest(old, {"w1": 1}, 25)
    assert {reply["version"] for reply in tab.run_commands()} == {old.version} != {server.version()}


def test_any_word_stays_text_in_every_view_address_and_command(visit, serve, store):
    model = firth.publish(AWKWARD, random_vectors(len(AWKWARD), 8)[1], store=store, name="odd")
    tab = visit(serve("--store", store)).open()
    for word in AWKWARD[1:]:
        tab.page.locator(".found a").nth(tab.texts(".found .term").index(word)).click()
        tab.page.reload()
        assert listed(tab.settle()) == nearest(model, {word: 1}, 25)
        assert tab.run_commands()[0]["word"] == word
    assert tab.open("q=c++").texts(".asked .term") == ["c++"]
    tab.ask(q="new york - SKU-001 + c++")
    assert listed(tab) == nearest(model, {"new york": 1, "SKU-001": -1, "c++": 1}, 25)
    for word in ("1,000", AWKWARD[0], " padded\n"):
        tab.page.locator(".found button").nth(tab.texts(".found .term").index(word)).click()
        tab.settle()
    assert tab.run_commands()[1]["expression"] == f"1,000 - {AWKWARD[0]} +  padded\n"
    tab.page.fill("#q", "<im")
    expect(tab.page.locator("[role=option]")).to_have_text(AWKWARD[:1])
    assert tab.ask(q=AWKWARD[0][:-1]).texts(".notice .term") == [AWKWARD[0][:-1], AWKWARD[0]]
    for view in VIEWS:
        assert {*AWKWARD[:2]} <= {
            *tab.open(view=view).texts("#answer .term"),
            tab.page.locator("form [name]").first.input_value(),
        }
        assert tab.run_commands()
        assert not tab.boxes("main img")
    assert not Path("ran").exists()


def test_an_unknown_word_offers_suggestions(visit):
    tab = visit().open(q="king - man + womman")
    assert not tab.text("#answer")
    assert tab.click(".notice a >> text='woman'").text(".headline").endswith("≈ queen")
    assert tab.ask(q="king-man+woman").click(".notice a").text(".headline").endswith("≈ queen")
    tab.open(view="heatmap", words="cat dog; horse").click(".notice a")
    assert tab.texts(".heat tbody th") == ["cat", "dog", "horse"]


def test_a_word_made_of_subwords_is_marked(visit, serve, topics, store):
    model = firth_trainer.train(topics, store=store, dim=16, subwords=True, epochs=1)
    tab = visit(serve("--store", store))
    assert tab.open().page.input_value("#q") in model.words
    assert not tab.text("#notices")
    assert "built from subwords" in tab.ask(q="t3w7s").text(".notice")
    assert tab.texts(".found .term") == [found.word for found in model.neighbors("t3w7s", 25)]


def test_the_key_is_asked_for_and_never_shown(visit, serve, monkeypatch):
    monkeypatch.setenv("FIRTH_API_KEY", "sésame")
    tab = visit(serve()).open(q="water")
    for key, told in [("wrong", "needs an API key"), ("sésame", "refused that key")]:
        assert told in tab.text(".failure")
        tab.page.keyboard.type(key)
        tab.press("Enter")
    tab.page.reload()
    assert tab.settle().run_commands()[0]["word"] == "water"
    assert "sésame" not in tab.page.content() + tab.page.url
    tab.expect_failed_requests("401")


def test_a_service_that_is_not_ready_or_down_says_so(visit, serve, publish, store):
    server = serve("--store", store, wait=False)
    tab = visit(server).open()
    assert "not ready" in tab.text(".failure h2")
    publish()
    expect(tab.page.locator(".found")).to_have_count(25, timeout=30_000)
    tab.expect_failed_requests("503")
    assert "Choose one of: default" in tab.open(model="gone").text(".failure")
    tab.expect_failed_requests("404")
    tab.open()
    server.process.kill()
    server.process.wait()
    assert "not answering" in tab.ask(q="w2").text(".failure h2")
    tab.page.close()
    tab.expect_failed_requests("ERR_CONNECTION")


@pytest.mark.parametrize("screen", [{}, PHONE | {"color_scheme": "dark"}], ids=["light", "phone"])
def test_every_example_fits_the_screen_with_no_label_on_another(visit, screen):
    tab = visit(**screen)
    for view in VIEWS:
        for example in tab.open(view=view).page.locator("#examples a").all():
            example.click()
            assert tab.settle().text("#answer")
            assert not tab.text("#notices")
            assert not tab.overlaps(".point text:not([visibility]), .end, .zoom")
            assert not tab.overlaps("form :is([name], button)")
            waiting = len(tab.boxes(".point text[visibility]"))
            assert tab.page.is_visible(".hint") == bool(waiting)
            assert waiting <= len(tab.places()) / 3
            assert tab.page.evaluate("document.body.scrollWidth") <= tab.page.viewport_size["width"]
    shade = tab.page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    assert (int(shade[4:].split(",")[0]) < 128) == bool(screen)
