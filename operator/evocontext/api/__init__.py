"""The two resources as pydantic models: the one source of the CRDs, validation and the field reference."""
