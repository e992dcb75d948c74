"""The manual's examples, and made-up stand-ins for the files and models that they name."""

import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import zstandard

from msd_core.locations import ASSETS
from msd_core.models.catalogue import BACKBONES
from msd_core.models.prompted.prompt import ENTAILMENT_MODEL, INSTRUCTION_MODEL
from tests.tiny import CALM_WORDS, FILLER, STRESS_WORDS, toy_posts

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]}

_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
_WORDS = (*STRESS_WORDS, *CALM_WORDS, *FILLER, "yes", "no")


@dataclass(frozen=True)
class Example:
    kind: str  # "msd", "python", or the name of a file that the page spells out.
    text: str


def examples(page):
    """In the page's order. A file is a block whose first line is a comment that names it."""
    found = []
    for language, code in _BLOCK.findall(PAGES[page].read_text("utf-8")):
        if language == "python":
            found.append(Example("python", code))
        elif named := re.match(r"# (\S+\.toml)\n", code):
            found.append(Example(named[1], code))
        else:
            lines = [line for line in code.replace("\\\n", " ").splitlines() if re.search(r"\bmsd\b", line)]
            commands = [shlex.split(line, comments=True) for line in lines]
            found += [Example("msd", shlex.join(c[c.index("msd") :])) for c in commands if "msd" in c]
    return found


def prose(page):
    return _BLOCK.sub("", page.read_text("utf-8"))


def make_up_files(folder):
    # Half of the demo trains faster, and still has enough posts each month for a trend.
    pd.read_csv(ASSETS / "demo_posts.csv")[::2].to_csv(folder / "demo_posts.csv", index=False)
    posts = toy_posts(240)
    posts.loc[1::12, "label"] = 1
    posts["created"] = pd.date_range("2024-05-01", periods=len(posts))
    posts["text"] += " " + posts.index.astype(str)
    for name in ("posts", "saha", "mr"):
        posts.to_csv(folder / f"{name}.csv", index=False)
    for stem in ("", "dreaddit-"):
        posts[:200].to_csv(folder / f"{stem}train.csv", index=False)
        posts[200:].to_csv(folder / f"{stem}test.csv", index=False)
    missom = posts.rename(columns={"label": "label_minority_stress", "concealment": "label_identity_conceal"})
    missom.assign(how_annotated="human").to_csv(folder / "missom_plus.csv", index_label="post_id")
    answers = {"text": posts["text"], "answer": posts["label"].map({1: "Yes.", 0: "No."})}
    pd.DataFrame(answers).to_excel(folder / "chatgpt.xlsx", index=False)

    july = int(pd.Timestamp("2024-07-01").timestamp())
    dump = [
        {
            "id": f"s{row}",
            "title": text,
            "selftext": "",
            "subreddit": "ainbow",
            "created_utc": july + row * 9000,
        }
        for row, text in toy_posts(240, seed=1)["text"].items()
    ]
    (folder / "RS_2024-07.zst").write_bytes(zstandard.compress("\n".join(map(json.dumps, dump)).encode()))
    vectors = [f"{word} {number % 3} {number % 5} {number % 7}" for number, word in enumerate(_WORDS)]
    (folder / "glove.6B.100d.txt").write_text("\n".join(vectors))


def make_up_models(folder):
    """transformers reads a hub name as a folder where the working directory has one of that name."""
    import torch
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
    from transformers import (
        AutoConfig,
        AutoModel,
        AutoModelForCausalLM,
        AutoModelForSequenceClassification,
        PreTrainedTokenizerFast,
    )

    # Whole words, since `tiny_backbone` would spell the demo's posts out letter by letter.
    vocabulary = {word: number for number, word in enumerate(("<unk>", "<pad>", *_WORDS))}
    words = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    words.normalizer, words.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, unk_token="<unk>", pad_token="<pad>")
    size = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    size |= {"vocab_size": len(vocabulary), "pad_token_id": 1}
    backbones = [backbone.source for backbone in BACKBONES.values()] + ["answerdotai/ModernBERT-base"]
    torch.manual_seed(0)
    for sources, kind, architecture, settings in (
        (backbones, AutoModel, "bert", {}),
        (
            [ENTAILMENT_MODEL],
            AutoModelForSequenceClassification,
            "bert",
            {"id2label": {0: "no", 1: "entails"}},
        ),
        ([INSTRUCTION_MODEL], AutoModelForCausalLM, "llama", {}),
    ):
        model = kind.from_config(AutoConfig.for_model(architecture, **size, **settings))
        for source in sources:
            model.save_pretrained(folder / source)
            tokenizer.save_pretrained(folder / source)
