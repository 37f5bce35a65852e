import secrets

import pytest

from mesh.project import require_engine
from tests.mesh.containers import machine
from tests.mesh.containers.harness import Mesh
from tests.mesh.containers.machine import run
from tests.support.programs import free_port


@pytest.fixture(scope="session")
def name():
    """Starts the name of every container, network, volume and image of this run."""
    require_engine()
    machine.provide_compose()
    machine.provide_base_image()
    name = f"webstack-test-{secrets.token_hex(4)}"
    yield name
    if images := run("docker", "images", "--format={{.Repository}}:{{.Tag}}", f"{name}-*").split():
        run("docker", "rmi", *images)


@pytest.fixture(scope="session")
def mesh(name, tmp_path_factory):
    """Tests share it, and each leaves it running."""
    machine.build_stand_ins(f"{name}-stand-ins:test")
    with Mesh(tmp_path_factory.mktemp("mesh"), name, "compose.override.yaml") as mesh:
        mesh.variables.update(
            TEST_BASE_IMAGE=machine.BASE_IMAGE,
            MESH_IMAGES=name,
            MESH_PROFILES="tier4",
            MESH_PORT=str(free_port()),
            MESH_CANARY_PORT=str(free_port()),
        )
        mesh.prepare()
        mesh.settings.update(WEBSTACK_LOG_LEVEL="debug", WEBSTACK_RENDER_SECONDS="60")
        mesh.start_with_web()
        yield mesh


@pytest.fixture
def router(mesh):
    return mesh.router().wait_until_well()


@pytest.fixture
def shared_store(mesh):
    """The cache moves to Valkey, by the line that docs/mesh.md gives."""
    with mesh.changed(mesh.settings, WEBSTACK_STORE_URL="valkey://:${MESH_VALKEY_PASSWORD}@valkey:6379/0"):
        yield
