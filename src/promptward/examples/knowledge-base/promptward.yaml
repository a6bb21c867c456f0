# The help desk of an invented bike shop. Are the new prompt's four small edits safe?
#
#   promptward compare --old prompts/old.md --new prompts/new.md --mode replay
#   promptward blame --old prompts/old.md --new prompts/new.md --mode replay
#
# Those replay a real model's replies from .promptward/recordings. To ask your own model, set
# LLM_BASE_URL, LLM_MODEL and LLM_API_KEY, and leave out --mode.
prompt: prompts/old.md
cases: [cases.yaml]
model:
  temperature: 0
expect: # added to every case
  language: en
prefer:
  max_words: 25
