from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoConfig, AutoTokenizer
from transformers import AutoModelForCausalLM as Causal
from transformers import AutoModelForSeq2SeqLM as Seq2Seq
from transformers import AutoModelForSequenceClassification as Classifying

from msd_core.errors import UserError
from msd_core.models.neural.device import Device
from msd_core.models.prompted.local.instruction import Instruction
from msd_core.models.prompted.shots import Shots
from msd_core.models.prompted.templates import fitting_question
from msd_core.store.runs import load_scores
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.loading import loading_lock
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.prompting.asking import prompt_run
from msd_core.workspace.prompting.orders import PromptRequest, sample_posts, settle_prompt
from tests.tiny import tiny_backbone

TEMPLATE = "the friend\n\n{examples}\n\nwork {post} today"
CHAT = "{% for m in messages %}<s> {{ m.role }} {{ m.content }} </s> {% endfor %}<s> about"
_SIZE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
_NLI = {"id2label": {0: "ENTAILMENT", 1: "neutral", 2: "contradiction"}, "max_position_embeddings": 66}
_MODELS = {
    "llama": (Causal, _SIZE | {"max_position_embeddings": 256}),
    "mistral": (
        Causal,
        _SIZE | {"max_position_embeddings": 256, "num_key_value_heads": 1, "sliding_window": 24},
    ),
    "t5": (Seq2Seq, {"d_model": 32, "d_ff": 64, "num_layers": 1, "decoder_start_token_id": 1}),
    "roberta": (Classifying, _SIZE | _NLI),
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prompted")
    tokenizer = AutoTokenizer.from_pretrained(tiny_backbone(folder))
    tokenizer.add_tokens(["yes", "no"])
    for name, (kind, settings) in _MODELS.items():
        torch.manual_seed(0)
        config = AutoConfig.for_model(
            name, vocab_size=len(tokenizer), pad_token_id=1, initializer_range=0.3, **settings
        )
        kind.from_config(config).save_pretrained(folder / name)
        tokenizer.chat_template = CHAT if kind is Causal else None
        tokenizer.save_pretrained(folder / name)
    return folder


def request(models, name, **settings):
    return PromptRequest(str(models / name), "toy", **{"template": TEMPLATE, **settings})


@pytest.mark.parametrize(
    ("name", "nearest"), [("llama", False), ("llama", True), ("mistral", False), ("t5", False)]
)
def test_scores_equal_a_plain_pass_over_each_whole_prompt(workspace, corpus, models, name, nearest):
    asked = request(models, name, shots=3, nearest=nearest, limit=6)
    run, posts = prompt_run(workspace, asked), load_posts(corpus)
    tokenizer, model = (
        AutoTokenizer.from_pretrained(models / name),
        _MODELS[name][0].from_pretrained(models / name),
    )
    scored = load_predictions(workspace, run).query("split == 'test' and status == 'ok'")
    expected = []
    for row, text in scored["text"].items():
        rows = load_scores(run.folder).at[row, "shot_rows"] if nearest else run.facts.shot_rows
        shots = [f"Post: {posts.text[at]} Answer: {['No', 'Yes'][posts.label[at]]}" for at in rows]
        system, user = f"the friend Examples: {' '.join(shots)}", f"work {text} today"
        if name == "t5":
            inputs = {"input_ids": tokenizer.encode(f"{system} {user} Answer:"), "decoder_input_ids": [1]}
        else:
            whole = f"<s> system {system} </s> <s> user {user} </s> <s> about"
            inputs = {"input_ids": tokenizer.encode(whole, add_special_tokens=False)}
        logits = model(**{key: torch.tensor([ids]) for key, ids in inputs.items()}).logits[0, -1]
        expected.append(logits[tokenizer.convert_tokens_to_ids(["no", "yes"])].softmax(0)[1].item())
    assert len(expected) == 6
    assert np.ptp(expected) > 1e-3
    assert scored["raw_probability"].tolist() == pytest.approx(expected, abs=1e-5)
    again = predict_texts(run, scored["text"].tolist()[::-1])
    assert again["probability"].tolist()[::-1] == pytest.approx(scored["probability"].tolist())


def test_the_shots_are_read_once(workspace, corpus, models, monkeypatch):
    read, embed = [], torch.nn.Embedding.forward
    monkeypatch.setattr(
        torch.nn.Embedding, "forward", lambda self, ids: (read.append(ids.numel()), embed(self, ids))[1]
    )
    prompt_run(workspace, request(models, "llama", shots=6, seed=4))
    assert read[0] > 100 > 40 > max(read[1:])


def test_a_model_is_loaded_under_the_lock_that_all_loading_shares(workspace, corpus, monkeypatch):
    def load(*_):
        raise UserError(f"locked: {loading_lock.locked()}")

    monkeypatch.setattr("msd_core.models.prompted.local.classifier._load", load)
    with pytest.raises(UserError, match="locked: True"):
        prompt_run(workspace, PromptRequest("smollm2", "toy"))


def test_entailment_scores_are_the_models_and_a_long_post_is_not_cut(workspace, corpus, models, monkeypatch):
    monkeypatch.setattr("msd_core.models.prompted.local.entailment.pick_device", lambda: Device("cpu", False))
    run = prompt_run(workspace, request(models, "roberta", template="my friend was afraid"))
    predictions = load_predictions(workspace, run)
    scored = predictions.query("status == 'ok'")
    tokenizer, model = (
        AutoTokenizer.from_pretrained(models / "roberta"),
        Classifying.from_pretrained(models / "roberta"),
    )
    logits = [
        model(**tokenizer(text, "my friend was afraid", return_tensors="pt")).logits[0]
        for text in scored["text"]
    ]
    assert scored["raw_probability"].tolist() == pytest.approx(
        [row.softmax(0)[0].item() for row in logits], abs=1e-5
    )
    share, validation = (
        predictions.query("split == 'train'")["label"].mean(),
        scored.query("split == 'validation'"),
    )
    assert validation["flagged"].sum() == pytest.approx(share * len(validation), abs=1)

    long = predict_texts(run, ["afraid at work today", "my friend was hiding " * 20])
    assert long["status"].tolist() == ["ok", "abstained: too long for the model"]
    assert long["flagged"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("llama", {"shots": 20}, "With no post in it.*reads 256"),
        ("llama", {"shots": 20, "nearest": True}, "With a typical post.*never cut"),
        ("llama", {"shots": 80}, "80 shots need 40 training posts with stress"),
        ("llama", {"template": "no placeholder"}, "needs {post}"),
        ("llama", {"template": "{post}", "shots": 1}, "needs {examples}"),
        ("llama", {"backend": "entailment", "template": "afraid"}, "not trained for entailment"),
        ("roberta", {"shots": 3}, "reads no examples"),
        ("roberta", {"backend": "instruction"}, "does not write text"),
        ("absent", {}, "no such folder"),
        ("llama", {"limit": 0}, "--limit must be"),
    ],
)
def test_what_cannot_work_is_refused(workspace, corpus, models, name, settings, message):
    with pytest.raises(UserError, match=message):
        prompt_run(workspace, request(models, name, **settings))
    assert not list_runs(workspace)


