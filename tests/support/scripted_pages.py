"""Pages that only a browser can read, for tests, golden runs and benchmarks.

`serve_scripted_pages(site)` serves them all and returns each one's URL by name. Read correctly, a page has
`fact(name)` in its text. No page has its fact in readable form in the HTML that the server first sends.
"""

import base64
import json
import os
from pathlib import Path

import pytest

LIBRARIES = {
    "react.js": ("node-react", "/usr/share/nodejs/react/umd/react.production.min.js"),
    "react-dom.js": ("node-react-dom", "/usr/share/nodejs/react-dom/umd/react-dom.production.min.js"),
    "vue.js": ("libjs-vue", "/usr/share/javascript/vue/vue.min.js"),
    "jquery.js": ("libjs-jquery", "/usr/share/javascript/jquery/jquery.min.js"),
    "datatables.js": (
        "libjs-jquery-datatables",
        "/usr/share/javascript/jquery-datatables/jquery.dataTables.min.js",
    ),
}

PARAGRAPHS = [
    "A salt marsh is built by the tide, which carries silt up the creeks twice a day and drops it among the "
    "stems of cordgrass, so that the ground rises by a few millimetres in a year.",
    "Glasswort settles the bare mud first. Sea lavender and thrift follow where the water comes less often, "
    "and rushes mark the line that only the highest spring tides reach.",
    "Wardens measure the change with steel pins and a level. Where a sea wall stops the marsh from moving "
    "inland, its seaward edge is worn away faster than its surface can grow.",
]
_FURNITURE = " ".join(
    f"Our {topic} desk answers letters on weekdays, and keeps a reading room that members may visit."
    for topic in ("estuary", "dune", "shingle", "cliff", "harbour", "lagoon")
)


def fact(name):
    return f"The {name.replace('-', ' ')} survey counted {sum(name.encode())} redshank nests."


def paragraphs(name):
    return [*PARAGRAPHS, fact(name)]


def article(name):
    return "<article><h1>Salt marshes</h1>" + "".join(f"<p>{p}</p>" for p in paragraphs(name)) + "</article>"


def page(body, script="", title="Salt marshes"):
    script = f"<script>{script}</script>" if script else ""
    head = f'<head><meta charset="utf-8"><title>{title}</title></head>'
    return f'<!doctype html><html lang="en">{head}<body>{body}{script}</body></html>'


def packed(text):
    """A JavaScript expression for `text` that no extractor can read."""
    return f'atob("{base64.b64encode(text.encode()).decode()}")'


def fill(name, target="document.getElementById('root')"):
    return f"{target}.innerHTML = {packed(article(name))}"


def serve_libraries(site):
    """Real React, Vue and DataTables, from Debian's packages. Without them, CI fails and other runs skip."""
    for name, (package, path) in LIBRARIES.items():
        if not Path(path).exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{package} is not installed")
        site.serve(f"/lib/{name}", Path(path).read_bytes(), content_type="text/javascript")


def react(site, name):
    site.serve(f"/api/{name}", paragraphs(name))
    app = """
    const h = React.createElement;
    function App() {
      const [texts, setTexts] = React.useState(null);
      React.useEffect(() => { fetch(API).then((r) => r.json()).then(setTexts); }, []);
      if (!texts) return h("p", null, "Loading...");
      return h("article", null, h("h1", null, "Salt marshes"), texts.map((t) => h("p", { key: t }, t)));
    }
    ReactDOM.createRoot(document.getElementById("root")).render(h(App));
    """.replace("API", json.dumps(f"/api/{name}"))
    body = (
        '<noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div>'
        '<script src="/lib/react.js"></script><script src="/lib/react-dom.js"></script>'
    )
    return site.serve(f"/{name}", page(body, app))


def vue(site, name):
    site.serve(f"/api/{name}", paragraphs(name))
    app = """
    new Vue({
      el: "#app",
      data: { texts: null },
      template: `<article v-if="texts"><h1>Salt marshes</h1><p v-for="t in texts">{{ t }}</p></article>
                 <p v-else>Loading...</p>`,
      async created() { this.texts = await (await fetch(API)).json(); },
    });
    """.replace("API", json.dumps(f"/api/{name}"))
    return site.serve(f"/{name}", page('<div id="app"></div><script src="/lib/vue.js"></script>', app))


def late(site, name):
    return site.serve(
        f"/{name}", page('<div id="root">Loading...</div>', f"setTimeout(() => {fill(name)}, 2000)")
    )


