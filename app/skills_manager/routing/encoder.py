"""Turns a text into a unit vector with the model in a folder. Needs the extra `semantic`."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from skills_manager.routing.bert import Bert

if TYPE_CHECKING:
    from skills_manager.routing.bert import Array

_MOST_TOKENS = 128


class Encoder:
    def __init__(self, folder: str, weights: str) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(os.path.join(folder, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        if weights.endswith(".onnx"):
            self._run = _onnx(weights)
        else:
            with open(os.path.join(folder, "config.json"), "rb") as file:
                self._run = Bert(weights, json.load(file))

    def __call__(self, text: str) -> Array:
        """Encodes one text. There are no batches, because a quantised model's answer depends on the rest of a batch."""
        import numpy as np

        tokens = self._tokenizer.encode(text).ids
        if len(tokens) > _MOST_TOKENS:
            # A request may follow what was pasted, so the end counts too.
            tokens = tokens[: _MOST_TOKENS * 3 // 4] + tokens[-_MOST_TOKENS // 4 :]
        mean = self._run(tokens).mean(0)
        return np.asarray(mean / (np.linalg.norm(mean) or 1), np.float32)


def _onnx(weights: str) -> Callable[[list[int]], Array]:
    import numpy as np
    import onnxruntime  # type: ignore[import-untyped]

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # One short text gains little from threads, and theirs spin while they wait.
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    names = [given.name for given in session.get_inputs()]

    def run(tokens: list[int]) -> Array:
        ids = np.array([tokens], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.atleast_2d(session.run(None, {name: inputs[name] for name in names})[0][0])

    return run
