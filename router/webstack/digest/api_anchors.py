"""The part of an API's manual that a viewer's anchor names."""

import re
from urllib.parse import unquote

from webstack.digest.interrupt import checked
from webstack_common.api_files import OPERATION, SCHEMA, TAG, pointer_step

METHOD = "get|put|post|delete|options|head|patch|trace|query"
ROUTE = re.compile(r"[A-Z]+/.*")
_POINTER_TO_ROUTE = re.compile(rf"(?:^|/)paths/([^/]+)/({METHOD})(?:/|$)", re.I)
_ROUTE_IN_ANCHOR = re.compile(rf"(?:^|/)(?=({METHOD})[ /]+(.*))", re.I)
_SCHEMA_IN_ANCHOR = re.compile(r"(?:^|/)(?:models?|schemas?|definitions)[/-]([^/]+)")


def find_in_api(anchors: dict[str, int], fragment: str) -> int | None:
    """The start of what the fragment names, in the forms of Swagger UI, ReDoc, Scalar and JSON Pointer."""
    name = unquote(fragment).strip().lstrip("!/")
    if name in anchors:
        return anchors[name]
    routes = {anchor: at for anchor, at in anchors.items() if ROUTE.fullmatch(anchor)}
    if pointer := _POINTER_TO_ROUTE.search(name):
        return routes.get(pointer[2].upper() + pointer_step(pointer[1]))
    for method, path in _ROUTE_IN_ANCHOR.findall(name):
        if (at := _find(routes, "", f"{method.upper()}/{path}")) is not None:
            return at
    if (schema := _SCHEMA_IN_ANCHOR.search(name)) and (at := _find(anchors, SCHEMA, schema[1])) is not None:
        return at
    steps = name.rstrip("/").split("/")
    if steps[-2:-1] == ["tag"] or (len(steps) == 1 and TAG + name in anchors):
        return _find(anchors, TAG, steps[-1])
    # An id may have slashes in it, and Swagger UI makes one of the method and the path where there is none.
    endings = ["/".join(steps[at:]) for at in range(len(steps))]
    if name.startswith("operations-"):
        endings += [name[dash.end() :] for dash in re.finditer("-", name)]
    tries = [
        (among, kind, ending) for among, kind in ((anchors, OPERATION), (routes, "")) for ending in endings
    ]
    tries.append((anchors, TAG, name))
    return next((at for each in checked(tries) if (at := _find(*each)) is not None), None)


def _find(anchors: dict[str, int], kind: str, name: str) -> int | None:
    """Viewers put an underscore or a dash for each mark, and may change the case."""
    if kind + name in anchors:
        return anchors[kind + name]
    for marks in (r"\W", r"[\W_]+"):
        spelt = re.compile(marks).sub
        fill = "_" if marks == r"\W" else ""
        wanted = spelt(fill, name.casefold())
        for anchor, at in anchors.items():
            if wanted and anchor.startswith(kind) and spelt(fill, anchor[len(kind) :].casefold()) == wanted:
                return at
    return None
