"""The report's size, and how fast Chromium opens, scrolls and searches it.

    python benchmarks/report.py [CASES...]

Each size is a comparison of short Chinese cases with mocked replies, all different, a twentieth
of which regress. Times are the median of five fresh tabs. Beside each is the processor time of the
page's main thread, which other work on the machine disturbs much less. The exit code is 1 if a
report of up to 10,000 cases takes two seconds or more to open.
"""

import json
import random
import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import promptward

MOST_CASES, MOST_MS = 10_000, 2000

# From the start of navigation to the first frame drawn after the cases.
OPENED = """() => new Promise((done) =>
  requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"""

# 240 frames of a fast flick, five rows a frame. Gives the 95th percentile of their gaps.
SCROLL = """async () => {
  const [list, gaps] = [document.querySelector(".scroller"), []];
  let last = await new Promise(requestAnimationFrame);
  for (let k = 0; k < 240; k++) {
    list.scrollTop += 310;
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return gaps.sort((a, b) => a - b)[228];
}"""

SEARCH = """() => {
  const [box, began] = [document.querySelector("input"), performance.now()];
  box.value = "退款 77";
  box.dispatchEvent(new Event("input"));
  return performance.now() - began;
}"""


def write_report(folder, count):
    rng = random.Random(0)

    def text(length):
        return "".join(chr(rng.randrange(0x4E00, 0x5E00)) for _ in range(length))

    cases = [
        {
            "id": f"case-{n}",
            "input": text(20),
            "category": f"分类{n % 12}",
            "expect": {"contains": "退款", "not_contains": "不知道", "max_chars": 200},
            "mock": [
                {"system": "详细", "reply": text(60) + ("退款" if n % 20 else "")},
                {"reply": text(55) + "退款"},
            ],
        }
        for n in range(count)
    ]
    rules = text(400)
    (folder / "old.md").write_text(rules + "回答要简短。", "utf-8")
    (folder / "new.md").write_text(rules + "回答要详细。", "utf-8")
    (folder / "empty.html").touch()
    (folder / "cases.json").write_text(json.dumps(cases), "utf-8")
    (folder / "promptward.yaml").write_text("cases: cases.json", "utf-8")
    comparison = promptward.compare(folder / "old.md", folder / "new.md", suite=folder, mode="mock")
    began = time.process_time()
    promptward.report(comparison, folder / "report.html", suite=folder)
    return folder / "report.html", time.process_time() - began


def timings(browser, file):
    """Milliseconds on the clock and of the processor, to open, for a frame, and to search."""
    with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
        page = context.new_page()
        page.goto((file.parent / "empty.html").as_uri())  # the tab's own start is not counted
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable")

        def spent():
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(1000 * each["value"] for each in metrics if each["name"] == "ThreadTime")

        found, before = [], spent()
        page.goto(file.as_uri())
        for script, parts in ((OPENED, 1), (SCROLL, 240), (SEARCH, 1)):
            clock, after = page.evaluate(script), spent()
            found += [clock, (after - before) / parts]
            before = after
        assert page.locator(".row").count()
        return found


def main():
    print("| Cases | Size | Written in | Opens in | A frame while scrolling | First search |")
    print("|---|---|---|---|---|---|")
    slow = False
    for count in map(int, sys.argv[1:] or (1000, 10000)):
        with TemporaryDirectory() as folder:
            file, written = write_report(Path(folder), count)
            with sync_playwright() as playwright:
                program = shutil.which("chromium") or shutil.which("chromium-headless-shell")
                browser = playwright.chromium.launch(executable_path=program)
                tabs = [timings(browser, file) for _ in range(5)]
            slow |= count <= MOST_CASES and median(tab[0] for tab in tabs) >= MOST_MS
            ms = [f"{median(each):,.0f}" for each in zip(*tabs, strict=True)]
            cells = " | ".join(f"{ms[k]} ms ({ms[k + 1]})" for k in (0, 2, 4))
            print(f"| {count:,} | {file.stat().st_size / 1e6:.1f} MB | {written:.1f} s | {cells} |")
    return int(slow)


if __name__ == "__main__":
    sys.exit(main())
