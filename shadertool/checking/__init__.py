"""Checks batches of files: the cache, baselines, suppression comments and glslang's opinion."""
