"""The engine. It does no I/O, so the operator, the local runner and `Optimizer` all share it."""
