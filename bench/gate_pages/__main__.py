"""Have real programs make their own error, login, maintenance and empty pages, and some real ones.

python -m bench.gate_pages FOLDER

It needs root, Debian 12 and micromamba. The programs are unpacked into FOLDER, never installed, and run
in namespaces with no network but loopback. `python -m bench.gate DATA --made FOLDER` judges the pages.
"""

import argparse
import json
import os
import sys
from pathlib import Path

from bench.gate_pages import (
    applications,
    browsers,
    django_sites,
    frameworks,
    portals,
    proxies,
    publishers,
    servers,
    tools,
    trackers,
    wikis,
)
from bench.gate_pages.recorder import Recorder
from bench.gate_pages.sandbox import ENTER, mount_programs, unpack_programs

PROGRAMS = {
    "nginx": servers.nginx,
    "squid": servers.squid,
    "apache": servers.apache,
    "mediawiki": wikis.mediawiki,
    "dokuwiki": wikis.dokuwiki,
    "wordpress": applications.wordpress,
    "phpmyadmin": applications.phpmyadmin,
    "roundcube": applications.roundcube,
    "cgit": applications.cgit,
    "gitea": applications.gitea,
    "tomcat": servers.tomcat,
    "lighttpd": servers.lighttpd,
    "django": frameworks.django,
    "adminer": frameworks.adminer,
    "gitweb": frameworks.gitweb,
    "fossil": frameworks.fossil,
    "allauth": django_sites.allauth,
    "rest_framework": django_sites.rest_framework,
    "wagtail": django_sites.wagtail,
    "machina": django_sites.machina,
    "appbuilder": tools.appbuilder,
    "jupyter": tools.jupyter,
    "datasette": tools.datasette,
    "mkdocs": tools.mkdocs,
    "haproxy": proxies.haproxy,
    "privoxy": proxies.privoxy,
    "cups": tools.cups,
    "redmine": trackers.redmine,
    "roundup": trackers.roundup,
    "django_wiki": django_sites.django_wiki,
    "oscar": django_sites.oscar,
    "ihatemoney": tools.ihatemoney,
    "varnish": proxies.varnish,
    "spirit": django_sites.spirit,
    "otterwiki": publishers.otterwiki,
    "nikola": publishers.nikola,
    "ikiwiki": publishers.ikiwiki,
    "klaus": browsers.klaus,
    "devpi": browsers.devpi,
    "postfixadmin": portals.postfixadmin,
    "tinyproxy": proxies.tinyproxy,
    "trac": trackers.trac,
    "moin": publishers.moin,
    "shaarli": publishers.shaarli,
    "mercurial": browsers.mercurial,
    "simplesamlphp": portals.simplesamlphp,
    "helpdesk": django_sites.helpdesk,
    "pretalx": django_sites.pretalx,
    "pelican": publishers.pelican,
    "bepasty": portals.bepasty,
    "zope": portals.zope,
}
# Each round's programs were chosen before their pages were made, and unseen until the rules were written.
HELD_OUT = {
    **dict.fromkeys(["apache", "dokuwiki", "gitea"], 1),
    **dict.fromkeys(["tomcat", "lighttpd", "django", "adminer", "gitweb", "fossil"], 2),
    **dict.fromkeys(["redmine", "roundup", "django_wiki", "oscar", "ihatemoney", "varnish"], 3),
    **dict.fromkeys(["trac", "moin", "shaarli", "mercurial", "simplesamlphp", "helpdesk"], 4),
    **dict.fromkeys(["pretalx", "pelican", "bepasty", "zope"], 5),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if os.getpid() != 1:  # The first process of the namespaces. All that it starts ends with it.
        unpack_programs(folder)
        os.execvp(ENTER[0], [*ENTER, sys.executable, "-m", "bench.gate_pages", *sys.argv[1:]])
    mount_programs(folder)
    for name in arguments.only:
        with Recorder(name, folder, held_out_round=HELD_OUT.get(name, 0)) as recorder:
            PROGRAMS[name](recorder)
        (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in recorder.rows))
        print(name, len(recorder.rows), flush=True)


if __name__ == "__main__":
    main()
