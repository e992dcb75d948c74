"""Error analysis from the team's settled codes. Its examples are paraphrases, and never quote a post."""

from dataclasses import dataclass
from uuid import uuid4

import pandas as pd

from msd_core.coding.analysis import count_categories, fixes
from msd_core.coding.codebook import Codebook, Task
from msd_core.coding.codes import QUOTED_WORDS, Code, Outcome, Status, quotes
from msd_core.errors import UserError
from msd_core.schema import LABEL
from msd_core.store.codes import Entry, Kind, append, history
from msd_core.store.records import Corpus, Run
from msd_core.store.rounds import Round
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.browsing.feedback import prepare_note
from msd_core.workspace.coding.codebooks import load_codebook
from msd_core.workspace.coding.ledger import Item
from msd_core.workspace.coding.queues import coding_runs
from msd_core.workspace.coding.review import Review, review
from msd_core.workspace.coding.rounds import list_rounds
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.predictions import load_predictions


@dataclass(frozen=True)
class Analysis:
    corpus: Corpus
    run: Run | None  # None for the errors of every run.
    book: Codebook
    coded: pd.DataFrame  # A row for each post and category: `row`, `category`, `label`, `round_id`.
    table: pd.DataFrame  # What `count_categories` gives, with an `example`.
    waiting: int
    disputed: int
    withheld: int

    @property
    def posts(self) -> int:
        return self.coded["row"].nunique()


def error_rounds(workspace: Workspace, corpus: Corpus, run: Run | None = None) -> list[Round]:
    return [one for one in list_rounds(workspace, corpus, Task.ERRORS) if run is None or one.run_id == run.id]


def analyse_errors(workspace: Workspace, corpus: Corpus, run: Run | None = None) -> Analysis:
    """A post counts once, under the codes of the last round that settled it."""
    reviews = [review(workspace, round_) for round_ in error_rounds(workspace, corpus, run)]
    book = load_codebook(workspace, Task.ERRORS)
    settled: dict[int, tuple[Round, Item]] = {}
    outcomes = {}
    for seen in reviews:
        for row, item in seen.items.items():
            outcomes[row] = item.settlement.outcome
            if item.settlement.settled:
                settled[row] = seen.round, item
    labels = {seen.round.id: load_posts(seen.round.corpus)[LABEL] for seen in reviews}
    coded = pd.DataFrame(
        [
            (row, key, int(labels[round_.id][row]), round_.id)
            for row, (round_, item) in settled.items()
            for key in item.settlement.categories
        ],
        columns=["row", "category", LABEL, "round_id"],
    )
    table = count_categories(coded, book)
    examples = _examples(workspace, reviews, settled, load_posts(corpus)["text"], book)
    table["example"] = [examples.get(key, "") for key in table.index]
    left = [outcome for row, outcome in outcomes.items() if row not in settled]
    disputed, withheld = left.count(Outcome.DISPUTED), sum(seen.withheld for seen in reviews)
    return Analysis(corpus, run, book, coded, table, len(left) - disputed, disputed, withheld)


def fixes_by_run(workspace: Workspace, analysis: Analysis) -> pd.DataFrame:
    """What `coding.analysis.fixes` gives for every run of the corpus, with each category's `name`."""
    runs = coding_runs(workspace, analysis.corpus)
    cells = fixes(
        analysis.coded, {run.name: load_predictions(workspace, run, analysis.corpus) for run in runs}
    )
    order = {key: place for place, key in enumerate(analysis.table.index)}
    cells = cells.sort_values("category", key=lambda keys: keys.map(order), kind="stable")
    return cells.assign(name=cells["category"].map(analysis.table["name"]))


def posts_in(workspace: Workspace, analysis: Analysis, category: str) -> pd.DataFrame:
    """The posts settled under a category, with the run's predictions if the analysis is of one run."""
    coded = analysis.coded[analysis.coded["category"] == category].set_index("row")
    for round_ in error_rounds(workspace, analysis.corpus, analysis.run):
        review(workspace, round_, itemised=True)
    run, corpus = analysis.run, analysis.corpus
    posts = load_predictions(workspace, run, corpus) if run else load_posts(corpus)
    return posts.loc[coded.index].assign(**{LABEL: coded[LABEL]})


def save_example(workspace: Workspace, analysis: Analysis, category: str, row: int, paraphrase: str) -> None:
    """Make this paraphrase of a coded post the category's example."""
    require(workspace, Action.CODE, analysis.corpus)
    coded, paraphrase = analysis.coded, prepare_note(paraphrase)
    round_ids = set(coded.loc[(coded["row"] == row) & (coded["category"] == category), "round_id"])
    round_ = next((one for one in error_rounds(workspace, analysis.corpus) if one.id in round_ids), None)
    if round_ is None or not paraphrase:
        raise UserError("Choose a post in this category, and write its gist in your own words.")
    if quotes(paraphrase, load_posts(round_.corpus)["text"][row]):
        raise UserError(
            f"This repeats the post word for word, and a search for {QUOTED_WORDS} words in a row can find "
            "its writer. Reword it."
        )
    code = Code(Status.CODED, (category,), paraphrase=paraphrase, codebook=analysis.book.number)
    append(workspace, round_, Kind.EXAMPLE, [Entry(uuid4().hex, 1, row, "paraphrase", code)])


def _examples(
    workspace: Workspace,
    reviews: list[Review],
    settled: dict[int, tuple[Round, Item]],
    texts: pd.Series,
    book: Codebook,
) -> dict[str, str]:
    """The last one chosen for each category, or else the last written on a post with the fewest."""
    written = [
        saved
        for _, item in settled.values()
        for saved in [*item.codes.values(), item.ruling]
        if saved and saved.code.paraphrase
    ]
    written.sort(key=lambda saved: (-len(settled[saved.row][1].settlement.categories), saved.id))
    chosen = [saved for seen in reviews for saved in history(workspace, seen.round, Kind.EXAMPLE)]
    examples: dict[str, str] = {}
    for saved in written + sorted(chosen, key=lambda saved: saved.id):
        if saved.row in settled and not quotes(saved.code.paraphrase, texts[saved.row]):
            keys = settled[saved.row][1].settlement.categories
            if saved.kind == Kind.EXAMPLE:
                keys &= book.resolve(saved.code.categories)
            examples |= dict.fromkeys(keys, saved.code.paraphrase)
    return examples
