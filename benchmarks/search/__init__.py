"""The search benchmark: algorithms and peers race on the same tasks, seeds and histories."""


class Mistake(Exception):
    """Something wrong in the command, with its fix."""
