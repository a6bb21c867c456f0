"""`dify check` on a folder of exports: as they are, and with one break planted at a time.

python benchmarks/dify.py DATA
"""

import argparse
import copy
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

import promptward

REFERENCE = re.compile(r"\{\{#(\d+|llm)\.(\w+)#\}\}")


def texts(node):
    """Where a node's prompt or answer is written."""
    data = node["data"]
    if data.get("type") == "answer":
        return [(data, "answer")]
    template = data.get("prompt_template") if data.get("type") == "llm" else []
    messages = template if isinstance(template, list) else [template]
    return [(each, "text") for each in messages if each.get("edition_type") != "jinja2"]


def breaks(graph):
    """Each kind of break, at one place where it fits."""

    def edge(**values):
        return lambda graph: graph["edges"][0].update(values)

    def reference(index, replacement):
        def change(graph):
            for holder, key in texts(graph["nodes"][index]):
                holder[key] = REFERENCE.sub(replacement, holder[key])

        return change

    yield "An edge leads to a missing node", edge(target="ghost")
    yield "An edge comes from a missing node", edge(source="ghost")
    yield "An edge leaves by a missing branch", edge(sourceHandle="ghost")
    yield "An edge is deleted", lambda graph: graph["edges"].pop(len(graph["edges"]) // 2)
    source = graph["edges"][-1]["source"]
    others = [node for node in graph["nodes"] if node["id"] != source]
    yield "A node is deleted", lambda graph: graph.update(nodes=others)
    for index, node in enumerate(graph["nodes"]):
        if any(REFERENCE.search(holder.get(key) or "") for holder, key in texts(node)):
            yield "A reference names a missing node", reference(index, r"{{#ghost.\2#}}")
            yield "A reference names a missing output", reference(index, r"{{#\1.ghost#}}")
            break


def main(folder: Path, scratch: Path) -> None:
    planted, found, warned = Counter(), Counter(), Counter()
    files = sorted(folder.glob("*.yml"))
    for file in files:
        before = promptward.check_dify(file)
        document = yaml.load(file.read_bytes(), yaml.CSafeLoader)
        for finding in before.findings:
            print(f"{file.name}: {finding.message}")
        if before.findings or "workflow" not in document:
            continue
        for name, change in breaks(document["workflow"]["graph"]):
            broken = copy.deepcopy(document)
            change(broken["workflow"]["graph"])
            scratch.write_bytes(yaml.dump(broken, Dumper=yaml.CSafeDumper, encoding="utf-8"))
            after = promptward.check_dify(scratch)
            planted[name] += 1
            found[name] += bool(after.findings)
            warned[name] += not after.findings and len(after.warnings) > len(before.warnings)
    print(f"\n{len(files)} files.\n\n| Break | Planted | A finding | Only a warning |")
    print("|---|---|---|---|")
    for name, count in planted.items():
        print(f"| {name} | {count} | {found[name]} | {warned[name]} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    with TemporaryDirectory() as temporary:
        main(parser.parse_args().folder, Path(temporary) / "broken.yml")
