"""Taking samples: providers, concurrency, budgets and workers. It never judges a result."""
