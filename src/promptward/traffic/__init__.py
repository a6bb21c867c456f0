"""Real traffic: reading logs, choosing cases from them, and replaying them as a shadow run."""
