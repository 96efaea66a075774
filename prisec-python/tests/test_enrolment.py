import pytest
from support.servers import ROOT, free_port

import prisec
from prisec import Credentials, InvalidInputError, PrisecError, Reason
from prisec._hardware import detect_profile


def invite(home, device="tablet", **fields):
    return home.gateway.call("POST", home.add(device, **{"profile": "auto"} | fields) + "/enrolment")


def test_an_invitation_pins_the_certificate_and_works_once(secure_home, trust, tmp_path):
    invitation = invite(secure_home)["invitation"]
    as_pasted = f' "{invitation[:40]}\n{invitation[40:]}"\u200b'

    prisec.enrol(as_pasted, save_to=tmp_path / "tablet.json")

    with prisec.connect(secure_home.gateway.mqtt, Credentials.load(tmp_path / "tablet.json"), tls=trust) as client:
        client.publish(f"{secure_home.events}/a", "enrolled")
    assert secure_home.gateway.call("GET", f"devices/{secure_home.id('tablet')}")["profileReported"]
    with pytest.raises(PrisecError) as caught:
        prisec.enrol(invitation, save_to=tmp_path / "tablet.json")
    assert caught.value.reason is Reason.LOGIN_REFUSED
    assert Credentials.load(tmp_path / "tablet.json").device == secure_home.id("tablet")


def test_a_failure_before_the_exchange_leaves_the_code_unused(secure_home, trust, tmp_path):
    issued, url = invite(secure_home), secure_home.gateway.rest
    code = issued["code"]

    with pytest.raises(PrisecError, match=r"does not have the fingerprint.*The code is unused"):
        prisec.enrol(issued["invitation"], fingerprint="00" * 32)
    with pytest.raises(PrisecError, match=r"certificate is not trusted.*The code is unused"):
        prisec.enrol(code, url=url)
    with pytest.raises(PrisecError, match=r"nothing answers there.*The code is unused"):
        prisec.enrol(code, url=f"http://127.0.0.1:{free_port()}")
    with pytest.raises(InvalidInputError, match="The code is unused"):
        prisec.enrol(code, url=url, tls=trust, profile={"architecture": "abacus"})
    with pytest.raises(InvalidInputError, match=r"such/folder\.json: expected"):
        prisec.enrol(code, url=url, tls=trust, save_to=tmp_path / "no/such/folder.json")

    assert prisec.enrol(code.lower(), url=url + "/api/v1/", tls=trust).device == secure_home.id("tablet")


def test_the_links_suite_is_one_that_python_has(home):
    issued = invite(home, profile="armv8-no-aes", suites=["LEA-256-GCM", "AES-128-GCM"])
    assert '"AES-128-GCM"' in prisec.enrol(issued["invitation"]).expose_json()

    with pytest.raises(PrisecError, match="The code is unused") as caught:
        prisec.enrol(invite(home, "other", profile="armv8-no-aes", suites=["LEA-256-GCM"])["invitation"])
    assert caught.value.reason is Reason.NO_SUITE


@pytest.mark.parametrize("text", ["7K2M-9QXD", "prisec+https://127.0.0.1/enrol/7K2M-9QXD/abc"])
def test_a_damaged_invitation_is_not_quoted(text):
    with pytest.raises(InvalidInputError, match="invitation") as caught:
        prisec.enrol(text)

    assert "7K2M" not in str(caught.value)


@pytest.mark.parametrize(
    ("board", "machine", "architecture", "aes"),
    [
        ("pi-4", "aarch64", "armv8", False),
        ("pi-4-32-bit", "armv7l", "armv7", False),
        ("pi-5", "aarch64", "armv8", True),
        ("pi-5", "armv7l", "armv8", True),
        ("android-armv7", "armv7l", "armv7", False),
        ("x86-64", "x86_64", "x86-64", True),
        ("x86-64-aes-hidden", "x86_64", "x86-64", False),
    ],
)
def test_hardware_is_detected(tmp_path, board, machine, architecture, aes):
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/cpuinfo").symlink_to(ROOT / f"prisec-core/src/test/resources/cpuinfo/{board}.txt")

    profile = detect_profile(tmp_path, machine)

    assert (profile["architecture"], profile["aesInstructions"], profile["onBattery"]) == (architecture, aes, False)
    assert profile.get("platform") == (f"raspberry-{board[:4]}" if board.startswith("pi") else None)
