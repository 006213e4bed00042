"""Findings, ports and pictures, written out for people and for programs."""
