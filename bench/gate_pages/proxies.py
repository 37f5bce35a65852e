"""What proxies and caches say in a site's place."""

import httpx

from bench.gate_pages.recorder import Recorder
from bench.gate_pages.sandbox import write
from bench.gate_pages.servers import STATUS_LABELS

_NOBODY = "127.0.0.1:8099"  # Nothing listens on this port inside the namespace.


def haproxy(site: Recorder) -> None:
    statuses = [400, 401, 403, 404, 408, 410, 429, 500, 502, 503, 504]
    lines = [f"frontend site\nmode http\ntimeout client 5s\nbind 127.0.0.1:{site.port}"]
    lines += [f"http-request deny deny_status {status} if {{ path /{status} }}" for status in statuses]
    site.start("haproxy", "-db", "-f", write(site.work / "haproxy.cfg", "\n".join(lines) + "\n"))
    for status in statuses:
        site.save(str(status), STATUS_LABELS.get(status, "error"), f"/{status}", status=status)


def privoxy(site: Recorder) -> None:
    actions = write(site.work / "actions", "{+block{Adverts}}\n/private\n")
    settings = f"confdir /etc/privoxy\nlisten-address 127.0.0.1:{site.port}\nactionsfile {actions}\n"
    site.start("privoxy", "--no-daemon", write(site.work / "config", settings))
    site.client = site.enter_context(httpx.Client(proxy=site.url, base_url=f"http://{_NOBODY}"))
    site.save("blocked", "blocked", "/private", status=403)
    site.save("down", "error", "/", status=503)


def varnish(site: Recorder) -> None:
    rules = (
        f'vcl 4.1; backend site {{ .host = "{_NOBODY}"; }}\n'
        'import std; sub vcl_recv { if (req.url != "/") {'
        'return (synth(std.integer(regsub(req.url, "/", ""), 500))); } }\n'
    )
    options = ["-F", "-j", "none", "-T", "none", "-n", f"{site.work}/run", "-a", f"127.0.0.1:{site.port}"]
    site.start("varnishd", *options, "-f", write(site.work / "site.vcl", rules))
    site.save("down", "error", "/", status=503)
    for status in (401, 403, 404, 429):
        site.save(str(status), STATUS_LABELS[status], f"/{status}", status=status)


def tinyproxy(site: Recorder) -> None:
    rules = write(site.work / "filter", "private\n")
    settings = f'Port {site.port}\nListen 127.0.0.1\nFilter "{rules}"\nFilterURLs On\n'
    settings += 'DefaultErrorFile "/usr/share/tinyproxy/default.html"\n'
    site.start("tinyproxy", "-d", "-c", write(site.work / "config", settings))
    site.client = site.enter_context(httpx.Client(proxy=site.url, base_url=f"http://{_NOBODY}"))
    site.save("blocked", "blocked", "/private", status=403)
    site.save("down", "error", "/", status=500)
