"""Real architectures at toy size with random weights, and a task that any of them can learn."""

import string

import numpy as np
import pandas as pd

STRESS_WORDS = ("afraid", "hiding", "ashamed")
CALM_WORDS = ("picnic", "sunny", "recipe")
FILLER = ("the", "and", "my", "today", "was", "with", "friend", "work", "home", "about")

WINDOW = 64

_ENCODER = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
_ARCHITECTURES = {
    "bert": _ENCODER | {"max_position_embeddings": WINDOW},
    "roberta": _ENCODER | {"max_position_embeddings": WINDOW + 2},
    "electra": _ENCODER | {"max_position_embeddings": WINDOW, "embedding_size": 32},
    "deberta": _ENCODER
    | {"max_position_embeddings": WINDOW, "relative_attention": True, "pos_att_type": ["c2p", "p2c"]},
    "longformer": _ENCODER | {"max_position_embeddings": WINDOW + 2, "attention_window": [8, 8]},
    "modernbert": _ENCODER | {"max_position_embeddings": WINDOW, "cls_token_id": 0, "sep_token_id": 2},
    "bart": {"d_model": 32, "max_position_embeddings": WINDOW}
    | {f"{side}_layers": 2 for side in ("encoder", "decoder")}
    | {f"{side}_attention_heads": 2 for side in ("encoder", "decoder")}
    | {f"{side}_ffn_dim": 64 for side in ("encoder", "decoder")},
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 2, "n_positions": WINDOW},
}
ARCHITECTURES = tuple(_ARCHITECTURES)


def tiny_backbone(folder, architecture="bert"):
    """Write a backbone under `folder` and return its path. It spells out any word that the toy task lacks."""
    import torch
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    letters = string.ascii_lowercase + string.digits
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *STRESS_WORDS, *CALM_WORDS, *FILLER, *letters]
    tokens += [f"##{letter}" for letter in letters]
    tokenizer = Tokenizer(models.WordPiece({token: i for i, token in enumerate(tokens)}, unk_token="<unk>"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}
    if architecture != "gpt2":
        tokenizer.post_processor = processors.TemplateProcessing(
            single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
        )
        special["pad_token"] = "<pad>"

    path = folder / f"tiny-{architecture}"
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(path)
    ids = {"vocab_size": len(tokens), "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    torch.manual_seed(0)
    config = AutoConfig.for_model(architecture, **ids, **_ARCHITECTURES[architecture])
    AutoModel.from_config(config).save_pretrained(path)
    return path


def toy_posts(count, seed=0):
    """Posts whose words give their label away. `concealment` marks those that hold "hiding"."""
    random = np.random.default_rng(seed)
    rows = []
    for number in range(count):
        label = int(number % 3 == 0)
        telling = random.choice(STRESS_WORDS if label else CALM_WORDS)
        words = random.permutation([telling] * 3 + list(random.choice(FILLER, random.integers(3, 8))))
        rows.append({"text": " ".join(words), "label": label, "concealment": int(telling == "hiding")})
    return pd.DataFrame(rows)
