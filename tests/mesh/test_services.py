"""The mesh's files against what SearXNG, Camofox and Tailscale need. None of this needs Docker."""

import os
import re
import shutil
import stat

import pytest
import yaml

from mesh import releases
from mesh.project import ROOT, MeshError, Project
from tests.support.camofox import store_geoip_database

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
CAMOFOX_IMAGE = re.sub(r"\$\{\w+:-(.*?)\}", r"\1", SERVICES["camofox"]["image"])


def test_every_mounted_file_is_readable_by_all_under_a_strict_umask(tmp_path, monkeypatch):
    checkout, before = tmp_path / "checkout", os.umask(0o077)
    monkeypatch.setattr("mesh.project.ROOT", checkout)
    try:
        for name in ("searxng", "mesh/tailscale", "tier4_camofox/tailscale"):
            (checkout / name).mkdir(parents=True)
            for file in (ROOT / name).iterdir():
                shutil.copyfile(file, checkout / name / file.name)
        Project(tmp_path / "home").prepare()
    finally:
        os.umask(before)
    text = (ROOT / "compose.yaml").read_text() + (ROOT / "tier4_camofox/compose.yaml").read_text()
    sources = re.findall(r'"([^"]+):/[^":]+:ro"', text)
    assert len(sources) >= 3
    for source in sources:
        folder = tmp_path / "home" / re.fullmatch(r"\$\{MESH_HOME.*\}/(.+)", source)[1]
        assert stat.S_IMODE(folder.stat().st_mode) == 0o755
        assert {stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == {0o644}
    assert stat.S_IMODE((tmp_path / "home" / "mesh.env").stat().st_mode) == 0o600


def test_searxng_has_web_engines_to_spare_and_all_are_on():
    settings = yaml.safe_load((ROOT / "searxng/settings.yml").read_text())
    kept = settings["use_default_settings"]["engines"]["keep_only"]
    assert [engine["name"] for engine in settings["engines"] if not engine["disabled"]] == kept
    assert len(kept) >= 5 and not any("wiki" in name for name in kept)


def test_camofox_starts_where_it_cannot_write():
    environment = {name: str(value) for name, value in SERVICES["camofox"]["environment"].items()}
    environment["HOME"] = os.devnull
    store_geoip_database(environment)
    with pytest.raises(OSError):
        store_geoip_database(environment | {"PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD": ""})
    assert int(environment["MAX_OLD_SPACE_SIZE"]) > 128 and int(environment["BROWSER_IDLE_TIMEOUT_MS"])
    assert "ipify" in (ROOT / "docs/privacy.md").read_text()


def test_tier4_needs_no_setting(tmp_path):
    project = Project(tmp_path)
    project.variables.update(MESH_PROFILES="tier4")
    releases._check_choices(project)
    assert ".invalid" not in CAMOFOX_IMAGE and CAMOFOX_IMAGE.endswith("/jo-inc/camofox-browser:1.18.1")


def test_the_documented_tailnet_proxy_is_where_the_sidecar_listens(tmp_path):
    (address,) = re.findall(r"WEBSTACK_TIER4_PROXY_URL=http://(\S+)", (ROOT / "docs/mesh.md").read_text())
    sidecar = SERVICES["tailscale"]
    assert sidecar["environment"]["TS_OUTBOUND_HTTP_PROXY_LISTEN"].endswith(f":+{address}}}")
    assert address.partition(":")[0] in sidecar["networks"]["core"]["aliases"]
    project = Project(tmp_path / "home")
    project.settings.update(WEBSTACK_TIER4_PROXY_URL="http://tailscale:1055")
    with pytest.raises(MeshError, match=address):
        releases._check_choices(project)
