"""The translations that web software ships, as pairs of an English string and what it became."""

import gettext
import json
import struct
import sys
import zipfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from lxml import etree

from bench.gate_pages.sandbox import run

# None of these is a program that bench.gate_pages held out last. One of those is built on Django, so its own
# catalogues are left out too. The handbook gives prose.
DEBIAN = """chromium-l10n epiphany-browser-data liblemonldap-ng-portal-perl mediawiki php-horde-core
    php-symfony-security-core phpmyadmin python3-django-horizon python3-django-hyperkitty sympa tt-rss
    wordpress-l10n debian-handbook""".split()  # noqa: SIM905
PYPI = """askbot ckan django-allauth django-axes django-cms django-recaptcha djangorestframework
    flask-security indico invenio-theme mezzanine plone.app.locales pretix wagtail weblate
    django-machina django-oscar flask-appbuilder ihatemoney wiki django-helpdesk trac
    """.split()  # noqa: SIM905

Pair = tuple[str, str]


def unpack_catalogues(folder: Path) -> None:
    """Nothing is installed or run."""
    for name in DEBIAN + PYPI:
        if (folder / name).exists():
            continue
        downloads = folder / "downloads" / name
        downloads.mkdir(parents=True, exist_ok=True)
        if name in DEBIAN:
            run("apt-get", "download", name, cwd=downloads)
            run("dpkg", "--extract", next(downloads.glob("*.deb")), folder / name)
        else:
            options = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
            run(sys.executable, "-m", "pip", "download", *options, name, cwd=downloads)
            with zipfile.ZipFile(next(downloads.glob("*.whl"))) as wheel:
                wheel.extractall(folder / name, [file for file in wheel.namelist() if file.endswith(".mo")])


def read_pairs(program: Path) -> Iterator[Pair]:
    for file in sorted(program.rglob("*.mo")):
        yield from _gettext(file)
    for file in sorted(program.rglob("en.json")):
        yield from _keyed(file)
    for file in sorted(program.rglob("*.xlf")):
        for unit in etree.parse(file).iterfind(".//{*}trans-unit"):
            yield unit.findtext("{*}source", ""), unit.findtext("{*}target", "")
    for file in program.rglob("en-GB.pak"):
        english = _pak(file)
        for other in sorted(file.parent.glob("*.pak")):
            if "_" not in other.name:  # Variants by gender.
                yield from ((english[key], text) for key, text in _pak(other).items() if key in english)


def _gettext(file: Path) -> Iterator[Pair]:
    try:
        with file.open("rb") as stream:
            messages = vars(gettext.GNUTranslations(stream))["_catalog"]
    except (OSError, ValueError, LookupError):  # A few have a broken header.
        return
    for key, text in messages.items():
        if key and isinstance(key, str):
            yield key.rpartition("\x04")[2], text


def _keyed(file: Path) -> Iterator[Pair]:
    english = json.loads(file.read_bytes())
    for other in sorted(file.parent.glob("*.json")):
        if other.stem != "qqq":  # MediaWiki's notes for translators.
            for key, text in json.loads(other.read_bytes()).items():
                if isinstance(text, str) and isinstance(english.get(key), str):
                    yield english[key], text


def _pak(file: Path) -> dict[int, str]:
    """Version 5 of Chromium's resource format: a header, then ids with offsets."""
    data = file.read_bytes()
    (count,) = struct.unpack_from("<H", data, 8)
    entries = struct.iter_unpack("<HI", data[12 : 12 + 6 * (count + 1)])
    return {key: data[start:end].decode(errors="replace") for (key, start), (_, end) in pairwise(entries)}
