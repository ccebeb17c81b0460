"""A wheel and `pip install git+file://...`, each used from another folder. Run by `pytest -m install`.

The two take turns in one new environment, which holds only what the package declares.
"""

import json
import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import psutil
import pytest

from benchmarks import browser
from benchmarks.browser import ROOT
from benchmarks.client import open_tab, request
from slgat_core.runs.store import Store
from tests.jobs.helpers import family, finish, is_whole, quick, until, until_gone

pytestmark = [pytest.mark.install, pytest.mark.timeout(1200)]

# Finds each module that the installed code imports anywhere, even inside a function, and names those missing.
MISSING_IMPORTS = """
import ast, importlib.util, pathlib
names = set()
for package in ("slgat_core", "slgat_ui"):
    for file in pathlib.Path(importlib.util.find_spec(package).origin).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names.add(node.module.partition(".")[0])
assert {"torch", "streamlit", "umap"} <= names
print(*(name for name in names if importlib.util.find_spec(name) is None))
"""
OPTIONAL = {"dask", "distributed", "IPython"}  # the extra for clusters, and what any notebook has


def run(*command, folder=None):
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """The new environment's folder of programs."""
    folder = tmp_path_factory.mktemp("environment")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
            patch.delenv(name, raising=False)
        venv.create(folder, with_pip=True)
        yield folder / ("Scripts" if sys.platform == "win32" else "bin")


@pytest.fixture(params=["wheel", "git"])
def installed(request, scripts, tmp_path):
    pip = (scripts / "python", "-m", "pip")
    run(*pip, "uninstall", "--yes", "slgat-lab", folder=tmp_path)
    if request.param == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path / "dist", ROOT, folder=tmp_path)
        [source] = (tmp_path / "dist").glob("*.whl")
    else:
        source = f"git+{ROOT.as_uri()}"
    # As constraints, the pins choose versions but install nothing that the package did not ask for.
    pins = re.findall(r"^\S+==.+$", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    (tmp_path / "pins.txt").write_text("\n".join(pins))
    run(*pip, "install", "--no-compile", "--constraint", tmp_path / "pins.txt", source, folder=tmp_path)
    return scripts


async def look_around(port):
    """Every page of the app, as a tab that has drawn it."""
    tabs = []
    for page in sorted((ROOT / "pages").glob("*.py")):
        path = "" if page.stem == "start" else page.stem.replace("_", "-")
        async with open_tab(port, f"/{path}?graph=karate&epochs=20&iterations=20") as tab:
            await tab.run()
            tabs.append(tab)
    return tabs


def test_an_installed_copy_trains_and_serves_from_another_folder(installed, home, tmp_path):
    elsewhere, python, slgat = tmp_path / "elsewhere", installed / "python", installed / "slgat"
    (elsewhere / ".streamlit").mkdir(parents=True)
    (elsewhere / ".streamlit" / "config.toml").write_text('server.allowedHosts = ["*"]')  # another app's
    (elsewhere / "app.py").write_text("raise SystemExit('This is not the app.')")

    where = run(python, "-c", "import slgat_core; print(slgat_core.__file__)", folder=elsewhere)
    assert Path(where.strip()).resolve().is_relative_to(installed.parent.resolve())
    assert set(run(python, "-c", MISSING_IMPORTS, folder=elsewhere).split()) <= OPTIONAL

    options = ("--set=epochs=20", "--set=iterations=20", "--json")
    trained = json.loads(run(slgat, "train", "karate", *options, folder=elsewhere))
    assert trained["val_accuracy"] > 0.5 and trained["run_id"] in run(slgat, "runs", folder=elsewhere)

    store = Store()
    store.is_first_visit()  # spares the first lesson's runs
    command = (str(slgat), "app", "--no-browser", "--port")
    with browser.server(home, {"SLGAT_LANES": "train,analysis"}, command, elsewhere) as server:
        port, processes = int(server.url.rpartition(":")[2]), family(server.process)
        sockets = [
            each for name in processes for each in psutil.Process(int(name.split()[0])).net_connections()
        ]
        assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        assert request(port, "GET", "/").status == 200
        assert request(port, "GET", "/", headers={"Host": "elsewhere.invalid"}).status == 400

        tabs = finish(look_around(port))
        settings = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
        for tab in tabs:
            assert not tab.errors and tab.find("heading"), tab.page
            assert tab.settings.custom_theme.primary_color == settings["theme"]["primaryColor"]
            assert not tab.settings.config.gather_usage_stats
        pages = {tab.page: tab for tab in tabs}
        assert pages["runs"].find("plotly_chart")
        for page in "", "attention":
            assert any("ladder" in found.content.json for found in pages[page].find("bidi_component")), page

        queued = store.submit(quick())
        until(lambda: is_whole(store, queued))  # by the installed copy's worker
        processes = family(server.process)
    until_gone(processes)
    assert "Traceback" not in server.log.read_text()
    assert len(list(elsewhere.iterdir())) == 2
