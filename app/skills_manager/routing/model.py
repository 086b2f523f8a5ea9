"""One sentence model on disk. Its weights are loaded only when a text has to be encoded."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING

from skills_manager.base import remedies
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem

if TYPE_CHECKING:
    from skills_manager.routing.bert import Array
    from skills_manager.routing.encoder import Encoder
    from skills_manager.routing.vectors import Vectors

_WEIGHTS = (
    *(f"{place}model{build}.onnx" for build in ("_quantized", "_optimized", "") for place in ("onnx/", "")),
    "model.safetensors",
)
_SAMPLE = 1 << 16
_LARGEST_ENGLISH_VOCABULARY = 4 << 20


class Model:
    def __init__(self, folder: str, cache_folder: str) -> None:
        self._folder = folder
        self._encoder: Encoder | None = None
        self._weights = next((path for file in _WEIGHTS if os.path.isfile(path := os.path.join(folder, file))), "")
        tokenizer = os.path.join(folder, "tokenizer.json")
        if not self._weights or not os.path.isfile(tokenizer):
            raise Problem(tr("This folder holds no model."), path=folder, fix=remedies.FETCH_MODEL)
        try:
            # Its vocabulary tells, and that file's size spares loading it.
            self.is_multilingual = os.path.getsize(tokenizer) > _LARGEST_ENGLISH_VOCABULARY
            self.store = os.path.join(cache_folder, "vectors", f"{_fingerprint(self._weights, tokenizer)}.sqlite")
        except OSError as error:
            raise Problem.from_os(error) from error

    def open(self) -> Encoder:
        """Loads the model on the first call, and checks that it can encode a text."""
        if self._encoder is None:
            try:
                _import_numpy()
                from skills_manager.routing.encoder import Encoder

                encoder = Encoder(self._folder, self._weights)
                encoder("test")
            except Exception as error:  # tokenizers and onnxruntime raise nothing narrower
                message = tr("This model can't be loaded: {cause}.", cause=first_line(error))
                raise Problem(message, path=self._folder, fix=remedies.FETCH_MODEL) from error
            self._encoder = encoder
        return self._encoder

    def embed(self, text: str) -> Array:
        return self.open()(text)

    @cached_property
    def vectors(self) -> Vectors:
        _import_numpy()
        from skills_manager.routing.vectors import Vectors

        return Vectors(self.store, self.embed)


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")


def _import_numpy() -> None:
    """Imports NumPy with one OpenBLAS thread.

    More threads spin while they wait, which on a busy machine is far slower.
    """
    was_unset = "OPENBLAS_NUM_THREADS" not in os.environ
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        import numpy  # noqa: F401
    finally:
        if was_unset:
            del os.environ["OPENBLAS_NUM_THREADS"]


def _fingerprint(*paths: str) -> str:
    """Identifies a model by samples of its files. Hashing them whole would cost every prompt a second."""
    import hashlib

    digest = hashlib.sha256()
    for path in paths:
        size = os.path.getsize(path)
        with open(path, "rb") as file:
            for sixteenths in range(17):
                file.seek(max(size - _SAMPLE, 0) * sixteenths // 16)
                digest.update(file.read(_SAMPLE))
    return digest.hexdigest()[:24]
