import tracemalloc

from msd_core.models.catalogue import MODELS
from msd_core.models.neural import encoder
from msd_core.models.neural.backbones import load_backbone
from tests.tiny import tiny_backbone


def test_many_posts_are_tokenized_as_each_alone_in_a_few_bytes_a_token(tmp_path, monkeypatch):
    monkeypatch.setattr(encoder, "_TEXTS_AT_ONCE", 7)
    recipe = MODELS["bert"].recipe("tuned")
    reader = encoder.Encoder(*load_backbone(str(tiny_backbone(tmp_path)), recipe), recipe.encoder)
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
