"""One rewrite to a module. `pipeline.py` says in which order they run."""
