"""The desk in headless Chromium."""

import re
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import expect, sync_playwright

from graphfnd.project import workspace_of
from tests.conftest import unavailable
from tests.desk.desks import RING, served, tables
from tests.helpers import load, running, sample

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PRESS = """keys => [...keys].forEach(key =>
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))"""
DRAG = """files => files.reduce((data, [name, text]) =>
    (data.items.add(new File([text], name)), data), new DataTransfer())"""


@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Each is another person's."""
    pages, problems = [], []

    def note(message):
        # Refusals are tested, and a server may stop while the page's icon is loading.
        if message.type in ("error", "warning") and not re.search("status of 40[19]|net::ERR_", message.text):
            problems.append(message.text)

    def make():
        pages.append(page := browser.new_page(ignore_https_errors=True))
        page.set_default_timeout(120_000)
        page.on("pageerror", problems.append)
        page.on("console", note)
        return page

    yield make
    for page in pages:
        page.close()
    assert not problems


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def sign_in(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    click(page, "Continue")


def shown(page):
    return page.locator("#answers [name=key]").input_value().removeprefix("own:")


def press(page, keys):
    """All before the next page is there."""
    before = shown(page)
    with page.expect_navigation():
        page.evaluate(PRESS, keys)
    return before


def test_two_reviewers_teach_the_model(trained, new_page):
    truth, first, second = dict(sample()[0].select("id", "label").rows()), new_page(), new_page()
    with served(trained) as address:
        for page, name in ((first, "first"), (second, "second")):
            page.goto(f"{address}/teach?domain=storms")
            sign_in(page, "Your name", name)
        held, buttons = shown(second), first.locator("#answers").bounding_box()
        assert "guess" not in first.content() and "%" not in first.inner_text("main")

        judged = [press(first, truth[shown(first)][0]) for _ in range(2)]
        expect(first.locator("#last")).to_contain_text("The model's guess was")
        assert first.locator("#answers").bounding_box() == buttons
        skipped, mistake = press(first, "s"), press(first, "fr")
        expect(first.locator("#last")).to_contain_text("You said fake")
        with first.expect_navigation():
            first.keyboard.press("u")
        assert shown(first) == mistake
        assert [trained.story(id)["label"] for id in (*judged, skipped, mistake)] == [
            *map(truth.get, judged),
            None,
            None,
        ]
        assert held not in (*judged, skipped, mistake)

        click(first, "Retrain")
        expect(first.locator('#retraining[data-state="done"]')).to_be_visible()
        assert workspace_of(trained).models.get().card.labels["storms"] == 2 and shown(first) == mistake
        first.reload()
        assert shown(first) == mistake


def test_from_a_dropped_file_to_a_verdict_and_the_accounts_behind_it(either, new_page):
    news, shares = tables()
    news = news[:12].with_columns(label=None)
    files = {"news.csv": news, "engagements.csv": shares.join(news, left_on="news_id", right_on="id", how="semi")}
    page = new_page()
    with served(either) as address:
        page.goto(address)
        dropped = page.evaluate_handle(
            DRAG,
            [[name, rows.write_csv()] for name, rows in files.items()],
        )
        page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
        expect(page.locator("#preview tr").first).to_have_text(re.compile(r"stories\s*12"))
        assert not either.stats()["news"]
        with page.expect_navigation():
            page.get_by_role("button", name="Load", exact=True).click()
        expect(page.locator('[data-state="running"]')).to_have_count(0)

        page.goto(listed := f"{address}/?status=all&search=sample-1")
        click(page, news["title"][1], "link")
        either.label("sample-1", "real", by="bob", note="I rang them")
        page.get_by_label("Note").fill("They retracted")
        click(page, "Fake")
        sign_in(page, "Your name", "ann")
        expect(page.locator("main")).to_contain_text("I rang them")
        click(page, "Overrule")
        expect(page.locator("main")).to_contain_text("They retracted")
        assert either.story("sample-1")["label"] == "fake"
        click(page, "Undo")
        assert either.story("sample-1")["label"] == "real"
        click(page, "Back to the list", "link")
        assert page.url == listed

        page.goto(f"{address}/users")
        expect(page.locator("progress")).to_have_count(0)
        click(page, "Accounts in health and storms", "link")
        expect(page.locator(".listing .name").first).to_be_visible()
        page.goto(f"{address}/users")
        page.locator("#groups td a").first.click()
        expect(page.locator(".listing .name")).to_have_text(list(RING))
        click(page, "The group's links", "link")
        click(page, "3 stories", "link")
        expect(page.locator(".listing td.number")).to_have_text(["4 s"] * 3)


@contextmanager
def tls_proxy(port, folder):
    """It passes bytes on, so the Host header is kept and the desk is told nothing of TLS."""
    command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key -out crt"
    openssl = shutil.which("openssl") or unavailable("openssl is not on PATH.")
    subprocess.run([openssl, *command.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "crt", folder / "key")

    def relay(plain, *_):
        with (
            suppress(OSError),
            context.wrap_socket(plain, server_side=True) as outer,
            socket.create_connection(("127.0.0.1", port)) as inner,
        ):
            while data := (ready := select.select([outer, inner], [], [])[0][0]).recv(1 << 16):
                (inner if ready is outer else outer).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        yield f"https://127.0.0.1:{proxy.server_address[1]}"
        proxy.shutdown()


def test_signing_in_behind_a_tls_proxy(project, new_page, tmp_path):
    load(project, [{"id": "1", "text": "One"}])
    token, page = project.add_token("ann"), new_page()
    command = [sys.executable, "-m", "graphfnd", "--project", project.folder, "serve", "--port", "0"]
    with (
        running([*command, "--allow-host", "desk.example"], stderr=subprocess.PIPE) as server,
        tls_proxy(int(re.search(r":(\d+)/", server.stderr.readline())[1]), tmp_path) as address,
    ):
        page.goto(opened := f"{address}/story?id=1")
        sign_in(page, "Token", token)
        [session] = [cookie for cookie in page.context.cookies() if cookie["name"] == "graphfnd_session"]
        assert page.url == opened and session["secure"] and session["httpOnly"] and session["expires"] > 0

        project.revoke_token("ann")
        click(page, "Fake")
        expect(page.get_by_role("alert")).to_contain_text("not been recorded")
        sign_in(page, "Token", project.add_token("ann"))
        assert [(given["label"], given["by"]) for given in project.story("1")["verdicts"]] == [("fake", "ann")]
        click(page, "Sign out")
        page.goto(opened)
        assert page.url.startswith(f"{address}/login")
