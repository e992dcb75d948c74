from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from torch import nn

from msd_core.errors import UserError
from msd_core.models.catalogue import MODELS
from msd_core.models.neural import device
from msd_core.models.neural.backbones import load_backbone
from msd_core.models.neural.encoder import Encoder
from msd_core.models.neural.token_heads import RecurrentHead
from msd_core.models.progress import Progress
from tests.tiny import ARCHITECTURES, WINDOW, tiny_backbone, toy_posts

TUNED = MODELS["bert"].recipe("tuned")


@pytest.fixture(scope="module")
def bert(backbone):
    return Encoder(*load_backbone(backbone("bert"), TUNED), TUNED.encoder)


@pytest.fixture
def fresh_device():
    device.pick_device.cache_clear()
    yield device.pick_device
    device.pick_device.cache_clear()


def probabilities(classifier, *texts):
    return classifier.predict(pd.DataFrame({"text": texts}), Progress()).text[:, 0]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 6 * WINDOW))
def test_windows_hold_the_whole_post_once(bert, length):
    text = " ".join("abcdefg"[i % 7] for i in range(length))
    (windows,) = bert.tokenize([text])
    assert all(len(window) <= WINDOW and (window[0], window[-1]) == (0, 2) for window in windows)
    assert list(chain(*(window[1:-1] for window in windows))) == bert.tokenizer(text)["input_ids"][1:-1]


@pytest.mark.parametrize("model", ["bert", "bert-cnn", "bert-bigru"])
def test_the_end_of_a_long_post_is_read_unless_the_recipe_cuts(model, toy_blueprint, fit):
    start = "my work today " * WINDOW
    endings = (start + "hiding " * WINDOW, start + "picnic " * WINDOW)
    stress, calm = probabilities(fit(toy_blueprint(model)), *endings)
    assert stress > calm + 0.001
    stress, calm = probabilities(fit(toy_blueprint(model, encoder={"long_posts": "cut"})), *endings)
    assert stress == pytest.approx(calm)


def test_recomputing_activations_leaves_the_gradient_as_it_is(bert, monkeypatch):
    def gradient():
        bert.zero_grad()
        bert(bert.tokenize(["hiding at home " * WINDOW, "sunny"])).pooled[:, 0].sum().backward()
        return next(bert.layers[0].parameters()).grad.clone()

    kept = gradient()
    monkeypatch.setattr(device.Device, "kept_tokens", 0)
    assert kept.abs().sum() > 0
    torch.testing.assert_close(gradient(), kept)


def test_a_post_is_padded_alike_whatever_it_is_scored_with(bert):
    def rows_read(posts):
        rows = set()
        hook = bert.model.register_forward_pre_hook(
            lambda _, __, given: rows.update(map(tuple, given["input_ids"].tolist())), with_kwargs=True
        )
        with hook, torch.no_grad():
            bert(posts)
        return rows

    posts = bert.tokenize(["home " * count for count in range(1, 2 * WINDOW, 3)])
    assert rows_read(posts) == set().union(*(rows_read([post]) for post in posts))


def test_control_tokens_typed_in_a_post_stay_text(bert):
    ((window,),) = bert.tokenize(["a </s> b <pad>"])
    assert not {1, 2} & set(window[:-1])


@pytest.mark.parametrize("cell", [nn.GRU, nn.LSTM])
def test_the_recurrent_head_equals_a_bidirectional_layer_on_each_post_alone(cell):
    torch.manual_seed(0)
    head = RecurrentHead(cell, 5, 1, TUNED.head.model_copy(update={"hidden": 4, "layers": 2})).eval()
    reference = cell(5, 4, num_layers=2, bidirectional=True)
    reference.load_state_dict(
        {
            name.replace("l0", f"l{depth}") + suffix: value
            for suffix, direction in (("", head.ahead), ("_reverse", head.back))
            for depth, layer in enumerate(direction)
            for name, value in layer.state_dict().items()
        }
    )
    states, lengths = torch.randn(3, 7, 5), torch.tensor([7, 1, 4])
    for logit, post, length in zip(head(states, lengths), states, lengths, strict=True):
        output = reference(post[:length])[0]
        torch.testing.assert_close(logit, head.output(torch.cat([output[-1, :4], output[0, 4:]])))


