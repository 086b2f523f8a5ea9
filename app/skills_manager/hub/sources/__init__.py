"""Packs from git, the lock file, the library on several machines, and export."""
