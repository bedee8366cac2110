"""Who may ask the server, how much, and what a bad client can do to the others."""

import contextlib
import re
import sqlite3
from urllib.parse import urljoin

import pytest
from prometheus_client.parser import text_string_to_metric_families
from servers import API, V1, Server, make_certificate, wait_until

from support import ROOT, kincc

MATRIX = ROOT / "data/simulated.tsv"
ROUTES = [
    (method.upper(), path)
    for path, item in API["paths"].items()
    for method in item
    if method != "parameters"
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    here = tmp_path_factory.mktemp("guards")
    (here / "index.html").write_text("<title>page</title>")
    flags = ["--max-upload", "100K", "--hosts", "lab.test"]
    with Server(*flags, state=here / "state", env={"KINCC_WEB": str(here)}) as running:
        running.job = running.submit(running.upload(MATRIX))
        running.wait(running.job)
        yield running


def test_the_description_has_every_route_and_the_metrics_count(server):
    families = text_string_to_metric_families(server.request("GET", "/metrics").data.decode())
    samples = [sample for family in families for sample in family.samples]
    served = {(s.labels["method"], s.labels["route"]) for s in samples if "route" in s.labels}
    assert served == {*ROUTES, ("GET", "/"), ("GET", "/assets/{name}")}
    assert [s.value for s in samples if s.labels == {"state": "done"}] == [1]
    assert (
        server.request("GET", V1 + "openapi.yaml").data
        == (ROOT / "src/server/openapi.yaml").read_bytes()
    )


def test_every_route_needs_the_token(server):
    assert (server.state / "token").stat().st_mode & 0o777 == 0o600
    wrong = [
        None,
        "Bearer ",
        f"Bearer {server.token[:-1]}",
        f"Bearer {server.token}0",
        server.token,
    ]
    for method, template in [*ROUTES, ("GET", "/absent"), ("PUT", V1 + "jobs")]:
        path = re.sub(r"\{\w+\}", server.job, template.replace("{name}", "network.h5"))
        for offered in wrong:
            response = server.request(method, path, headers={"Authorization": offered})
            assert response.status == (200 if path == "/healthz" else 401), (method, path)
    page = server.request("GET", "/", headers={"Authorization": None})
    assert page.data == b"<title>page</title>"
    assert server.request("GET", V1 + "jobs").headers["Cache-Control"] == "no-store"
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Host": "localhost:1@other.test"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "lab.test", "Origin": "https://lab.test", "Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_foreign_hosts_and_sites_are_refused(server, headers, status):
    assert server.request("GET", V1 + "jobs", headers=headers).status == status


def test_no_name_is_a_path(server):
    for name in "../token", "..%2F..%2F..%2Ftoken", "%2e%2e", "matrix", "state%2Ftoken":
        for route in f"{V1}jobs/{server.job}/files/", "/assets/":
            assert server.request("GET", route + name).status == 404
    name = "../../<b>'x\"; --"
    upload = server.upload(MATRIX, name)
    assert server.get("uploads")["items"][0]["name"] == name
    assert not list(server.state.parent.parent.rglob("<b>'x*"))
    assert "no upload" in server.ask("POST", "jobs", {"matrix": "../token"}, 400)
    assert "kind" in server.ask("POST", "jobs", {"matrix": upload, "kind": "extract"}, 400)
    for option in "input", "output", "amx", "gene-sets", "dry-run", "mincorr=0 --output":
        body = {"matrix": upload, "kind": "network", "options": {option: "x"}}
        assert option in server.ask("POST", "jobs", body, 400)


def test_a_ticket_opens_one_file(server):
    url = server.ask("POST", "tickets", {"job": server.job, "file": "network.h5"}, 201)["url"]
    anonymous = {"Authorization": None}
    assert server.request("GET", url, headers=anonymous).data == server.fetch(server.job)
    assert server.token not in url
    for other in url.replace("network.h5", "job.log"), url.replace("ticket=", "ticket=1"), url[:-1]:
        assert server.request("GET", other, headers=anonymous).status == 401


@pytest.mark.parametrize("site", ["none", "cross-site"])
def test_a_browser_is_sent_to_the_page_and_never_shown_json(server, site):
    browser = {"Authorization": None, "Accept": "text/html,*/*", "Sec-Fetch-Site": site}
    path = f"{V1}jobs/{server.job}/files/job.log"
    response = server.request("GET", path + "?ticket=1-0", headers=browser)
    target = urljoin("http://lab.test/prefix" + path, response.headers["Location"])
    assert response.status == 303
    assert target == f"http://lab.test/prefix/#job={server.job}&file=job.log"
    for path, more in (V1 + "jobs", {}), ("/assets/absent", {}), ("/", {"Host": "other.test"}):
        response = server.request("GET", path, headers={**browser, **more})
        assert response.status >= 400 and response.data.startswith(b"<!doctype html>")


def test_downloads_take_ranges(server):
    whole, path = server.fetch(server.job), f"{V1}jobs/{server.job}/files/network.h5"
    for text, part in {
        "10-19": whole[10:20],
        "100-": whole[100:],
        "-7": whole[-7:],
        "5-99999999": whole[5:],
    }.items():
        response = server.request("GET", path, headers={"Range": f"bytes={text}"})
        assert (response.status, response.data) == (206, part)
    assert server.request("GET", path, headers={"Range": f"bytes={len(whole)}-"}).status == 416
    assert (
        server.request("GET", path, headers={"Range": "bytes=1-", "If-Range": '"old"'}).data
        == whole
    )


def test_large_and_broken_bodies_leave_nothing(server):
    uploads = server.state / "uploads"
    before = set(uploads.iterdir())
    with server.begin_upload("Content-Length: 102401") as unsent:
        assert b" 413 " in unsent.recv(100)
    assert server.request("POST", V1 + "uploads", iter([b"x" * 60_000] * 2)).status == 413
    assert server.request("POST", V1 + "jobs", headers={"Content-Length": 2**20 + 1}).status == 413
    assert "JSON" in server.ask("POST", "jobs", b"{", 400)
    with server.begin_upload("Content-Length: 1000") as broken:
        broken.sendall(b"half")
        wait_until(lambda: set(uploads.iterdir()) != before)
        assert server.get("jobs")["total"] == 1
    wait_until(lambda: set(uploads.iterdir()) == before)


def test_idle_clients_make_way_and_busy_ones_give_503(tmp_path):
    with Server("--max-connections", 4, state=tmp_path) as server, contextlib.ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(server.connect("GET / HTTP/1.1\r\nHo"))
        assert server.get("jobs")["total"] == 0
        for count in range(1, 5):
            stack.enter_context(server.begin_upload("Content-Length: 9"))
            wait_until(lambda count=count: len(list((tmp_path / "uploads").iterdir())) == count)
        assert "4 connections" in server.get("jobs", status=503)
        stack.close()
        wait_until(lambda: server.request("GET", V1 + "jobs").status == 200)


def test_tls_is_needed_beyond_loopback_and_works(tmp_path):
    refused = kincc(
        "serve", "--state", tmp_path / "s", "--listen", "0.0.0.0", "--port", 0, status=2, timeout=20
    )
    assert "--allow-plain-http" in refused.stderr
    with Server(*make_certificate(tmp_path), state=tmp_path / "s") as server:
        assert "--ca-file" in kincc("jobs", *server.flags, status=1).stderr
        kincc(
            "submit",
            *server.flags,
            "--ca-file",
            tmp_path / "cert",
            "--input",
            MATRIX,
            "--output",
            tmp_path / "n.h5",
        )
        with pytest.raises(ConnectionError):
            server.request("GET", "/healthz")
    kincc("similarity", "--input", MATRIX, "--output", tmp_path / "local.h5")
    assert (tmp_path / "n.h5").read_bytes() == (tmp_path / "local.h5").read_bytes()


def test_a_state_has_one_server_and_a_version(server, tmp_path):
    start = ["serve", "--port", 0, "--state"]
    assert "another kincc serve" in kincc(*start, server.state, status=1, timeout=60).stderr
    with contextlib.closing(sqlite3.connect(tmp_path / "state.db")) as later:
        later.execute("PRAGMA user_version = 99")
    assert "version 99" in kincc(*start, tmp_path, status=1, timeout=60).stderr
