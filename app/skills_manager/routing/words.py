"""Splits text into the words that are searched. Stemming is left to FTS5."""

import re
import unicodedata

_STOP_ENGLISH = """
a about above after again against all almost along already also although always am among an and another any anyone
anything are aren around as at be because been before being below between both but by can cannot could couldn did didn
do does doesn doing don done down during each either else etc even ever every few for from further get gets getting give
given go going got had has hasn have haven having he hello help her here hers hey hi him his how however i if in into is
isn it its itself just know let like ll make many may maybe me might mine more most much must my myself need needs
neither no nor not now of off often ok okay on once one only onto or other others our ours out over own per please
provide quite rather re really same shall she should shouldn since so some someone something still such sure tell than
thank thanks that the their theirs them then there these they thing things this those though through thus to too under
until up upon us use used user uses using ve very via want wants was wasn way we well were weren what whatever when
whenever where whether which while who whom whose why will with within without won would wouldn yes yet you your yours
"""
# What people say to keep a conversation going.
_REPLIES = "actually ahead alright continue fine good great hmm nope perfect proceed sorry sounds wait yeah yep"
STOP = frozenset(f"{_STOP_ENGLISH} {_REPLIES}".split())
_STOP_CHINESE = (
    "帮我|帮忙|一下|一个|这个|那个|这些|这份|我们|你们|什么|怎么|如何|可以|需要|使用|用户"
    "|好的|继续|谢谢|[的了吗呢吧我你请把]"
)
_EXCLUSION = r"(?is)\b(?:(?:do not|don't|never) (?:use|trigger|activate|invoke)|not for)\b.*?(?:\.\s|$)"
_KEPT_AT_EACH_END = 4000


def clip(text: str) -> str:
    """Keeps the two ends of a long prompt, which is usually a request before or after something pasted."""
    if len(text) > 2 * _KEPT_AT_EACH_END:
        # A word that the cut halves could pass for another word.
        start, end = text[:_KEPT_AT_EACH_END], text[-_KEPT_AT_EACH_END:]
        text = f"{start.rpartition(' ')[0] or start} … {end.partition(' ')[2] or end}"
    return storable(text)


def storable(text: str) -> str:
    """Replaces NUL characters and lone surrogates. JSON can carry the latter, but SQLite and tokenizers refuse them."""
    return text.encode(errors="replace").decode().replace("\0", " ")


def fold(text: str) -> str:
    """Normalises Unicode, letter case and spaces, so that texts can be compared."""
    return " ".join(unicodedata.normalize("NFKC", storable(text)).casefold().split())


def unspaced(character: str) -> bool:
    """Whether a character is Chinese, Japanese, Korean or Thai, which we don't split at spaces.

    The ranges are compared directly, because a wide regex class takes 10 ms to compile.
    """
    return (
        "\u2e80" <= character <= "\u9fff"
        or "\uac00" <= character <= "\ud7af"
        or "\u0e00" <= character <= "\u0e7f"
        or "\U00020000" <= character <= "\U0003ffff"
    )


def runs(text: str) -> list[str]:
    """Splits text into runs of letters and digits, and also where an `unspaced` script starts or ends."""
    found = []
    for run in re.findall(r"[^\W_]+", text):
        start = 0
        if not run.isascii():
            for place in range(1, len(run)):
                if unspaced(run[place]) != unspaced(run[place - 1]):
                    found.append(run[start:place])
                    start = place
        found.append(run[start:])
    return found


def latin(text: str) -> bool:
    """Whether at least nine letters in ten are ASCII."""
    if text.isascii():
        return True
    letters = [character.isascii() for character in text if character.isalpha()]
    return sum(letters) >= 0.9 * len(letters)


def english(text: str) -> bool:
    """Whether the text is English, judged by its stop words. The shortest don't count: many languages have them."""
    words = runs(fold(text))
    return latin(text) and sum(len(word) > 2 and word in STOP for word in words) >= 0.1 * len(words)


def spell_out(name: str) -> str:
    """Splits a name such as `PDFExporter` or `pdf_exporter` into words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[-_]+", " ", name)


def without_chinese_stop_words(text: str) -> str:
    return text if text.isascii() else re.sub(_STOP_CHINESE, " ", text)


def without_exclusions(description: str) -> str:
    """A description without its sentences on what the pack is not for, whose words would draw just those tasks."""
    return re.sub(_EXCLUSION, " ", description)


def terms(text: str) -> list[str]:
    """The search terms of a text: its words without stop words or, in unspaced scripts, each pair of characters."""
    found = []
    for run in runs(without_chinese_stop_words(fold(text))):
        if unspaced(run[0]):
            found += [run[place : place + 2] for place in range(len(run) - 1)]
        elif len(run) > 1 and run not in STOP:
            found.append(run)
    return found
