"""Making a run faster, from its card on the Train page."""

from playwright.sync_api import expect

from msd_core.corpus.source import Source
from msd_core.workspace.background.starting import cancel_job, dismiss_job, list_jobs
from msd_core.workspace.contents.corpora import import_corpus
from msd_core.workspace.modelling.distilling import DistillingRequest, distil
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.browser.acting import press
from tests.tiny import tiny_backbone, toy_posts

HOSTILE = "![x](//outside.invalid/a.png) <img src=x onerror=alert(1)>"


def test_a_large_run_is_distilled_and_its_student_says_where_it_came_from(
    dashboard, workspace, open_tab, tmp_path
):
    corpus = import_corpus(
        workspace, Source("posts.csv", toy_posts(60).to_csv(index=False).encode()), "school"
    )
    large, small = (str(tiny_backbone(tmp_path, kind)) for kind in ("roberta", "bert"))
    (tmp_path / "brief.toml").write_text("tuning = { epochs = 1 }")
    teacher = train(workspace, TrainingRequest("roberta", "school", f"large {HOSTILE}", large, "quick"))
    request = DistillingRequest(teacher.name, "student", backbone=small, recipe=str(tmp_path / "brief.toml"))
    student = distil(workspace, request)
    tab = open_tab(dashboard, f"train?corpus={corpus.id}")
    card = tab.page.locator(f".st-key-run_{student.id}")
    expect(card).to_contain_text(f"Distilled from large {HOSTILE} (F1 {teacher.facts.test.f1:.2f})")

    # Only the large run has the button.
    press(tab, "Make it faster")
    tab.page.get_by_role("slider").press("End")
    tab.wait()
    press(tab, "Make the faster run")
    job = list_jobs(workspace)[-1]
    cancel_job(workspace, job.id)
    dismiss_job(workspace, job.id)
    asked = job.request["blueprint"]["teacher"]
    assert (job.title, asked["run_id"], asked["agreement"]) == (
        f"Distilling {teacher.name}-fast",
        teacher.id,
        1,
    )

    tab.page.keyboard.press("Escape")
    press(tab, "Delete", within=tab.page.locator(f".st-key-run_{teacher.id}"))
    press(tab, "Delete this run")
    expect(card).to_contain_text("Distilled from a run that is not here")
