"""How the installation is doing, read from small tables and partial indexes and never from history."""
