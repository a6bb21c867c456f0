"""A promptfoo config as the promptward suite that sends the same and passes the same."""

import tomllib
from pathlib import Path

VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
