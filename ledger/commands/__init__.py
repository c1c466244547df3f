"""What callers and participants ask of the ledger. Each command commits, rings the bell, and calls nobody."""
