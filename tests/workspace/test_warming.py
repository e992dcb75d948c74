from msd_core.store.workspace import open_workspace
from msd_core.workspace.browsing import reading, vocabulary
from msd_core.workspace.contents.dating import default_date_column
from msd_core.workspace.graphs.building import graph_source, load_atlas
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.trends import rates
from msd_core.workspace.warming import start_warming, stop_warming


def test_warming_fills_the_caches_that_the_pages_read_and_can_be_stopped(tmp_path):
    workspace = open_workspace(tmp_path)
    run = train(workspace, TrainingRequest("naive-bayes", "demo"))
    stop_warming(stopped := start_warming(workspace, run.corpus, run))
    assert all(step.done() for step in stopped)
    assert not any(step.exception() for step in start_warming(workspace, run.corpus, run))

    caches = (reading._banded, rates._trend, vocabulary._cloud, load_atlas)
    misses = [cache.cache_info().misses for cache in caches]
    reading.readable_posts(workspace, reading.Reading(run.corpus, run))
    rates.trend(
        workspace, run, run.corpus, rates.TrendOptions("month", date_column=default_date_column(run.corpus))
    )
    vocabulary.word_cloud(workspace, vocabulary.post_sets(run.corpus, None)[0], True, False)
    load_atlas(graph_source(run.corpus))
    assert [cache.cache_info().misses for cache in caches] == misses
