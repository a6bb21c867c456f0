"""Draws the pictures in docs/images. Needs Chromium on the PATH."""

import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import promptward

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
PROMPTS = "prompts/old.md", "prompts/new.md"


def draw_report(page, example, mode, lang, name):
    promptward.init(".", example=example)
    promptward.report(promptward.compare(*PROMPTS, mode=mode), "report.html", lang=lang)
    page.goto(Path("report.html").resolve().as_uri())
    panes = page.locator(".panes").bounding_box()
    area = {"x": 0, "y": 0, "width": 1280, "height": panes["y"] + panes["height"] + 16}
    page.screenshot(path=IMAGES / name, clip=area, full_page=True)


def draw_review(page):
    command = [sys.executable, "-m", "promptward", "review", "--no-browser", "--lang", "en"]
    with subprocess.Popen([*command, "--author", "support-qa"], stdout=subprocess.PIPE) as server:
        try:
            page.goto(server.stdout.readline().decode().split()[-1])
            page.get_by_text("student-discount").first.click()
            page.keyboard.press("0")
            page.keyboard.type("The 50% is only for helmets")
            page.screenshot(path=IMAGES / "review.png", animations="disabled")
        finally:
            server.terminate()


def main():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-lcd-text"]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        with TemporaryDirectory() as folder, chdir(folder):
            draw_report(page, "support-zh", "mock", "zh", "report.zh.png")
        with TemporaryDirectory() as folder, chdir(folder):
            draw_report(page, "knowledge-base", "replay", "en", "report.png")
            draw_review(page)


if __name__ == "__main__":
    main()
