"""The step player in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from textbook_vision.course import step_player

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
CAPTIONS = ["first", "<i>costs $1 & $2</i>", "last"]


@pytest.fixture
def browser():
    if (program := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("there is no chromium on the PATH; install it to test the step player")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


def draw(step, ax):
    ax.bar(step, 1)
    return CAPTIONS[step]


def test_a_player_steps_and_without_javascript_is_a_filmstrip(browser):
    html = step_player(range(3), draw, size=(4, 1))._repr_html_()
    every = [f"{k} of 3. {caption}" for k, caption in enumerate(CAPTIONS, start=1)]
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: trouble.append(request.url))
    page.set_content(html + html)
    player, other = page.locator(".tv-player").all()
    shown = player.locator("figure:visible")
    back, forward = (player.get_by_role("button", name=name) for name in ("Back", "Next"))

    expect(shown).to_have_text(every[:1])
    expect(back).to_be_disabled()
    forward.click()
    expect(shown).to_have_text(every[1:2])
    expect(shown.locator("img")).to_have_js_property("naturalWidth", 400)
    player.get_by_role("slider").press("End")
    expect(shown).to_have_text(every[2:])
    expect(forward).to_be_disabled()
    back.click()
    expect(shown).to_have_text(every[1:2])
    player.get_by_label("Show all").check()
    expect(shown).to_have_text(every)
    expect(other.locator("figure:visible")).to_have_text(every[:1])
    assert trouble == []

    phone = browser.new_page(java_script_enabled=False, viewport={"width": 360, "height": 640})
    phone.set_content(html)
    frames = phone.locator("figure:visible")
    expect(frames).to_have_text(every)
    assert len({frame.bounding_box()["y"] for frame in frames.all()}) == 3  # one above another
