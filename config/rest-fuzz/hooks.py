"""Keeps Schemathesis's calls close to a real site, and counts how far they get."""

import atexit
import collections
import json
import os
import pathlib
import random

import requests
import schemathesis

SITE = (pathlib.Path(__file__).parent / "site.yaml").read_bytes()
EVIDENCE = "suite,bytes,sealNanos,openNanos\nAES-256-GCM,64,900,950\n"
TOPIC = "home/phone/temperature"
# Random names would end most calls at their first check.
PATH = {"environment": "home", "user": "resident", "device": "phone", "channel": "readings", "profile": "esp32",
        "group": "staff", "version": 0, "run": "finished"}
FIELDS = {"environment": "home", "user": "resident", "device": "phone", "profile": "esp32", "topic": TOPIC,
          "payload": "MjEuNQ=="}
# These change nothing that the site needs.
HARMLESS = ("/selections", "/costs", "/preview", "/table", "/seal", "/open", "/listen", "/reports", "/backups")

admin = requests.Session()
admin.trust_env = False
admin.headers["Authorization"] = "Bearer " + os.environ["FUZZ_TOKEN"]
dice = random.Random(os.environ["FUZZ_SEED"])
statuses = collections.defaultdict(collections.Counter)


def call(method, route, **body):
    answer = admin.request(method, f"{os.environ['FUZZ_URL']}/api/v1/{route}", timeout=120, **body)
    assert answer.ok, f"{method} {route} gave {answer.text}"
    return answer


def restore_site(route=""):
    """Puts back what a call on that route may have removed, and with no route everything."""
    if "/channels" in route or "/site" in route:
        for channel in call("GET", "channels").json()["items"]:
            if channel["id"] not in ("readings", "orders"):
                call("DELETE", "channels/" + channel["id"])
    if "/tokens" not in route:
        call("POST", "site?credentials=true", data=SITE)
        # A site file lifts no timed restriction.
        call("PUT", "environments/home/devices/phone", json={"level": "ADMIN"})
        sealed = call("POST", "devices/phone/seal", json={"topic": TOPIC, "payload": FIELDS["payload"]})
        FIELDS["envelope"] = sealed.json()["envelope"]
        PATH["key"] = call("GET", "keys?limit=1").json()["items"][0]["id"]
    if not route or "/devices" in route or "/evidence" in route:
        call("PUT", "devices/phone/evidence", data=EVIDENCE)
        call("PUT", "profiles/esp32/evidence", data=EVIDENCE)
        call("POST", "devices/phone/oscore")
    if not route or "/tokens" in route:
        PATH["token"] = call("POST", "tokens", json={"name": "spare", "scopes": ["read"]}).json()["id"]


@schemathesis.hook
def before_call(context, case, kwargs):
    is_first = not statuses[case.operation.label]
    if is_first or dice.random() < 0.6:
        for name in case.path_parameters or {}:
            case.path_parameters[name] = PATH[name]
    if is_first or dice.random() < 0.4:
        for fields in (case.body, case.query):
            for name in FIELDS.keys() & (fields if isinstance(fields, dict) else ()):
                if name != "environment" or "/selections" not in case.path:
                    fields[name] = FIELDS[name]


@schemathesis.hook
def after_call(context, case, response):
    method = response.request.method
    own_method = method == case.operation.method.upper()
    statuses[case.operation.label][response.status_code if own_method else 0] += 1
    names = case.path_parameters or {}
    hits_site = "/channels" in case.path or all(PATH[name] == value for name, value in names.items())
    if response.status_code < 300 and method != "GET" and hits_site and not case.path.endswith(HARMLESS):
        restore_site(case.path)


@atexit.register
def write_counts():
    pathlib.Path(os.environ["FUZZ_COUNTS"]).write_text(json.dumps(statuses, indent=1))


restore_site()
