"""The workspace that the public demo is served from. It never holds any corpus but the fictional one."""

from msd_core.explain.identity_terms import fingerprint
from msd_core.models.catalogue import is_swapped
from msd_core.store.audits import load_swaps, save_swaps
from msd_core.store.transfer.copies import copy_run
from msd_core.store.workspace import Workspace, open_workspace
from msd_core.workspace.audits.identity_terms import shipped_terms
from msd_core.workspace.contents.corpora import DEMO, find_corpus
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.training import default_name


def public_workspace(private: Workspace) -> Workspace:
    """A workspace in a folder of `private`, with copies of the runs that were prepared there for a talk.

    A run is copied only if nothing private can be in it: it was trained on the demo posts exactly as they
    ship, from a backbone of the catalogue. It gets its default name, and its term swaps if they used the
    shipped list.
    """
    public = open_workspace(private.home / "public-demo")
    demo = find_corpus(public, DEMO)
    held = {run.blueprint.key(): run for run in list_runs(public) if run.blueprint}
    for run in reversed(list_runs(private)):
        blueprint = run.blueprint
        if not (blueprint and run.corpus.fictional and run.corpus.fingerprint == demo.fingerprint):
            continue
        if is_swapped(blueprint) or blueprint.local_files:
            continue
        if blueprint.key() not in held:
            copy_run(public, run, demo, default_name(demo, blueprint))
            held[blueprint.key()] = list_runs(public)[0]
        copy, swaps = held[blueprint.key()], load_swaps(private, run, run.corpus)
        is_new = copy.facts == run.facts and not load_swaps(public, copy, demo)
        if swaps and is_new and swaps.terms_fingerprint == fingerprint(shipped_terms()):
            save_swaps(public, copy, demo, swaps.results, swaps.terms_fingerprint)
    return public
