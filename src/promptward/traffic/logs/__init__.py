"""Production logs, streamed as exchanges."""
