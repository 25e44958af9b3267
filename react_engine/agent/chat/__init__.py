"""Conversations and their memories."""
