"""One action on many cases: previewed, then carried out by workers, a case to a commit."""
