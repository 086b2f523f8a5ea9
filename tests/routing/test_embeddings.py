"""Most of these run a tiny seeded BERT. SKM_TEST_MODELS names a cache folder that holds the default models."""

import json
import os
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from skills_manager.base import progress
from skills_manager.base.problem import Problem
from skills_manager.routing import embeddings
from skills_manager.routing.index import Doc, Index

pytestmark = pytest.mark.skipif(not embeddings.available(), reason="needs the extra 'semantic'")
FETCHED = os.environ.get("SKM_TEST_MODELS", "")


@pytest.fixture
def tiny(tmp_path):
    import numpy as np
    from tokenizers import Tokenizer, models, pre_tokenizers

    folder = tmp_path / "tiny"
    folder.mkdir()
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "car": 1, "automobile": 2, "soup": 3}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    words = np.random.default_rng(1).normal(size=(4, 64))
    words[0], words[2] = 0, words[1]
    tensors = {
        "word_embeddings.weight": words,
        "position_embeddings.weight": np.zeros((128, 64)),
        "token_type_embeddings.weight": np.zeros((1, 64)),
        "LayerNorm.weight": np.ones(64),
        "LayerNorm.bias": np.zeros(64),
    }
    header, data = {}, b""
    for name, tensor in tensors.items():
        header[f"embeddings.{name}"] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": [len(data)]}
        data += tensor.astype("<f4").tobytes()
    text = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + data)
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 0, "num_attention_heads": 1}))
    return folder


@pytest.fixture
def cache(tmp_path):
    return str(tmp_path / "cache")


@pytest.fixture
def scope():
    with ExitStack() as stack:

        def make(**descriptions):
            index = Index(stack.enter_context(closing(sqlite3.connect(":memory:"))))
            index.update(Doc(id_, text, id_, text, (), (), str) for id_, text in descriptions.items())
            return index

        yield make


def test_meaning_finds_what_words_miss(tiny, cache, scope):
    index = scope(garage="car", kitchen="soup")
    assert index.match("automobile") == []
    matches = index.match("automobile", embedder=embeddings.load(cache, str(tiny)))
    assert [match[:2] for match in matches] == [("garage", "similarity 1.00")]


def test_a_prompt_never_waits_for_many_vectors_and_scopes_share_them(tiny, cache, scope):
    packs = {f"pack{number:02}": "car" for number in range(40)}
    assert scope(**packs).match("automobile", embedder=embeddings.load(cache, str(tiny))) == []
    steps = []
    with progress.shown_by(lambda *step: steps.append(step)):
        scope(**packs).embed(embeddings.load(cache, str(tiny)))
    assert steps[-1] == ("Indexing", 32, 32)
    matches = scope(**packs).match("automobile", embedder=embeddings.load(cache, str(tiny)))
    assert [match.id for match in matches] == [f"pack0{number}" for number in range(5)]


def test_a_damaged_vector_cache_is_rebuilt(tiny, cache, scope):
    scope(garage="car").embed(embeddings.load(cache, str(tiny)))
    [store] = Path(cache, "vectors").iterdir()
    store.write_bytes(b"damaged" * 1000)
    assert scope(garage="car").match("automobile", embedder=embeddings.load(cache, str(tiny)))
    assert store.read_bytes().startswith(b"SQLite")


def test_bad_names_and_folders_are_problems(tiny, cache, tmp_path):
    assert embeddings.load(cache) is None
    (tiny / "model.safetensors").write_bytes(b"cut short")
    for model, message in (("Xenova/all-MiniLM", "Did you mean"), (tmp_path, "no model"), (tiny, "can't be loaded")):
        with pytest.raises(Problem, match=message):
            embeddings.load(cache, str(model))


@pytest.mark.parametrize(("error", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (ConnectionError, Problem)])
def test_only_a_whole_fetch_counts_and_it_happens_once(tiny, cache, monkeypatch, error, seen):
    def download(name, file, local_dir, tqdm_class):
        shutil.copytree(tiny, local_dir, dirs_exist_ok=True)
        if broken:
            raise error

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    broken = True
    with pytest.raises(seen):
        embeddings.fetch(cache)
    assert embeddings.load(cache) is None
    broken = False
    embeddings.fetch(cache)
    broken = True
    embeddings.fetch(cache)
    assert embeddings.load(cache)


@pytest.mark.skipif(not FETCHED, reason="needs the default models")
def test_the_default_crosses_languages(scope):
    embedder = embeddings.load(FETCHED)
    english = scope(security="Audit code for security vulnerabilities.", recipes="Suggest what to cook for dinner.")
    chinese = scope(security="检查代码中的安全漏洞。", recipes="推荐晚餐菜谱。")
    for index in (english, chinese):
        for task in ("检查登录模块有没有安全漏洞", "Check the login module for security holes"):
            assert [match.id for match in index.match(task, embedder=embedder)] == ["security"]
        for task in ("唐朝是哪一年建立的", "When was the Tang dynasty founded?"):
            assert index.match(task, embedder=embedder) == []
