import tracemalloc

import pytest
import torch

from msd_core.models.catalogue import MODELS
from msd_core.models.neural import encoder, states
from msd_core.models.neural.backbones import load_backbone
from tests.tiny import tiny_backbone, toy_posts


@pytest.fixture
def reader(tmp_path):
    recipe = MODELS["bert"].recipe("tuned")
    return encoder.Encoder(*load_backbone(str(tiny_backbone(tmp_path)), recipe), recipe.encoder)


def test_states_read_in_parts_are_those_of_each_post(reader, monkeypatch):
    monkeypatch.setattr(states, "_POSTS_TOKENIZED", 7)
    monkeypatch.setattr(states, "_POSTS_AT_ONCE", 3)
    texts, shares = toy_posts(20)["text"].tolist(), []
    cache = states.StateCache(reader, keep_tokens=True)
    cache.read(texts, shares.append)
    with torch.no_grad():
        expected = reader(reader.tokenize(texts), keep_states=True)
    torch.testing.assert_close(cache.pooled(texts), expected.pooled, atol=0.02, rtol=0)
    assert cache.lengths(texts) == list(map(len, expected.states))
    assert shares == sorted(shares) and shares[-1] == 1


def test_many_posts_are_tokenized_as_each_alone_in_a_few_bytes_a_token(reader, monkeypatch):
    monkeypatch.setattr(encoder, "_TEXTS_AT_ONCE", 7)
    # Python shares the ints up to 256 of itself.
    words = [f"word{number}" for number in range(300)]
    reader.tokenizer.add_tokens(words)
    texts = [" ".join(words[-100 - number % 9 :]) for number in range(300)]
    tracemalloc.start()
    posts = reader.tokenize(texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert posts == [reader.tokenize([text])[0] for text in texts]
    assert peak < 20 * sum(len(window) for post in posts for window in post)
