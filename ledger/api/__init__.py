"""The JSON API: what every route shares, and the engine's own routers."""
