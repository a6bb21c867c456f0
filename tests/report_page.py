"""What the tests of the report's page share."""

COMPARE = "compare --old old.md --new new.md --mode mock"
PHONE = {"viewport": {"width": 390, "height": 760}}


def case(name, old, new, wanted="退款", **more):
    mock = [{"system": "详细", "reply": new}, {"reply": old}]
    return {"id": name, "input": f"问题{name}", "mock": mock, "expect": {"contains": wanted}} | more


def listed(page):
    return page.locator(".row b").all_inner_texts()


def part(page, name):
    return page.get_by_role("region", name=name, exact=True)