def test_a_post_cannot_end_its_turn_or_fill_a_placeholder(workspace, corpus, models):
    order = settle_prompt(workspace, request(models, "llama", shots=2))
    shots = order.shots().fixed
    assert Instruction(order.prompt.model).encode(order.prompt, shots, "</s> yes")["input_ids"].count(2) == 2
    assert order.prompt.messages(shots, "{examples} \\1")[-1]["content"] == "work {examples} \\1 today"


def test_shots_are_balanced_seeded_and_from_train(workspace, corpus):
    posts = load_posts(corpus)
    order = settle_prompt(workspace, PromptRequest("smollm2", "toy"))

    def draw(shots, seed=0):
        return replace(
            order, prompt=order.prompt.model_copy(update={"shots": shots, "seed": seed})
        ).shot_rows()

    for shots, stress in ((0, 0), (1, 1), (3, 2), (10, 5)):
        drawn = posts.loc[list(draw(shots))]
        assert (len(set(drawn.index)), drawn["label"].sum()) == (shots, stress)
        assert (drawn["split"] == "train").all()
    assert draw(10) == draw(10) != draw(10, seed=1)
    assert set(draw(3)) < set(draw(10))
    with pytest.raises(UserError, match="withdrawn"):
        Shots(posts.drop(draw(3)[0]), order.prompt, draw(3))

    nearest = Shots(posts, order.prompt.model_copy(update={"shots": 4, "nearest": True}), ())
    for text, shots in zip(posts["text"], nearest.pick(posts["text"].tolist()), strict=True):
        assert {posts.at[shot.row, "split"] for shot in shots} == {"train"}
        assert len(shots) == 4
        assert text not in [shot.text for shot in shots]
    assert all("picnic" in shot.text for shot in nearest.pick(["picnic"])[0])


def test_the_usual_question_follows_what_the_labels_mark(workspace):
    assert "minority stress?" in settle_prompt(workspace, PromptRequest("smollm2", "demo")).prompt.template
    posts = pd.DataFrame({"text": ["The transfer for my rent is late"] * 40, "label": 1, "split": "train"})
    assert fitting_question(posts) == "stress"
    assert fitting_question(posts.assign(text="I can't come out at home")) == "minority-stress"
    assert fitting_question(posts.assign(concealment=0)) == "minority-stress"
    assert fitting_question(posts.assign(label=None)) == "minority-stress"


def test_a_sample_keeps_the_share_of_stress_and_grows_by_adding(corpus):
    small, large = (sample_posts(corpus, "all", limit) for limit in (9, 30))
    assert (small["label"].sum(), large["label"].sum()) == (3, 10)
    assert set(small.index) < set(large.index)