def late_in_shell(site, name, top="nav", end="footer"):
    """The shell has plenty of text, and nothing says that more is coming."""
    body = f'<{top}>{_FURNITURE}</{top}><div id="slot"></div><{end}>{_FURNITURE}</{end}>'
    script = f"""setTimeout(() => {fill(name, "document.getElementById('slot')")}, 2000)"""
    return site.serve(f"/{name}", page(body, script))


def challenge(site, name, status=403):
    """A wall that sets a cookie and reloads."""
    wall = page(
        '<h1>Checking your browser before accessing this site</h1><form id="challenge-form"></form>',
        f'setTimeout(() => {{ document.cookie = "{name}=cleared"; location.reload(); }}, 1000)',
        title="Just a moment...",
    )

    def answer(exchange):
        if f"{name}=cleared" in exchange.headers.get("Cookie", ""):
            exchange.reply(page(article(name)))
        else:
            exchange.reply(wall, status, headers={"cf-mitigated": "challenge"})

    return site.handle(f"/{name}", answer)


def script_redirect(site, name):
    site.serve(f"/{name}/target", page(article(name)))
    return site.serve(f"/{name}", page("", f'setTimeout(() => location.replace("/{name}/" + "target"), 300)'))


def shadow_dom(site, name):
    """The fact is in a closed root inside an open one, and a paragraph comes through a slot."""
    outer = (
        f"<style>p {{ margin: 1em }}</style><article><h1>Salt marshes</h1><slot></slot><p>{PARAGRAPHS[1]}</p>"
    )
    outer += f"<p>{PARAGRAPHS[2]}</p><marsh-fact></marsh-fact></article>"
    script = f"""
    const define = (tag, mode, html) => customElements.define(tag, class extends HTMLElement {{
      constructor() {{ super(); this.attachShadow({{ mode }}).innerHTML = html; }}
    }});
    define("marsh-fact", "closed", {packed(f"<p>{fact(name)}</p>")});
    define("marsh-page", "open", {packed(outer)});
    document.querySelector("marsh-page").innerHTML = {packed(f"<p>{PARAGRAPHS[0]}</p>")};
    """
    return site.serve(f"/{name}", page("<marsh-page></marsh-page>", script))


def hash_route(site, name):
    """`#/other` shows `fact("other")`."""
    script = f'if (location.hash === "#/marsh") {fill(name)}; else {fill("other")}'
    return site.serve(f"/{name}", page('<div id="root"></div>', script)) + "#/marsh"


def written(site, name):
    """Writes a new document over itself, and never closes it."""
    return site.serve(f"/{name}", page("", f"onload = () => document.write({packed(article(name))})"))


def lazy(site, name):
    """Loads its content when that is scrolled into view."""
    body = '<div style="height: 4000px"></div><div id="root" style="min-height: 9px"></div>'
    script = f"""new IntersectionObserver(([entry], observer) => {{
      if (entry.isIntersecting) {{ observer.disconnect(); {fill(name)}; }}
    }}).observe(document.getElementById("root"))"""
    return site.serve(f"/{name}", page(body, script))


def endless_load(site, name):
    """A script and a request that are never answered, so no load event and no quiet network."""
    site.serve("/never", delay=600)
    body = '<div id="root"></div><script async src="/never?script"></script>'
    return site.serve(f"/{name}", page(body, f'fetch("/never?poll"); {fill(name)}'))


def data_table(site, path, rows, options="{}"):
    """Real DataTables. Row N says `Plot N.`, and the server sends no row in the HTML."""
    site.serve(f"{path}.json", {"data": [[number, f"Plot {number}."] for number in range(1, rows + 1)]})
    body = f"""<main><h1>Plots</h1><p>{PARAGRAPHS[0]}</p>
    <table id="plots"><thead><tr><th>Number</th><th>Name</th></tr></thead></table></main>
    <style>.paginate_button {{ padding: 4px 8px }} .current {{ font-weight: bold }}</style>
    <script src="/lib/jquery.js"></script><script src="/lib/datatables.js"></script>"""
    return site.serve(path, page(body, f"$('#plots').DataTable({{ajax: '{path}.json', ...{options}}})"))


PAGES = {
    maker.__name__.replace("_", "-"): maker
    for maker in (
        react,
        vue,
        late,
        late_in_shell,
        challenge,
        script_redirect,
        shadow_dom,
        hash_route,
        written,
        lazy,
        endless_load,
    )
}


def serve_scripted_pages(site):
    serve_libraries(site)
    return {name: maker(site, name) for name, maker in PAGES.items()}
