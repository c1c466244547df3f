"""Whether anything has been altered: the checks, the checkpoints they rest on, and evidence packets."""
