import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from msd_core.locations import APP_FOLDER
from tests.browser.dashboard import Dashboard
from tests.browser.probe import without_models
from tests.server.client import request, sign_in


def test_the_wheel_holds_the_app_and_serves_it_away_from_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(APP_FOLDER)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)

    shipped = site / "msd_core" / "_app"
    expected = {Path("app.py"), Path(".streamlit/config.toml")} | {
        path.relative_to(APP_FOLDER)
        for folder in ("assets", "pages")
        for path in (APP_FOLDER / folder).rglob("*.*")
        if "__pycache__" not in path.parts
    }
    assert {path for path in expected if not (shipped / path).is_file()} == set()

    env = {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "", **without_models(tmp_path)}
    with Dashboard(tmp_path / "home", env, cwd=tmp_path) as dashboard:
        assert request(dashboard, "/compare", sign_in(dashboard)).status == 200
    # The compiled file shows that the wheel's app.py ran, and the lone link that its settings applied.
    assert list(shipped.glob("__pycache__/app.*.pyc"))
    assert dashboard.log.count("http") == 1
