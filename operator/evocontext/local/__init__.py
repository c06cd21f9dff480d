"""The engine on local processes and a state folder."""
