"""Running on one machine with nothing to configure: a private PostgreSQL and a supervisor."""
