"""Ports the programs of files, proves each port, and decides where it is written."""
