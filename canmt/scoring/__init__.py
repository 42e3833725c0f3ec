"""The scorer interface, and what runs any scorer: registry, cache, batches, processes."""
