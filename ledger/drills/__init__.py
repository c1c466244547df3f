"""Real drills: the real engine and real calls. The simulated ones are in `ledger.simulator.drills`."""
