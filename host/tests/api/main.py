"""Calls every operation of the server's OpenAPI document with input from Schemathesis. Fails on a 5xx or a panic."""

import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from urllib.parse import quote

import hypothesis
import requests
import schemathesis

import isolation
from portal import PATIENCE_SECONDS, find_initdb, postgres, serve
from values import ENTITY_TYPES, Values

SEED = int(os.environ.get("POSTERN_FUZZ_SEED", 0))
IS_EXPLORING = "POSTERN_FUZZ_CASES" in os.environ
CASES = int(os.environ.get("POSTERN_FUZZ_CASES", 6))
# These would end the tester's own session, or lock it out.
LEFT_OUT = [
    "POST /api/v1/auth/sign-out",
    "POST /api/v1/auth/sign-out-everywhere",
    "POST /api/v1/portal/sign-out",
    "PUT /api/v1/sign-in-settings/requirements",
]
METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]


class Run:
    """One credential's pass over the operations."""

    def __init__(self, portal, credential, name):
        self.portal, self.credential, self.name = portal, credential, name
        self.values = Values(random.Random(), portal.own_names)
        self.has_failed = False
        self.statuses = {}

    def learn_sample(self, operations):
        for kind in ENTITY_TYPES:
            query = {"query_entity_type": kind, "columns": [{"db_id": "entity_id"}], "size": 5}
            page = self.portal.request(self.credential, "POST", "/query/execute", query)
            ids = [row["entity_id"] for row in page.json()["rows"]]
            self.values.learn("", {"entity_type": kind, "entity_id": ids, f"{kind}_id": ids})
        for path in ["/apps/sample_workspace", "/tools/ap_avanan/exceptions"]:
            self.values.learn(path, self.portal.request(self.credential, "GET", path).json())
        for operation in operations:
            if operation.method == "get" and "{" not in operation.path and "openapi" not in operation.path:
                self.learn(operation, requests.get(self.portal.url + operation.path, headers=self.credential))

    def learn(self, operation, response):
        if response.ok and response.headers.get("Content-Type") == "application/json":
            self.values.learn(operation.path, response.json())

    def send(self, operation, generated):
        segments = dict(generated.path_parameters)
        for name in segments:
            if known := self.values.segment(operation.path, name):
                segments[name] = quote(known, safe="")
        query, body = self.values.within(generated.query), self.values.body(operation.path, generated.body)
        case = operation.Case(path_parameters=segments, query=query, body=body, media_type=generated.media_type)
        request = case.as_transport_kwargs(base_url=self.portal.url, headers=self.credential)
        # On a new connection, since the server closes one on which it has refused a body unread.
        response = requests.request(**request, allow_redirects=False, timeout=PATIENCE_SECONDS)
        # What later replies hold depends on how far the server's jobs have got, so no seed would repeat it.
        if IS_EXPLORING:
            self.learn(operation, response)
        faults = self.portal.new_faults()
        if response.status_code >= 500 or faults:
            self.has_failed = True
            sent = f"{operation.method.upper()} {response.request.path_url:.600} {response.request.body!r:.600}"
            print(f"FAILED on {self.name}: {sent}\n{response.status_code} {faults or response.text}\n", flush=True)
        return response.status_code

    def drive(self, operation, cases):
        self.values.random.seed(f"{SEED} {self.name} {operation.label}")
        self.statuses[operation.label] = [self.send(operation, case) for case in cases]
        if not self.portal.request(self.portal.operator, "GET", "/tenant").ok:
            raise RuntimeError(f"{operation.label} has ended the tester's access: add it to LEFT_OUT.")

    def over(self, plan):
        self.learn_sample(operation for operation, _ in plan)
        for operation, cases in plan:
            self.drive(operation, cases)
        refused = [label for label, statuses in self.statuses.items() if min(statuses) >= 400]
        if IS_EXPLORING:
            print(f"{self.name}: always refused:", *refused, sep="\n  ")
        succeeded = len(plan) - len(refused)
        sent = sum(map(len, self.statuses.values()))
        print(f"{self.name}: {sent} requests; {succeeded} of {len(plan)} operations succeeded at least once")
        # Requests that all stop at the first check would test nothing.
        return not self.has_failed and succeeded >= len(plan) / 4


def generate_cases(operation):
    cases = []

    @hypothesis.seed(SEED)
    @hypothesis.settings(
        max_examples=CASES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy())
    def generate(case):
        cases.append(case)

    generate()
    return cases


def make_plan(binary):
    """Each operation with its cases. Deletions come last, so that the others find something to work on."""
    schema = schemathesis.openapi.from_dict(json.loads(subprocess.check_output([binary, "openapi"])))
    schema.config.generation.update(with_security_parameters=False)
    operations = [result.ok() for result in schema.get_all_operations()]
    operations.sort(key=lambda operation: METHODS.index(operation.method.upper()))
    return [(operation, generate_cases(operation)) for operation in operations if operation.label not in LEFT_OUT]


def check(binary, database, coming_plan):
    with postgres() if database == "PostgreSQL" else nullcontext() as url, serve(binary, url) as portal:
        plan = coming_plan.result()
        operator = Run(portal, portal.operator, f"{database}, operator's session")
        if database == "PostgreSQL":
            return operator.over(plan)
        admin = Run(portal, portal.admin, f"{database}, admin's token")
        has_passed = admin.over(plan)
        forbidden = [(operation, cases) for operation, cases in plan if 403 in admin.statuses[operation.label]]
        return operator.over(forbidden) and has_passed


def main(binary):
    isolation.finish()
    databases = ["SQLite", "PostgreSQL"]
    if not find_initdb() and os.environ.get("CI") != "true":
        print(f"SKIPPED: {databases.pop()} is not installed")
    with ThreadPoolExecutor() as pool:
        plan = pool.submit(make_plan, binary)
        checks = [pool.submit(check, binary, database, plan) for database in databases]
    if not all(one.result() for one in checks):
        sys.exit("The API test failed.")


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
