"""How far a post's probability moves between being scored alone, in a batch, and after a reload."""

from typing import Annotated

import typer

import msd_core
from msd_core.schema import TEST
from msd_core.workspace.contents.predictions import load_predictions


def main(
    run: Annotated[str, typer.Argument(help="A run in the workspace.")],
    posts: Annotated[int, typer.Option(help="How many test posts to take.")] = 100,
) -> None:
    workspace = msd_core.open_workspace()
    found = msd_core.find_run(workspace, run)
    # These were scored with the whole corpus, before the model was saved.
    stored = load_predictions(workspace, found).query(f"split == '{TEST}'")
    # Rounding moves a probability most where the model is least sure.
    stored = stored.loc[(stored["raw_probability"] - 0.5).abs().nsmallest(posts).index]
    texts = stored["text"].tolist()
    together = msd_core.predict_texts(found, texts)
    alone = [msd_core.predict_texts(found, [text]) for text in texts]
    for name in together.filter(["probability", "raw_probability", "p_text", "p_graph"]).columns:
        ways = list(zip(stored[name], together[name], (each[name].item() for each in alone), strict=True))
        print(f"{name:16} largest difference {max(max(values) - min(values) for values in ways):.4f}")


if __name__ == "__main__":
    typer.run(main)
