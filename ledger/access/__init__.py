"""Who may use sagaops, and the record of what they did."""
