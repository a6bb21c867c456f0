"""Rewrite the reference in docs/checks.md from the checks' own definitions.

python scripts/checks_page.py
"""

import inspect
from pathlib import Path

import msgspec
from msgspec import inspect as types

from promptward.checks import CHECKS, check_class

PAGE = Path(__file__).resolve().parents[1] / "docs/checks.md"
START = "<!-- From here to the next mark: written by scripts/checks_page.py -->\n"
END = "<!-- End of the written part -->\n"


def option_row(field: types.Field, shorthand: str) -> str:
    name = f"`{field.name}`" + (" (bare value)" if field.name == shorthand else "")
    default = "required" if field.required else ""
    if field.default not in (types.NODEFAULT, None, ""):
        default = f"`{msgspec.json.encode(field.default).decode().strip(chr(34))}`"
    about = getattr(field.type, "extra_json_schema", None) or {}
    return f"| {name} | {default} | {about.get('description', '')} |"


def entry(name: str) -> str:
    check = check_class(name)
    example = f"```yaml\n{check.example}\n```\n\n" if check.example else ""
    shorthand = check.shorthand
    rows = "\n".join(option_row(field, shorthand) for field in types.type_info(check).fields)
    table = f"| Option | Default | Meaning |\n|---|---|---|\n{rows}"
    return f"### `{name}`\n\n{inspect.getdoc(check)}\n\n{example}{table}\n"


def updated(page: str) -> str:
    index = ", ".join(f"[`{name}`](#{name})" for name in CHECKS)
    reference = "\n".join([f"\n{index}\n", *map(entry, CHECKS), ""])
    return page.partition(START)[0] + START + reference + END + page.partition(END)[2]


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
