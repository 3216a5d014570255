"""A whole labelling round in headless Chromium."""

import re
import subprocess
import sys

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

from graphfnd.project import workspace_of
from tests.helpers import load_sample, stories

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def desk(either):
    truth = load_sample(either, unlabelled=pl.col("domain") == "storms")
    either.train(target="storms")
    command = [sys.executable, "-m", "graphfnd", "--project", either.folder, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://\S+", server.stderr.readline())[0], truth
        server.kill()


def test_two_reviewers_teach_the_model(either, desk, chromium):
    address, truth = desk
    expect.set_options(timeout=120_000)

    def shown(page):
        return page.locator("#answers [name=key]").input_value().removeprefix("own:")

    def press(page, key):
        before = shown(page)
        page.keyboard.press(key)
        expect(page.locator("#answers [name=key]")).not_to_have_value(f"own:{before}")
        page.wait_for_load_state()
        return before

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser:
        first, second, problems = browser.new_page(), browser.new_page(), []
        for page, name in ((first, "first"), (second, "second")):
            page.on("console", lambda message: problems.append(message.text))
            page.goto(f"{address}teach")
            page.get_by_label("Record my verdicts as").fill(name)
            with page.expect_navigation():
                page.get_by_role("button", name="Save").click()
            page.get_by_role("link", name="storms").click()
            page.wait_for_load_state()
        held = shown(second)
        assert "guess" not in first.content() and "%" not in first.inner_text("main")

        judged = [press(first, truth[shown(first)][0]) for _ in range(4)]
        expect(first.locator("#last")).to_contain_text("The model's guess was")
        skipped, mistake = press(first, "s"), press(first, "f")
        press(first, "u")
        assert shown(first) == mistake and stories(either)[mistake]["label"] is None
        press(first, "c")
        labels = stories(either)
        assert [labels[id]["label"] for id in (*judged, skipped, mistake)] == [*map(truth.get, judged), None, "unsure"]
        assert held not in (*judged, skipped, mistake, shown(first))

        first.get_by_role("button", name="Retrain").click()
        expect(first.locator('#retraining[data-state="done"]')).to_be_visible()
        assert workspace_of(either).models.get().card.labels["storms"] == 4
        assert labels[shown(first)]["label"] is None

        first.get_by_role("link", name="Triage").click()
        first.locator(".stories a").first.click()
        expect(first.get_by_role("heading", name="Who shared it")).to_be_visible()
        first.goto(f"{address}story?id={judged[0]}")
        expect(first.locator("main")).to_contain_text("first,")
        assert not problems
