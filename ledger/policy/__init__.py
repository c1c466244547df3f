"""Policies: how one is read, checked and rendered into calls. Pure: no Django, clock or network."""
