"""Pictures held against their goldens."""
