"""How requests reach an endpoint."""
