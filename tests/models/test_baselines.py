import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from msd_core.errors import UserError
from msd_core.graph.words import words
from msd_core.models.baselines import TfidfClassifier
from msd_core.models.fitting import draw_blueprint
from msd_core.models.interface import TrainingData
from msd_core.models.progress import Progress
from tests.tiny import toy_posts


@pytest.mark.parametrize(("ngrams", "min_posts", "sublinear"), [(1, 1, False), (1, 9, True), (3, 2, True)])
@pytest.mark.parametrize(("model", "peer"), [("logreg", LogisticRegression), ("naive-bayes", MultinomialNB)])
def test_a_saved_line_scores_as_scikit_learns_pipeline(model, peer, ngrams, min_posts, sublinear, tmp_path):
    posts = toy_posts(60).assign(split=["train", "validation"] * 30)
    posts.loc[0, "text"] += " Éclair, don’t (DON'T) non-binary 7"
    blueprint = draw_blueprint(model, None, "tuned", 0, posts)
    settings = {"ngrams": ngrams, "min_posts": min_posts, "sublinear": sublinear}
    recipe = blueprint.recipe.changed({"balance": False, "tfidf": settings})
    fitted = TfidfClassifier(blueprint.model_copy(update={"recipe": recipe}))
    fitted.fit(TrainingData(posts, posts, posts), Progress())
    fitted.save(tmp_path)

    vectoriser = TfidfVectorizer(
        tokenizer=words, token_pattern=None, ngram_range=(1, ngrams), min_df=min_posts, sublinear_tf=sublinear
    )
    pipeline = make_pipeline(vectoriser, peer()).fit(posts["text"], posts["label"].astype(int))
    new = pd.DataFrame({"text": ["Hiding, hiding (AFRAID) at-home", "unknown", "", *posts["text"]]})
    scores = TfidfClassifier.load(fitted.blueprint, tmp_path).predict(new, Progress())
    assert fitted.terms.names.tolist() == vectoriser.get_feature_names_out().tolist()
    np.testing.assert_allclose(scores.text[:, 0], pipeline.predict_proba(new["text"])[:, 1], atol=1e-9)


def test_a_recipe_that_gives_infinite_weights_is_refused(toy_blueprint, fit):
    with pytest.raises(UserError, match="infinite weights"):
        fit(toy_blueprint("naive-bayes", tfidf={"estimator": {"alpha": 0.0}}))
