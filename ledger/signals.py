from django.dispatch import Signal

# Sent inside the transaction that commits a `ledger.store.Change`, as `change`, with the run's row locked.
# The plain progress of a healthy run is not announced; see `Change.noteworthy`.
run_changed = Signal()