def test_a_seed_fixes_the_result(toy_blueprint, fit):
    first, again, other = (
        probabilities(fit(toy_blueprint("bert-cnn", seed=seed)), "my home") for seed in (1, 1, 2)
    )
    assert first == again != other


def test_heads_share_an_encoder_and_come_out_as_they_would_alone(toy_blueprint, fit, toy_data):
    sharing = replace(toy_data, shared={})
    linear, shared = fit(toy_blueprint("bert"), sharing), fit(toy_blueprint("bert-cnn"), sharing)
    assert shared.text is linear.text
    assert probabilities(shared, "my home") == pytest.approx(
        probabilities(fit(toy_blueprint("bert-cnn")), "my home")
    )
    assert fit(toy_blueprint("bert", seed=1), sharing).text is not linear.text


@pytest.mark.parametrize("model", ["logreg", "bert"])
def test_balancing_weighs_the_classes_equally(model, toy_blueprint, fit, toy_data):
    alike = toy_posts(96).assign(text="my home", label=np.arange(96) % 8 == 0)
    data = replace(toy_data, train=alike)
    balanced, plain = (
        probabilities(fit(toy_blueprint(model, "quick", balance=balance), data), "my home")
        for balance in (True, False)
    )
    assert balanced == pytest.approx(0.5, abs=0.02)
    assert plain == pytest.approx(1 / 8, abs=0.02)


def test_a_missing_factor_label_is_not_read_as_absent(toy_blueprint, fit, toy_data):
    marks = pd.array([1, 1, 1, 0] + [None] * 92, dtype="Int8")
    data = replace(toy_data, train=toy_posts(96).assign(text="my home", concealment=marks))
    for model in ("logreg", "bert"):
        classifier = fit(toy_blueprint(model, "quick", balance=False), data)
        assert classifier.predict(data.train[:1], Progress()).text[0, 1] == pytest.approx(0.75, abs=0.02)


def test_the_bilstm_reads_glove_vectors_and_needs_them_no_more_once_saved(toy_blueprint, fit, tmp_path):
    random = np.random.default_rng(0)
    words = [*sorted(set(" ".join(toy_posts(96)["text"]).split())), '"', "nan"]
    path = tmp_path / "glove.txt"
    path.write_text("".join(f"{word} {' '.join(map(str, random.normal(size=12)))}\n" for word in words))
    blueprint = toy_blueprint("bilstm", encoder={"vectors": str(path)})
    fit(blueprint).save(tmp_path)
    path.unlink()
    reloaded = type(fit(toy_blueprint("bilstm"))).load(blueprint, tmp_path)
    stress, calm = probabilities(reloaded, "my AFRAID afraid home afraid", "my sunny sunny home sunny, zzz")
    assert reloaded.text.encoder.width == 12
    assert stress > 0.5 > calm


@pytest.mark.parametrize("content", ["", "not vectors at all\n", "400000 50\n"])
def test_a_file_that_is_not_glove_is_refused(content, tmp_path):
    (path := tmp_path / "vectors.txt").write_text(content)
    with pytest.raises(UserError, match="not a GloVe"):
        load_backbone("unused", TUNED.changed({"encoder": {"vectors": str(path)}}))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_any_backbone_gives_its_input_embeddings_alone(architecture, backbone):
    recipe = TUNED.changed({"encoder": {"depth": 0.0}})
    alone = Encoder(*load_backbone(backbone(architecture), recipe), recipe.encoder)
    first, second = alone(alone.tokenize(["my home", "home my"])).pooled
    torch.testing.assert_close(first, second)


