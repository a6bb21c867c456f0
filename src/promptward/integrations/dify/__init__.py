"""Dify's exported apps: checked, downgraded, diffed and used as prompts, with no Dify server."""
