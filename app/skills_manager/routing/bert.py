"""Runs a BERT encoder with NumPy, straight from its publisher's safetensors file.

The multilingual model runs this way. The file is memory-mapped, not read: most of a multilingual model is its
vocabulary, and a prompt touches few rows of that.
"""

from __future__ import annotations

import json
import math
import mmap
from typing import TYPE_CHECKING, Any

from skills_manager.base.language import tr

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Array = NDArray[np.float32]


class Bert:
    def __init__(self, weights: str, config: dict[str, Any]) -> None:
        architecture = (
            config.get("model_type"),
            config.get("hidden_act"),
            config.get("position_embedding_type", "absolute"),
        )
        if architecture != ("bert", "gelu", "absolute"):
            raise ValueError(tr("only plain BERT is read from safetensors; other models need an ONNX build"))
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        self._weights = _tensors(weights)

    def __call__(self, tokens: list[int]) -> Array:
        """Returns one vector for each token, as the rows of a matrix."""
        state = (
            self._weights["embeddings.word_embeddings.weight"][tokens]
            + self._weights["embeddings.position_embeddings.weight"][: len(tokens)]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
        )
        state = self._norm("embeddings", state)
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._linear(f"{layer}.attention.output.dense", self._attend(layer, state))
            state = self._norm(f"{layer}.attention.output", state + attended)
            inner = _gelu(self._linear(f"{layer}.intermediate.dense", state))
            state = self._norm(f"{layer}.output", state + self._linear(f"{layer}.output.dense", inner))
        return state

    def _attend(self, layer: str, state: Array) -> Array:
        import numpy as np

        query, key, value = (
            self._linear(f"{layer}.attention.self.{part}", state).reshape(len(state), self._heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / math.sqrt(query.shape[-1])
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed: Array = shares / shares.sum(-1, keepdims=True) @ value
        return mixed.swapaxes(0, 1).reshape(state.shape)

    def _linear(self, name: str, state: Array) -> Array:
        return state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, name: str, state: Array) -> Array:
        import numpy as np

        centred = state - state.mean(-1, keepdims=True)
        scaled: Array = centred / np.sqrt((centred * centred).mean(-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(x: Array) -> Array:
    """The GELU activation, in its tanh approximation because NumPy has no erf."""
    import numpy as np

    return np.asarray(0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x))), np.float32)


def _tensors(path: str) -> dict[str, Array]:
    """Maps the file's 32-bit float tensors into memory, by name."""
    import numpy as np

    with open(path, "rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(data[:8], "little")
    if start > len(data):
        raise ValueError(tr("not a safetensors file"))
    return {
        name.removeprefix("bert."): np.frombuffer(
            data, "<f4", math.prod(entry["shape"]), start + entry["data_offsets"][0]
        ).reshape(entry["shape"])
        for name, entry in json.loads(data[8:start]).items()
        if entry.get("dtype") == "F32"
    }
