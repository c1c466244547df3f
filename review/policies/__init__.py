"""Policies as admins work on them: drafts, their forms, and what the pages show of them."""
