"""Starts kincc serve or view on a free loopback port, and checks its answers against the API."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import jsonschema
import yaml

from support import KINCC, ROOT

API = yaml.load((ROOT / "src/server/openapi.yaml").read_text(), Loader=yaml.CSafeLoader)
V1 = "/api/v1/"


def check_against_the_api(method, path, status, answer):
    for template, operations in API["paths"].items():
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path) and method in operations:
            responses = operations[method]["responses"]
            response = responses[str(status) if status < 400 else "default"]
            if "$ref" in response:
                response = API["components"]["responses"][response["$ref"].split("/")[-1]]
            schema = response["content"].get("application/json", {}).get("schema", {})
            break
    else:
        schema = {"$ref": "#/components/schemas/Error"}
    jsonschema.Draft202012Validator({**schema, "components": API["components"]}).validate(answer)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return outcome


class Server:
    """A context manager. With no state folder, it is kincc view."""

    def __init__(self, *arguments, state=None, port=0, env=None, launcher=()):
        command = ["serve", "--state", state] if state else ["view", "--no-browser"]
        command += [] if port is None else ["--port", port]
        self.process = subprocess.Popen(
            [*launcher, KINCC, *map(str, [*command, *arguments])],
            stdout=subprocess.PIPE,
            env={**os.environ, **(env or {})},
            text=True,
        )
        self.link = self.process.stdout.readline().strip()
        assert self.link, "the server did not start"
        self.url, _, token = self.link.partition("#token=")
        self.port, self.state = urlsplit(self.url).port, state
        if launcher:  # which may give it a disk of its own
            self.state = state = Path(f"/proc/{self.process.pid}/root{state}")
        self.token = token or (state / "token").read_text().strip()
        self.flags = ["--server", self.url, "--token-file", state and state / "token"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            assert self.stop(signal.SIGTERM) == 0

    def stop(self, how):
        self.process.send_signal(how)
        self.process.stdout.close()
        return self.process.wait(60)

    def request(self, method, path, body=None, headers=None):
        """The response, with its `data`. A header set to None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, path, body, {k: v for k, v in headers.items() if v is not None})
        response = connection.getresponse()
        response.data = response.read()
        connection.close()
        return response

    def ask(self, method, route, body=None, status=200, **query):
        """The answer, or the cause of a refusal."""
        body = json.dumps(body) if isinstance(body, dict) else body
        response = self.request(method, f"{V1}{route}?{urlencode(query)}".rstrip("?"), body)
        assert response.status == status, response.data
        if status == 204:
            return None
        answer = json.loads(response.data)
        check_against_the_api(method.lower(), V1 + route, status, answer)
        return answer["error"]["cause"] if status >= 400 else answer

    def get(self, route, **query):
        return self.ask("GET", route, **query)

    def upload(self, path, name=None):
        return self.ask("POST", "uploads", path.read_bytes(), 201, name=name or path.name)["id"]

    def submit(self, upload, **order):
        return self.ask("POST", "jobs", {"matrix": upload, **order}, 201)["id"]

    def wait(self, job):
        wait_until(lambda: self.get(f"jobs/{job}")["finished"])
        return self.get(f"jobs/{job}")

    def fetch(self, job, name="network.h5"):
        response = self.request("GET", f"{V1}jobs/{job}/files/{name}")
        assert response.status == 200, response.data
        return response.data

    def connect(self, text=""):
        """A bare connection that has sent this much."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=120)
        connection.sendall(text.encode())
        return connection

    def begin_upload(self, header):
        return self.connect(
            f"POST {V1}uploads HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: Bearer {self.token}\r\n{header}\r\n\r\n"
        )


def make_certificate(folder):
    """For 127.0.0.1, signed by itself. Gives the flags that serve it."""
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    make += " -keyout key -out cert -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(make.split(), cwd=folder, capture_output=True, check=True)
    return ["--tls-cert", folder / "cert", "--tls-key", folder / "key"]
