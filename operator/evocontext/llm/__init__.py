"""Talking to a language model: prompts, replies and the client."""
