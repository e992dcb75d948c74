import pytest

from msd_core.errors import UserError
from msd_core.models.catalogue import MODELS, find_model


def written(tmp_path, content):
    path = tmp_path / "mine.toml"
    path.write_text(content, encoding="utf-8")
    return str(path)


def test_the_paper_recipe_has_the_papers_settings():
    linear, cnn, gcn = (MODELS[name].recipe("paper") for name in ("minilm", "bert-cnn", "roberta-gcn"))
    assert (linear.encoder.window, linear.tuning.batch, linear.tuning.epochs, linear.tuning.rate) == (
        512,
        4,
        4,
        3e-5,
    )
    assert (linear.balance, linear.decision.choose, linear.encoder.long_posts) == (False, False, "cut")
    assert (cnn.tuning.epochs, cnn.head.epochs, cnn.head.batch, cnn.head.hidden) == (0, 10, 32, 100)
    assert (gcn.encoder.window, gcn.tuning.batch, gcn.tuning.rate, gcn.head.rate) == (128, 64, 1e-5, 1e-3)
    assert (gcn.graph.joint, gcn.graph.transductive, gcn.graph.train_lambda) == (True, True, 0.2)


@pytest.mark.parametrize("name", ["bert", "roberta-large", "gpt2", "bart-gcn", "minilm-gat"])
def test_no_shortcut_of_the_tuned_recipe_reaches_the_papers(name):
    recipe = MODELS[name].recipe("paper")
    assert (recipe.encoder.depth, recipe.encoder.pooled_layers, recipe.encoder.decoder) == (1, 1, True)
    assert (recipe.tuning.frozen, recipe.tuning.layer_decay, recipe.tuning.train_embeddings) == (0, 1, True)


def test_a_file_overrides_its_base_even_where_the_base_singles_out_a_model(tmp_path):
    path = written(tmp_path, '\ufeffbase = "paper"\n[tuning]\nrate = 7e-5\n[when.gat.head]\nhidden = 64\n')
    gcn, gat = MODELS["bert-gcn"].recipe(path), MODELS["bert-gat"].recipe(path)
    assert (gcn.name, gcn.tuning.rate, gcn.tuning.batch, gcn.head.hidden) == ("mine", 7e-5, 64, 200)
    assert gat.head.hidden == 64


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[tuning]\nepoch = 3", "tuning.epoch, but there is no such setting"),
        ("[tuning]\nrate = -1", "tuning.rate, but input should be greater than 0"),
        ("[tuning]\nrate = nan", "tuning.rate"),
        ("[decision]\nlambda = 2", "decision.lambda"),
        ("tuning = 3", "sets tuning"),
        ('base = "fast"', "base must be one of"),
        ("[when.brt.tuning]\nrate = 1", "must each name a model"),
        ("rate: 1", "not valid UTF-8 TOML"),
    ],
)
def test_a_bad_recipe_file_names_its_fault(content, cause, tmp_path):
    with pytest.raises(UserError, match=cause):
        MODELS["bert"].recipe(written(tmp_path, content))


def test_a_file_does_not_pass_for_a_built_in_recipe_and_finds_its_vectors_beside_it(tmp_path):
    (path := tmp_path / "paper.toml").write_text('[encoder]\nvectors = "glove.txt"\n')
    recipe = MODELS["bilstm"].recipe(str(path))
    assert (recipe.name, recipe.encoder.vectors) == ("paper.toml", str(tmp_path / "glove.txt"))


def test_a_misspelt_model_gets_a_suggestion():
    assert find_model(" BERT-GCN").name == "bert-gcn"
    with pytest.raises(UserError, match="Did you mean roberta-gcn"):
        find_model("roberta_gcn")
