"""Real Chromium for the tests of pages."""

import shutil

import pytest

# The headless shell comes first: it draws no browser window around each page.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(items):
    """Keep a module's pages on one worker, so that one browser serves them."""
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(item.module.__name__))


@pytest.fixture(scope="module")
def chromium():
    """Playwright holds an event loop while it lives, so it ends with the module that uses it."""
    if not (program := next(filter(None, map(shutil.which, _NAMES)), None)):
        pytest.skip(f"no Chromium was found: none of {', '.join(_NAMES)} is on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def inaccessible(page):
    """What axe-core finds against WCAG 2.2 AA and its own best practices, as the page stands."""
    from axe_playwright_python.sync_playwright import Axe

    page.evaluate("scrollTo(0, 0)")  # or the top bar would count as hiding what is under it
    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
    found = Axe().run(page, options={"runOnly": tags, "resultTypes": ["violations"]}).response
    return [
        f"{rule['id']}: {node['target']}: {node['failureSummary']}"
        for rule in found["violations"]
        for node in rule["nodes"]
    ]


@pytest.fixture
def visit(chromium):
    """`visit(url, **context)` opens a page. A script error or a policy violation fails the test."""
    contexts, problems = [], []

    def open_page(url, **options):
        contexts.append(chromium.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
