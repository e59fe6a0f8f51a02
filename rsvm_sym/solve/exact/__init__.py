"""Exact certificates of conic programs.

`program`, `checker`, `storage` and `certificate` need only the standard library, and a
certificate's truth rests on them alone. The other modules search, and may be wrong.
"""
