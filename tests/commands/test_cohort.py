"""Downloads, from a server on loopback. No test here reaches a publisher."""

import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from evisynth import load_cohort

TABLE = b"age,y\n" + b"".join(b"%d,%d\n" % (20 + row % 7, row % 2) for row in range(100))


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(self.path)
            content = served.files.get(self.path)
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"") + served.withheld))
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    served = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.files, served.asked, served.withheld = {}, [], 0
    served.url = f"http://127.0.0.1:{served.server_port}"
    threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
    yield served
    served.shutdown()
    served.server_close()


def zipped(name, content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr(name, content)
    return archive.getvalue()


def write_recipe(folder, download):
    (folder / "own.toml").write_text(f'outcome = "y"\n[[table]]\nfiles = ["ward"]\n[[download]]\n{download}')


def test_a_fetched_file_is_found_by_its_recipe_and_not_fetched_again(synth, server, tmp_path):
    server.files["/all.zip"] = zipped("../inner/Ward.csv", TABLE)
    checksum = hashlib.sha256(TABLE).hexdigest()
    write_recipe(tmp_path, f'url = "{server.url}/all.zip"\nmember = "ward.csv"\nsha256 = "{checksum}"')
    synth("cohort", "fetch", "own.toml", "--data", "files")
    assert [file.name for file in (tmp_path / "files").iterdir()] == ["ward.csv"]
    assert load_cohort(recipe="own.toml", data="files").events == 50
    assert "1 already in" in synth("cohort", "fetch", "own.toml", "--data", "files").stderr
    assert server.asked == ["/all.zip"]


@pytest.mark.parametrize(
    ("content", "withheld", "more", "message"),
    [
        (None, 0, "", "answered 404"),
        (TABLE, 50, "", "Cannot download"),
        (b"<!DOCTYPE html><p>Moved", 0, "", "web page"),
        (TABLE, 0, 'sha256 = "00"', "checksum"),
        (TABLE, 0, 'member = "ward.csv"', "not a whole zip"),
        (zipped("other.csv", TABLE), 0, 'member = "ward.csv"', "does not hold ward.csv"),
    ],
    ids=["absent", "cut short", "a page", "changed", "no archive", "no member"],
)
def test_a_bad_download_leaves_no_file(synth, server, tmp_path, content, withheld, more, message):
    server.files["/ward.csv"], server.withheld = content, withheld
    write_recipe(tmp_path, f'url = "{server.url}/{{file}}.csv"\n{more}')
    assert message in synth("cohort", "fetch", "own.toml", "--data", "files", status=1).stderr
    assert not list((tmp_path / "files").iterdir())


def test_the_built_in_recipes_ask_for_the_publishers_paths(synth, server, tmp_path, monkeypatch):
    import pandas as pd
    import pyreadstat

    pyreadstat.write_xport(pd.DataFrame({"SEQN": [1.0]}), tmp_path / "table.xpt")
    tables = "DEMO GHB HUQ SMQ PAQ BMX HDL TCHOL BIOPRO CBC BPX DR1TOT DR2TOT"
    for year, letter in ((2015, "I"), (2017, "J")):
        for table in tables.split():
            path = f"/Nchs/Data/Nhanes/Public/{year}/DataFiles/{table}_{letter}.xpt"
            server.files[path] = (tmp_path / "table.xpt").read_bytes()
    server.files["/static/public/891/data.csv"] = TABLE
    monkeypatch.setenv("SYNTH_DATA", str(tmp_path / "cache"))
    synth("cohort", "fetch", "nhanes", "brfss", "--mirror", server.url)
    assert sorted(server.asked) == sorted(server.files)
    ready = {row["name"]: row["ready"] for row in synth.rows("cohort", "list")}
    assert ready == {"brfss": True, "nhanes": True, "uci": False}


def test_uci_is_unpacked_and_matches_its_checksum(synth, server, shared, tmp_path):
    import gzip

    content = gzip.decompress((shared / "data/cohorts/uci/diabetic_data.csv.gz").read_bytes())
    path = "/static/public/296/diabetes+130-us+hospitals+for+years+1999-2008.zip"
    server.files[path] = zipped("diabetic_data.csv", content)
    synth("cohort", "fetch", "uci", "--data", "files", "--mirror", server.url)
    assert (tmp_path / "files/diabetic_data.csv").read_bytes() == content
