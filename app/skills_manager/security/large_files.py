"""Splits a file that is too large to hold in memory into overlapping pieces of text, so that all of it is scanned."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain

from skills_manager.security import views
from skills_manager.security.decoding import classify, hides_plain_text, wide_encoding
from skills_manager.security.source import Source

PIECE = 1 << 19
OVERLAP = 1 << 15
"""The characters that a piece repeats from the one before. No pattern reaches this far."""
# What can stand inside a command in any amount without changing it: continued lines, empty quotes, invisible text.
_FILLER = rf"""[\\`^]\n|[{views.INVISIBLE}]+|(?<=[a-zA-Z])(?:''|"")+(?=[a-zA-Z])"""


class LargeFile:
    def __init__(self, name: str, chunks: Iterable[bytes]) -> None:
        self.name, self._chunks = name, chunks
        self.digest = sha256()
        """The digest of the whole file. It is complete once all the pieces have been taken."""

    def pieces(self) -> Iterator[tuple[int, Source]]:
        """Yields each piece with the number of lines above it. A binary file has no pieces."""
        overlap, lines_read, file_type = "", 0, None
        for text in self._texts():
            file_type = file_type or classify(self.name, text.removeprefix("\ufeff"))
            piece = overlap + text.removeprefix("\ufeff")
            yield lines_read - overlap.count("\n"), Source(self.name, piece, part_of=file_type)
            lines_read += text.count("\n")
            overlap = _end_of(piece)

    def _texts(self) -> Iterator[str]:
        """Decodes the blocks as `decoding.decode` would, with the encoding that the first block shows."""
        blocks = self._blocks()
        first = next(blocks, b"")
        wide = wide_encoding(first) if b"\0" in first else None
        if b"\0" in first and not wide and classify(self.name, first[:200].decode("latin-1"))[0] == "data":
            return
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(wide or "utf-8")("replace"), translate=True)
        for block in chain([first], blocks):
            yield decoder.decode(block if wide else block.replace(b"\0", b""))
            if wide and hides_plain_text(self.name, block):
                yield "\n" + block.replace(b"\0", b"").decode("ascii", "ignore")

    def _blocks(self) -> Iterator[bytes]:
        block = b""
        for chunk in self._chunks:
            self.digest.update(chunk)
            block += chunk
            if len(block) >= PIECE:
                yield block
                block = b""
        if block:
            yield block


def _end_of(piece: str) -> str:
    """The overlap for the next piece.

    Padding is removed first, so that it can't separate a command's start from its end.
    """
    end = _without_padding(piece[-2 * OVERLAP :])
    return (end if len(end) >= OVERLAP else _without_padding(piece))[-OVERLAP:]


def _without_padding(text: str) -> str:
    return views.spaced(re.sub(r"(?i)\$\{ifs\}|\xa0", " ", re.sub(_FILLER, "", text)))
