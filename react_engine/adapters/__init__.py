"""Bridges to other frameworks. Each module imports its framework, so import only the one you need."""
