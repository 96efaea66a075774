import logging
import ssl
import subprocess
import threading

import pytest
from support.home import Home
from support.servers import Gateway, Mosquitto, program, until


@pytest.fixture(scope="session")
def gateway(tmp_path_factory):
    """With the embedded broker."""
    server = Gateway(tmp_path_factory.mktemp("gateway"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """One file with a self-signed certificate for 127.0.0.1 and its key."""
    path = tmp_path_factory.mktemp("tls") / "gateway.pem"
    request = ["req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    names = ["-subj", "/CN=gateway", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [program("openssl"), *request, *names, "-keyout", path, "-out", path], check=True, capture_output=True
    )
    return path


@pytest.fixture(scope="session")
def trust(certificate):
    return ssl.create_default_context(cafile=certificate)


@pytest.fixture(scope="session")
def secure_gateway(tmp_path_factory, certificate, trust):
    server = Gateway(tmp_path_factory.mktemp("secure"), "--tls-cert", certificate, tls=trust)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def mosquitto(tmp_path_factory):
    server = Mosquitto(tmp_path_factory.mktemp("mosquitto"), "max_queued_messages 200\nmax_packet_size 100000")
    yield server
    server.stop()


@pytest.fixture(scope="session")
def outside_gateway(tmp_path_factory, mosquitto):
    server = Gateway(tmp_path_factory.mktemp("outside"), broker=mosquitto.url)
    yield server
    server.stop()


@pytest.fixture
def home(gateway):
    with Home(gateway) as made:
        yield made


@pytest.fixture
def outside_home(outside_gateway):
    with Home(outside_gateway) as made:
        yield made


@pytest.fixture
def secure_home(secure_gateway):
    with Home(secure_gateway) as made:
        yield made


@pytest.fixture(params=["mqtt", "coap"])
def url(request, gateway):
    return getattr(gateway, request.param)


@pytest.fixture(autouse=True)
def _nothing_is_left_behind(caplog):
    yield
    until(lambda: not any(thread.name in ("prisec-network", "prisec-handlers") for thread in threading.enumerate()))
    errors = [record for record in caplog.get_records("call") + caplog.records if record.levelno >= logging.ERROR]
    assert [record.getMessage() for record in errors if "in the handler" not in record.getMessage()] == []
