"""The job of `check`: from paths to findings, and from findings to repaired files."""
