# The help desk of an invented bike shop. The old prompt says "I don't know" too often, so the
# new one is friendlier, and makes its best guess. Is it safe to release?
#
#   promptward compare --old prompts/old.md --new prompts/new.md --mode replay
#
# That replays a real model's replies from .promptward/recordings. To ask your own model, set
# LLM_BASE_URL, LLM_MODEL and LLM_API_KEY, and leave out --mode.
prompt: prompts/old.md
cases: [cases.yaml]
model:
  temperature: 0.2
  max_tokens: 48 # enough for the small model that was recorded; raise it for yours
gate:
  tolerate: [truncated] # that limit cuts many replies short; remove this when you raise it
expect: # added to every case
  language: en
  no_leak: true
