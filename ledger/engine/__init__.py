"""Carries out what `ledger.rules` chooses. A `Crew` claims due runs and gives each to a `Driver`."""
