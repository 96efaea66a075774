"""Files and arguments as people give them. No error quotes a secret."""

import json
import pickle
import ssl
import stat
import traceback

import pytest

import prisec
from prisec import Credentials, InvalidInputError, PrisecError, Reason, Will
from prisec._address import Address
from prisec._settings import Settings
from prisec._topics import TopicFilter, check_topic

FIELDS = {
    "version": 1,
    "device": "phone",
    "number": 3,
    "suite": "AES-128-GCM",
    "upKey": "5ec2e7" + "0" * 26,
    "downKey": "5ec2e7" + "1" * 26,
    "mqttPassword": "5ec2e7",
}
TEXT = json.dumps(FIELDS, indent=2)


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        json.dumps(FIELDS | {"later": [1], "suite": "aes_128_gcm"}).replace("upKey", "up-key").encode(),
    ],
)
def test_credentials_load_however_they_were_saved(tmp_path, saved):
    (tmp_path / "phone.json").write_bytes(saved)

    credentials = Credentials.load(tmp_path / "phone.json")

    assert json.loads(credentials.expose_json()) == FIELDS
    assert repr(credentials) == "<credentials of phone>"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "line 1: it is not JSON"),
        (TEXT[:-8], "line 8: it is not JSON"),
        ("[]", "it is not a JSON object"),
        ('{"status": 401, "detail": "no"}', "this is an error from the gateway"),
        (TEXT.replace('"number": 3', '"number": 3, "Number": 4'), "a field appears twice"),
        (json.dumps(FIELDS | {"version": 2}), "version: a later release"),
        (json.dumps(FIELDS | {"number": "3"}), "number: expected a whole number"),
        (json.dumps(FIELDS | {"device": "a/b"}), "device: it is not"),
        (json.dumps(FIELDS | {"upKey": "5ec2e7"}), "upKey: expected 32 hex digits"),
        (json.dumps(FIELDS | {"mqttPassword": None}), "mqttPassword: it is missing"),
        (
            json.dumps(FIELDS | {"suite": "LEA-256-GCM"}),
            "suite: this client lacks .*LEA-256-GCM.*issue new credentials",
        ),
    ],
)
def test_bad_credentials_name_the_file_and_the_fault(tmp_path, text, fault):
    (tmp_path / "phone.json").write_text(text)

    with pytest.raises(InvalidInputError, match=f"phone.json: {fault}") as caught:
        Credentials.load(tmp_path / "phone.json")

    assert "5ec2e7" not in "".join(traceback.format_exception(caught.value))


def test_saved_credentials_are_private_and_keep_the_earlier_file(tmp_path):
    (path := tmp_path / "phone.json").write_text("older")

    Credentials(TEXT).save(path)

    assert (json.loads(path.read_text()), stat.S_IMODE(path.stat().st_mode)) == (FIELDS, 0o600)
    assert sorted(tmp_path.iterdir()) == [path, tmp_path / "phone.json.old1"]
    assert (tmp_path / "phone.json.old1").read_text() == "older"


@pytest.mark.parametrize(
    ("url", "options", "fault"),
    [
        ("127.0.0.1:1883", {}, "url: expected one of mqtt, mqtts"),
        ("http://127.0.0.1", {}, "url: expected one of"),
        ("mqtt://::1:1883", {}, "url: its host or port"),
        ("mqtt://me:5ec2e7@127.0.0.1", {}, "url: it can have neither a login"),
        ("mqtt://127.0.0.1", {"tls": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}, "tls: mqtt://127.0.0.1:1883 is not TLS"),
        ("coap://127.0.0.1", {"session": "main"}, "session: CoAP has no such thing"),
        ("mqtt://127.0.0.1", {"session": "a b"}, "session: use 1 to 64"),
        ("mqtt://127.0.0.1", {"timeout": 0}, "timeout: expected"),
        ("mqtt://127.0.0.1", {"password": "5ec2e7"}, "password: it needs a username"),
        ("coap://127.0.0.1", {"block_size": 1000}, "block_size: expected"),
    ],
)
def test_bad_options_are_refused_before_connecting(url, options, fault):
    with pytest.raises(InvalidInputError, match=fault) as caught:
        prisec.connect(url, Credentials(TEXT), **options)

    assert "5ec2e7" not in str(caught.value)


def test_arguments_of_the_wrong_type_are_named():
    with pytest.raises(TypeError, match=r"no option 'keepalive'.*keep_alive"):
        prisec.connect("mqtt://127.0.0.1", Credentials(TEXT), keepalive=5)
    with pytest.raises(TypeError, match=r"Credentials\.load"):
        prisec.connect("mqtt://127.0.0.1", "phone.json")
    with pytest.raises(TypeError, match="bytes or a str, not int"):
        Will("a", 21)


@pytest.mark.parametrize("name", prisec.Options.__annotations__)
def test_every_option_checks_its_type_and_takes_none_for_its_default(name):
    with pytest.raises(TypeError, match=f"{name}: expected .*, not list"):
        prisec.connect("mqtt://127.0.0.1", Credentials(TEXT), **{name: []})

    credentials = Credentials(TEXT)
    assert Settings.of("mqtt://127.0.0.1", credentials, {name: None}) == Settings.of(
        "mqtt://127.0.0.1", credentials, {}
    )


def test_text_that_cannot_be_encoded_stays_out_of_the_error():
    with pytest.raises(InvalidInputError, match="lone surrogate") as caught:
        Will("a", "5ec2e7\udc80")

    assert caught.value.__context__ is None


def test_an_address_prints_without_its_query():
    address = Address.parse(" WSS://[::1]/mqtt?token=5ec2e7\n", "wss")

    assert (str(address), address.path) == ("wss://[::1]:443", "/mqtt?token=5ec2e7")
    assert "5ec2e7" not in repr(address)


@pytest.mark.parametrize("topic", ["", "$SYS/a", "a/+", "a#", "a\nb", "a\ud800", "a\U0001ffff", "é" * 513])
def test_what_is_no_topic_is_refused(topic):
    with pytest.raises(InvalidInputError):
        check_topic(topic)


@pytest.mark.parametrize(
    ("topic_filter", "matching", "others"),
    [
        ("a/#", ["a", "a/", "a/b/c"], ["ab", "b/a"]),
        ("#", ["a", "/", "a/b"], []),
        ("+/+", ["a/b", "/", "a/"], ["a", "a/b/c"]),
        ("a.b/(c)", ["a.b/(c)"], ["axb/c", "a.b/(c)\n"]),
    ],
)
def test_filters_match_as_in_mqtt(topic_filter, matching, others):
    assert [topic for topic in matching + others if TopicFilter(topic_filter).matches(topic)] == matching


def test_an_error_crosses_to_another_process():
    error = pickle.loads(pickle.dumps(PrisecError(Reason.DENIED, "why")))

    assert (error.reason, str(error)) == (Reason.DENIED, "why")
