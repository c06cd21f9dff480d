"""Kubernetes as the engine needs it: a thin API wrapper, Jobs, pods and logs."""
