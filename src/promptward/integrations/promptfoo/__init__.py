"""A promptfoo config as a suite with the same meaning. Its code is read, never run."""
