"""The database backend, and making the database ready for a command."""
