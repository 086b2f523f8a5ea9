"""Cline."""

ONE_RULE_OF_A_NAME = True
"""Of several rule files with one name, it reads only the one in the last of its places, so the user's wins."""
