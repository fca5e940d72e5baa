"""A real `postern serve` with the sample tenant, and the credentials to call it."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from glob import glob
from pathlib import Path

import requests

NOBODY = 65534
TENANT = "sample"
PATIENCE_SECONDS = 240


def wait_for(process, log, pattern):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := re.search(pattern, log.read_text(errors="replace"))):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"{process.args[0]} did not start:\n{log.read_text()}")
        time.sleep(0.05)
    return found


@contextmanager
def running(command, log, **options):
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def find_initdb():
    return max(glob("/usr/lib/postgresql/*/bin/initdb"), default=None) or shutil.which("initdb")


@contextmanager
def postgres():
    """Gives the URL of a database whose owner is subject to row-level security."""
    programs = Path(find_initdb()).parent
    with tempfile.TemporaryDirectory(prefix="postern-pg", dir="/tmp") as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:
            os.chown(folder, NOBODY, NOBODY)
            options |= {"user": NOBODY, "group": NOBODY}
        initdb = [programs / "initdb", *"-D data -U root -A trust -E UTF8 --locale=C.UTF-8 --no-sync".split()]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)
        log = Path(folder, "log")
        with running([programs / "postgres", "-D", "data", "-k", folder, "-h", "", "-F"], log, **options) as server:
            wait_for(server, log, "ready to accept connections")
            statements = ["-c", "CREATE ROLE portal LOGIN", "-c", "CREATE DATABASE portal OWNER portal"]
            subprocess.run([programs / "psql", "-Xq", "-h", folder, "-U", "root", *statements, "postgres"], check=True)
            yield f"postgres://localhost/portal?user=portal&host={folder}"


@contextmanager
def serve(binary, database_url):
    with tempfile.TemporaryDirectory(prefix="postern-api") as folder:
        command = [binary, "serve", "--offline", "--sample", "--http", "127.0.0.1:0", "--data", "data"]
        command += ["--database-url", database_url] if database_url else []
        # Nothing else, since a variable could name somebody's real database.
        environment = {name: os.environ[name] for name in ["HOME", "XDG_CACHE_HOME"] if name in os.environ}
        log = Path(folder, "log")
        with running(command, log, cwd=folder, env=environment) as server:
            url, invitation = wait_for(server, log, r"(http://\S+)/setup#(\S+)\n").groups()
            yield Portal(url, invitation, log)


class Portal:
    def __init__(self, url, invitation, log):
        self.url = url
        self.log = log.open(errors="replace")
        account = {"token": invitation, "email": "operator@host.example", "password": "correct horse battery"}
        accepted = self.request({}, "POST", "/auth/invitation/accept", account)
        accepted.raise_for_status()
        session = accepted.json()
        self.operator = {
            "Cookie": accepted.headers["Set-Cookie"].split(";")[0],
            "X-CSRF-Token": session["csrf_token"],
            "X-Postern-Tenant": TENANT,
        }
        token = self.request(self.operator, "POST", "/tokens", {"name": "Tester", "role_id": "admin"}).json()
        self.admin = {"Authorization": f"Bearer {token['token']}"}
        # No request may name these, or it could end the tester's own access.
        self.own_names = {TENANT, session["account"]["id"], token["id"]}
        spare = {"name": "spare", "domains": ["spare.example"], "admin": "admin@spare.example"}
        self.request(self.operator, "POST", "/tenants", spare).raise_for_status()

    def request(self, credential, method, path, body=None):
        url = f"{self.url}/api/v1{path}"
        return requests.request(method, url, headers=credential, json=body, timeout=PATIENCE_SECONDS)

    def new_faults(self):
        """What the server has logged about panics and faults since the last call."""
        return "\n".join(re.findall(r"^\S+ ERROR .*", self.log.read(), re.MULTILINE))
