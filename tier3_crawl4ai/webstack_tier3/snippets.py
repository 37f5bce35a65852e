"""Crawl4AI's page scripts, which know some 150 consent vendors and the shapes of overlays."""

from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec


@cache
def consent_finders() -> str:
    """A JavaScript object for consent.js, which runs each script against stand-ins for the page."""
    # `import crawl4ai.js_snippet` would first import the whole package, which takes over three seconds.
    package = find_spec("crawl4ai")
    spec = package and PathFinder.find_spec("js_snippet", package.submodule_search_locations)
    assert spec and spec.loader
    js_snippet = module_from_spec(spec)
    spec.loader.exec_module(js_snippet)

    def finder(name: str) -> str:
        return f"(document, window, setTimeout) => {js_snippet.load_js_script(name).strip().rstrip(';')}"

    return f"{{consent: {finder('remove_consent_popups')}, overlay: {finder('remove_overlay_elements')}}}"
