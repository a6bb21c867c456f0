"""Running a piece of Python or JavaScript over `output` and `context`, in a process of its own."""

import asyncio
import shutil
import subprocess
import sys
from typing import Any, Literal

import msgspec

from promptward.core.errors import SampleError
from promptward.core.sentence import sentence
from promptward.core.text import excerpt

ScriptLanguage = Literal["python", "javascript"]

# Each reads a Snippet on standard input, and prints a Returned after whatever the code prints.
# Code that cannot be loaded ends the process instead.
_PYTHON = """
import asyncio, dataclasses, inspect, json, math, os, runpy, sys, textwrap
piece = json.load(sys.stdin.buffer)
if piece["file"]:
    sys.path.insert(0, os.path.dirname(piece["file"]))
    function = runpy.run_path(piece["file"])[piece["function"] or "get_assert"]
else:
    code, names = piece["code"].strip(), {"json": json, "math": math}
    body = code if "\\n" in code or code.startswith("return ") else "return " + code
    exec("def main(output, context):\\n" + textwrap.indent(body, "    "), names)
    function = names["main"]
try:
    value = function(piece["output"], piece["context"])
    returned = {"value": asyncio.run(value) if inspect.iscoroutine(value) else value}
except (ImportError, NameError):
    raise
except Exception as error:
    returned = {"raised": f"{type(error).__name__}: {error}"}
def as_data(value):  # a result class, or a NumPy number
    return dataclasses.asdict(value) if dataclasses.is_dataclass(value) else value.item()
print("\\n" + json.dumps(returned, default=as_data))
"""
_JAVASCRIPT = """
const piece = JSON.parse(require("fs").readFileSync(0, "utf8"));
const Async = (async () => {}).constructor;
async function load() {
  if (piece.file) {
    const module = await import(require("url").pathToFileURL(piece.file));
    const found = piece.function
      ? (module[piece.function] ?? module.default?.[piece.function])
      : (module.default?.default ?? module.default);
    return found.bind(null);
  }
  const code = piece.code.trim();
  try {
    return new Async("output", "context", `return (${code.replace(/;+$/, "")}\\n)`);
  } catch {
    const whole = new Async("output", "context", code);
    const lastValue = `return eval(${JSON.stringify(code)})`;
    return /\\breturn\\b/.test(code) ? whole : new Async("output", "context", lastValue);
  }
}
load().then(async (run) => {
  let returned;
  try {
    returned = { value: await run(piece.output, piece.context) };
  } catch (error) {
    if (error instanceof ReferenceError || /MODULE_NOT_FOUND/.test(error?.code)) throw error;
    returned = { raised: String(error) };
  }
  process.stdout.write(`\\n${JSON.stringify(returned)}\\n`, () => process.exit(0));
}).catch((error) => { console.error(String(error).split("\\n")[0]); process.exit(1); });
"""


class Snippet(msgspec.Struct, frozen=True):
    """Code, or a function in a file, and its two arguments."""

    output: Any
    context: dict[str, Any]
    code: str = ""
    file: str = ""  # an absolute path
    function: str = ""


class Returned(msgspec.Struct, frozen=True):
    value: Any = None
    raised: str = ""


async def run_piece(language: ScriptLanguage, piece: Snippet, timeout: float) -> Returned:
    """What the code returned or raised. Raises SampleError if it could not be run."""
    command = [sys.executable, "-X", "utf8", "-c", _PYTHON]
    if language == "javascript":
        if not (node := shutil.which("node")):
            raise SampleError("check", sentence("JavaScript needs Node.js, and none is on PATH"))
        command = [node, "-e", _JAVASCRIPT]
    given = msgspec.json.encode(piece)
    try:
        ended = await asyncio.to_thread(
            subprocess.run, command, input=given, capture_output=True, timeout=timeout
        )
        return msgspec.json.decode(
            _last_line(ended.stdout if not ended.returncode else b""), type=Returned
        )
    except subprocess.TimeoutExpired:
        problem = sentence("the script gave no result in {seconds:g} seconds", seconds=timeout)
    except msgspec.DecodeError:
        said = excerpt(_last_line(ended.stderr) or _last_line(ended.stdout))
        problem = sentence("the script could not be run: {problem}", problem=said)
    raise SampleError("check", problem)


def _last_line(printed: bytes) -> str:
    return printed.decode(errors="replace").strip().rpartition("\n")[2]
