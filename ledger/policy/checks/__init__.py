"""What publishing asks of a policy beyond its shape. `ledger.policy.check` runs these."""
