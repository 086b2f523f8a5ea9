"""Recognises the prompts that set off the emergency stop."""

import unicodedata

PHRASES = ("stop all skills", "停止所有技能", "禁用额外能力")


def is_stop(prompt: str) -> bool:
    """Whether the prompt is a stop phrase and nothing else. One that mentions it, or asks about it, stops nothing."""
    words = unicodedata.normalize("NFKC", prompt[:200]).casefold().split()
    return " ".join(words).strip(" .!。\"'“”「」") in PHRASES
