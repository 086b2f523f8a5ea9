"""Scans a skill's files for risks. The files are only ever read as text: nothing runs or obeys them."""