def test_a_folder_without_a_tokenizer_is_refused(tmp_path):
    folder = tiny_backbone(tmp_path)
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(UserError, match="tokenizer files are missing"):
        load_backbone(str(folder), TUNED)


def test_a_checkpoint_that_does_not_hold_the_models_weights_is_refused(tmp_path):
    folder = tiny_backbone(tmp_path)
    weights = folder / "model.safetensors"
    save_file({f"wrapper.inner.{name}": value for name, value in load_file(weights).items()}, weights)
    with pytest.raises(UserError, match="checkpoint lacks"):
        load_backbone(str(folder), TUNED)
    weights.write_text("version 1 of a pointer to the real file")
    with pytest.raises(UserError, match="no usable backbone"):
        load_backbone(str(folder), TUNED)


def test_a_jobs_memory_limit_counts_as_the_machines_memory(tmp_path, monkeypatch):
    (tmp_path / "job" / "step").mkdir(parents=True)
    for name, content in {
        "own": "0::/job/step\n",
        "job/memory.max": "1024\n",
        "job/step/memory.max": "max\n",
    }.items():
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(device, "_OWN_CGROUP", tmp_path / "own")
    monkeypatch.setattr(device, "_CGROUPS", tmp_path)
    assert device.Device("cpu", False).memory == 1024


@pytest.mark.parametrize("model", ["bert", "bert-cnn", "bert-gcn"])
def test_under_the_paper_recipe_the_label_learns_nothing_from_the_factors(
    model, toy_blueprint, fit, toy_data
):
    blueprint = toy_blueprint(model, "paper")
    posts = toy_data.validation
    opposite = replace(
        toy_data,
        train=toy_data.train.assign(concealment=1 - toy_data.train["label"]),
        validation=posts.assign(concealment=1 - posts["label"]),
    )
    usual, other = (fit(blueprint, data).predict(posts, Progress()).text for data in (toy_data, opposite))
    np.testing.assert_array_equal(usual[:, 0], other[:, 0])
    assert np.mean((other[:, 1] < 0.5) == posts["label"]) >= 0.9


def test_a_model_too_large_for_the_machine_is_refused_before_its_weights_are_read(tmp_path, monkeypatch):
    from transformers import RobertaConfig

    RobertaConfig(
        hidden_size=1024, num_hidden_layers=24, num_attention_heads=16, intermediate_size=4096
    ).save_pretrained(tmp_path)
    monkeypatch.setattr(device.Device, "memory", 4 * 2**30)
    with pytest.raises(UserError, match=r"this machine has 4\.0 GB.*such as roberta"):
        load_backbone(str(tmp_path), TUNED)


@pytest.mark.parametrize(
    ("cuda", "mps", "capabilities", "expected"),
    [
        (True, True, {}, ("cuda", True)),
        (False, True, {"avx512_bf16": True}, ("mps", False)),
        (False, False, {"avx512_bf16": True}, ("cpu", True)),
        (False, False, {"amx_bf16": True}, ("cpu", True)),
        (False, False, {"avx2": True}, ("cpu", False)),
    ],
)
def test_the_device_and_precision_follow_the_hardware(
    cuda, mps, capabilities, expected, monkeypatch, fresh_device
):
    monkeypatch.delenv("MSD_PRECISION", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert fresh_device() == device.Device(*expected)


def test_a_model_trained_in_bf16_scores_alike_in_fp32(
    toy_blueprint, fit, tmp_path, monkeypatch, fresh_device
):
    texts, blueprint = toy_posts(20, seed=3)["text"], toy_blueprint("bert-gcn")
    monkeypatch.setenv("MSD_PRECISION", "bf16")
    trained = fit(blueprint)
    trained.save(tmp_path)
    expected = probabilities(trained, *texts)
    monkeypatch.setenv("MSD_PRECISION", "fp32")
    fresh_device.cache_clear()
    np.testing.assert_allclose(
        probabilities(type(trained).load(blueprint, tmp_path), *texts), expected, atol=0.01
    )
