"""Debian's web programs, unpacked into a folder and laid over the system for one process tree."""

import subprocess
import sys
from pathlib import Path

ENTER = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
WORK = Path("/mnt")
"""In memory, and seen only inside the namespaces."""

_PACKAGES = """nginx squid squid-langpack apache2 mediawiki dokuwiki wordpress wordpress-l10n
    wordpress-theme-twentytwentyone wordpress-theme-twentytwentythree phpmyadmin roundcube-core
    roundcube-sqlite3 cgit mariadb-server php-cli php-sqlite3 php-mysql php-mbstring php-xml php-intl
    tomcat10 lighttpd python3-django adminer gitweb libcgi-pm-perl fossil
    haproxy privoxy varnish cups-daemon cups-core-drivers cups cups-server-common redmine redmine-sqlite
    simplesamlphp shaarli mercurial ikiwiki postfixadmin tinyproxy gettext"""
# One environment for each set, since their pins disagree.
_ENVIRONMENTS = {
    "django": "django-allauth djangorestframework wagtail django-machina django-oscar wiki whoosh",
    "tools": "roundup flask-appbuilder jupyter-server datasette mkdocs-material",
    "ihatemoney": "ihatemoney",
    "trac": "trac babel setuptools<80 klaus nikola jinja2 devpi-web",
    "helpdesk": "django-helpdesk",
    "spirit": "django-spirit setuptools<80",
    "otterwiki": "otterwiki",
    "moin": "moin>=2.0.0b1",
    "pretalx": "pretalx",
    "zope": "zope[wsgi] pelican markdown bepasty",
}
_PHP_EXTENSIONS = """gettext pdo mysqlnd ctype curl xml dom fileinfo iconv intl mbstring mysqli pdo_sqlite
    phar posix simplexml sqlite3 tokenizer xmlreader xmlwriter"""


def run(*command: str | Path, cwd: Path | None = None) -> None:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout[-1500:]}{done.stderr[-1500:]}")


def write(path: str | Path, text: str) -> Path:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return Path(path)


def unpack_programs(folder: Path) -> None:
    if not (folder / "root").exists():
        (folder / "debs/partial").mkdir(parents=True, exist_ok=True)
        options = [
            "-y",
            "--download-only",
            "--no-install-recommends",
            f"-oDir::Cache::archives={folder}/debs",
        ]
        run("apt-get", "install", *options, *_PACKAGES.split())
        for package in sorted((folder / "debs").glob("*.deb")):
            run("dpkg", "--extract", package, folder / "root")
    if not (folder / "conda").exists():
        run("micromamba", "create", "-y", "-p", folder / "conda", "-c", "conda-forge", "gitea")
    for name, packages in _ENVIRONMENTS.items():
        if not (folder / name).exists():
            run(sys.executable, "-m", "venv", "--without-pip", folder / name)
            pip = [sys.executable, "-m", "pip", "--python", str(folder / name / "bin/python")]
            run(*pip, "install", "--no-compile", *packages.split())


def mount_programs(folder: Path) -> None:
    run("ip", "link", "set", "lo", "up")
    run("mount", "-t", "tmpfs", "tmpfs", WORK)
    for name in ("usr", "etc", "var"):
        upper, work = WORK / f"{name}.upper", WORK / f"{name}.work"
        upper.mkdir()
        work.mkdir()
        layers = f"lowerdir={folder}/root/{name}:/{name},upperdir={upper},workdir={work}"
        run("mount", "-t", "overlay", "overlay", "-o", layers, f"/{name}")
    # What the packages' own install scripts would have done.
    write("/etc/ld.so.conf.d/unpacked.conf", f"{folder}/root/lib/x86_64-linux-gnu\n")
    run("ldconfig")
    extensions = "".join(f"extension={name}\n" for name in _PHP_EXTENSIONS.split())
    settings = "zend_extension=opcache\nopcache.enable_cli=1\nopcache.revalidate_freq=0\ndisplay_errors=0\n"
    write("/etc/php/8.2/cli/php.ini", f"{extensions}{settings}opcache.file_update_protection=60\n")
