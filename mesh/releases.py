"""Starting and stopping the mesh, and choosing the release that it runs."""

from mesh import images
from mesh.project import MeshError, Project

_CANARY_SERVICES = ("canary", "canary-tier1", "canary-tier3", "canary-tier4")


def up(project: Project, wanted: str = "") -> None:
    """Without `wanted` it keeps the release in use, so that applying a setting cannot undo a rollback."""
    project.prepare()
    _check_choices(project)
    current = project.variables["MESH_TAG"]
    tag = images.provide(project, wanted or current)
    if current and tag != current:
        _switch(project, tag)
    else:
        project.variables.update(MESH_TAG=tag)
        _apply(project)
    _report(project)
    if (checkout := images.checkout_tag()) != tag and not wanted:
        print(f"This checkout differs. `make canary` tries it, and `make up TAG={checkout}` switches to it.")


def up_tier4(project: Project, wanted: str = "") -> None:
    if not project.is_tier4_alone:
        if project.variables["MESH_TAG"]:
            raise MeshError("This checkout runs a whole mesh. Add tier4 to MESH_PROFILES instead.")
        if not project.variables["MESH_WORKER_TOKEN"]:
            raise MeshError(f"Put the router's MESH_WORKER_TOKEN line in {project.variables.path} first.")
        project.variables.update(MESH_ROLE="tier4")
    up(project, wanted)


def down(project: Project) -> None:
    project.require_started()
    project.compose("down", "--remove-orphans")


def canary(project: Project, wanted: str = "") -> None:
    project.require_started()
    if project.is_tier4_alone:
        raise MeshError("A canary needs a router, and this machine runs tier 4 alone.")
    tag = images.provide(project, wanted)
    project.variables.update(MESH_CANARY_TAG=tag)
    try:
        # Its own services only: a setting that waits for `make up` must not restart the stable ones.
        project.start("--no-deps", *(name for name in project.services() if name in _CANARY_SERVICES))
    except MeshError:
        project.compose("logs", "--tail=20", *project.services().keys() & _CANARY_SERVICES, check=False)
        drop_canary(project)
        raise MeshError(f"{tag} did not become healthy, so no canary runs.") from None
    port = project.variables["MESH_CANARY_PORT"] or 8788
    print(f"The canary runs {tag} at http://127.0.0.1:{port}. Its token is MESH_CANARY_TOKEN.")


def drop_canary(project: Project) -> None:
    project.require_started()
    project.variables.update(MESH_CANARY_TAG="")
    _remove_unused(project)


def promote(project: Project) -> None:
    if not (tag := project.variables["MESH_CANARY_TAG"]):
        raise MeshError("There is no canary to promote. Start one with `make canary`.")
    if tag != project.variables["MESH_TAG"]:
        _switch(project, tag)
    drop_canary(project)
    _report(project)


def rollback(project: Project) -> None:
    if not (tag := project.variables["MESH_PREVIOUS_TAG"]):
        raise MeshError("No earlier release ran here. `make up TAG=COMMIT` switches to any commit.")
    _switch(project, images.provide(project, tag), is_rollback=True)
    _report(project)


def _switch(project: Project, tag: str, is_rollback: bool = False) -> None:
    """Goes back by itself if the release does not become healthy."""
    before = {name: project.variables[name] for name in ("MESH_TAG", "MESH_PREVIOUS_TAG")}
    if not project.is_tier4_alone:
        project.compose("stop", "router")  # It drains before its workers are replaced.
    # A second rollback must not bring back the release that the first one left.
    project.variables.update(MESH_TAG=tag, MESH_PREVIOUS_TAG="" if is_rollback else before["MESH_TAG"])
    try:
        _apply(project)
    except MeshError:
        project.variables.update(**before)
        _apply(project)
        raise MeshError(f"{tag} did not become healthy, so {before['MESH_TAG']} runs again.") from None


def _apply(project: Project) -> None:
    try:
        project.start()
    except MeshError:
        for container in project.containers():
            name = container["Config"]["Labels"]["com.docker.compose.service"]
            if container["RestartCount"] or container["State"].get("Health", {}).get("Status") != "healthy":
                project.compose("logs", "--tail=20", name, check=False)
        raise MeshError("The mesh did not become healthy. The lines above say why.") from None
    _remove_unused(project)


def _remove_unused(project: Project) -> None:
    """Compose leaves a service running when its profile is turned off."""
    every_profile = {"COMPOSE_PROFILES": "*"}
    unused = project.services(every_profile).keys() - project.services().keys()
    for names in (unused & {"canary"}, unused - {"canary"}):  # A router drains before its workers stop.
        if names:
            project.compose("rm", "--stop", "--force", *names, variables=every_profile, capture_output=True)


def _check_choices(project: Project) -> None:
    if "tailscale" in project.profiles and not project.variables["MESH_TAILSCALE_KEY"]:
        raise MeshError(
            f"tailscale needs MESH_TAILSCALE_KEY in {project.variables.path}: "
            "an auth key from Tailscale's admin console."
        )
    # That name also stands for the sidecar's address on `outside`, where its proxy does not listen.
    if "//tailscale:" in project.settings["WEBSTACK_TIER4_PROXY_URL"].lower():
        raise MeshError(
            f"Set WEBSTACK_TIER4_PROXY_URL=http://tailscale.core:1055 in {project.settings.path}."
        )


def _report(project: Project) -> None:
    tag, port = project.variables["MESH_TAG"], project.variables["MESH_PORT"] or 8787
    if project.is_tier4_alone:
        print(f"Tier 4 runs {tag}.")
    else:
        print(f"Web Stack runs {tag} at http://127.0.0.1:{port}. `make -s token` prints the token.")
