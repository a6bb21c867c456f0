"""Serve a small real model on 127.0.0.1 with llama.cpp. Start it with `dev.py model`."""

import argparse
import sys
import time
from pathlib import Path

import xllamacpp

HERE = Path(__file__).resolve().parent
MODELS = HERE.parents[1] / ".models"
EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def main() -> None:
    options = _options()
    chat_model = f"HuggingFaceTB/SmolLM2-{options.size}-Instruct"
    repository = EMBEDDING_MODEL if options.embeddings else chat_model
    name = repository.partition("/")[2]
    file = MODELS / f"{name}.gguf"
    if not file.exists():
        from convert import convert
        from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

        print(f"Downloading and converting {repository}; this happens once.", file=sys.stderr)
        MODELS.mkdir(exist_ok=True)
        try:
            convert(repository, file)
        except (HfHubHTTPError, LocalEntryNotFoundError) as error:
            sys.exit(f"UNAVAILABLE: Hugging Face did not serve {repository}: {error}")

    settings = xllamacpp.CommonParams()
    settings.model.path, settings.model_alias = str(file), {name}
    settings.hostnames, settings.port = ["127.0.0.1"], options.port
    settings.embedding, settings.n_ctx = options.embeddings, 512 if options.embeddings else 2048
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = options.threads
    settings.n_parallel, settings.cache_ram_mib, settings.kv_unified = 1, options.cache, True
    settings.slot_prompt_similarity = 0  # or the cache is skipped for prompts that begin alike
    if options.tools:
        settings.chat_template = (HERE / "tools.jinja").read_text("utf-8")
    server = xllamacpp.Server(settings)
    print(f"LLM_BASE_URL={server.listening_address}/v1 LLM_MODEL={name}", flush=True)
    if options.attached:
        sys.stdin.read()
    else:
        while True:
            time.sleep(3600)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("dev.py model", description=__doc__)
    add = parser.add_argument
    add("--size", choices=["135M", "360M", "1.7B"], default="360M", help="of SmolLM2")
    add("--tools", action="store_true", help="use a chat template that can call tools")
    add("--embeddings", action="store_true", help="serve a Chinese and English embedding model")
    add("--port", type=int, default=8080, help="0 takes any free port")
    add("--threads", type=int, default=1)
    add("--cache", type=int, default=0, metavar="MIB", help="memory for prompts that come again")
    add("--attached", action="store_true", help="stop when standard input closes")
    return parser.parse_args()


if __name__ == "__main__":
    main()
