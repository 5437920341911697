import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

DEMO = [sys.executable, "-c", "from bot.cli import app; app()", "demo"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def test_the_tour_ends_by_itself_and_touches_no_real_data(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    real = {"MATINEE_DATABASE_URL": "postgresql:///real", "TMPDIR": str(scratch)}
    done = subprocess.run(DEMO, capture_output=True, text=True, env=os.environ | real, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Spirited Away (2001)" in done.stdout
    assert "Picks for you" in done.stdout
    assert "Sorry" not in done.stdout
    assert list(tmp_path.rglob("*")) == [scratch]


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with subprocess.Popen([*DEMO, "--serve"], stdout=subprocess.PIPE, text=True) as demo:
        try:
            address = next(line.split()[1] for line in demo.stdout if line.startswith("Open "))
            assert address.startswith("http://127.0.0.1:")
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
                opened = browser.new_page()
                opened.goto(address)
                expect.set_options(timeout=30_000)
                yield opened
        finally:
            demo.terminate()
    assert demo.returncode == 0


def test_a_person_can_type_commands_on_the_page(page):
    def type_command(name):
        page.locator("#channel-composer-input").click()
        page.keyboard.type(f"/{name}")
        page.get_by_role("option").filter(has_text=f"/{name}").first.click()

    type_command("predict")
    page.keyboard.type("matr")
    page.get_by_role("option", name="The Matrix (1999)").click()
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.get_by_text("The chance of 4★ or more").last).to_be_attached()

    page.get_by_role("button", name="Why?").last.click()
    expect(page.get_by_text("In your picks").last).to_be_attached()
