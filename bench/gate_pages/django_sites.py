"""Applications that bring their own templates and translations to Django."""
# ruff: noqa: E501

from bench.gate_pages.recorder import MORE_LANGUAGES, Recorder
from bench.gate_pages.sandbox import run, write
from bench.gate_pages.texts import ARTICLE, HELD_OUT_REPORTS, NOTE, REPORTS, entries

_SETTINGS = """
from pathlib import Path
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, STATIC_URL, SITE_ID = "k", ["*"], "urls", "/static/", 1
HERE = Path(__file__).parent
MEDIA_URL, MEDIA_ROOT = "/media/", HERE
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HERE / "db"}}
INSTALLED_APPS = ["django.contrib." + name for name in
    "admin auth contenttypes sessions messages sites staticfiles humanize flatpages".split()]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.locale.LocaleMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
PROCESSORS = ["django.template.context_processors.request", "django.template.context_processors.i18n",
    "django.contrib.auth.context_processors.auth", "django.contrib.messages.context_processors.messages"]
DIRS = []
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "DIRS": DIRS,
    "OPTIONS": {"context_processors": PROCESSORS}}]
HAYSTACK_CONNECTIONS = {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}}
class NoMigrations(dict):
    __contains__ = lambda self, name: True
    __getitem__ = lambda self, name: None
MIGRATION_MODULES = NoMigrations()
"""
_URLS = """
from django.shortcuts import render
from django.urls import include, path
def page(name, status=200):
    return lambda request: render(request, name, status=status)
"""
_MAIN = """
import os, django
from django.core.management import call_command
os.environ["DJANGO_SETTINGS_MODULE"] = "harbour"
django.setup()
call_command("migrate", run_syncdb=True, skip_checks=True, verbosity=0)
from django.contrib.auth.models import User
keeper = None if User._meta.swapped else User.objects.create(username="keeper")
"""


def _serve(site: Recorder, settings: str, urls: str, content: str = "", environment: str = "django") -> None:
    write(site.work / "harbour.py", _SETTINGS + settings)
    write(site.work / "urls.py", _URLS + urls)
    python = site.program_in(environment, "python")
    run(python, write(site.work / "fill.py", _MAIN + content))
    options = ["--settings=harbour", f"--pythonpath={site.work}", "--noreload", "--skip-checks"]
    site.start(python, "-m", "django", "runserver", f"127.0.0.1:{site.port}", *options)


def allauth(site: Recorder) -> None:
    settings = """
INSTALLED_APPS += ["allauth", "allauth.account", "allauth.socialaccount"]
MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
ACCOUNT_RATE_LIMITS = {"reset_password": "1/h/ip"}"""
    _serve(site, settings, 'urlpatterns = [path("accounts/", include("allauth.urls"))]')
    site.client.post("/accounts/password/reset/", data={"email": "x"})
    for language in MORE_LANGUAGES:
        site.save("login", "login_wall", "/accounts/email/", language)
        site.save("failure", "error", "/accounts/3rdparty/login/error/", language, 401)
        site.save("sent", "content", "/accounts/password/reset/done/", language)
        headers = {"accept-language": language}
        answer = site.client.post("/accounts/password/reset/", data={"email": "x@a.example"}, headers=headers)
        if answer.status_code == 429:
            site.keep("limit", "rate_limit", answer, language, 429)


def rest_framework(site: Recorder) -> None:
    urls = f"""
from rest_framework import exceptions, response, views
class Ferries(views.APIView):
    def get(self, request, name):
        if name == "list":
            return response.Response([{{"route": "north", "note": {NOTE!r}}}])
        raise exceptions.Throttled(30) if name == "Throttled" else getattr(exceptions, name)()
urlpatterns = [path("auth/", include("rest_framework.urls")), path("<name>", Ferries.as_view())]"""
    _serve(site, 'INSTALLED_APPS += ["rest_framework"]', urls)
    for language in MORE_LANGUAGES[::3]:
        site.save("list", "content", "/list", language)
        site.save("login", "login_wall", "/auth/login/", language)
        site.save("missing", "soft_404", "/NotFound", language, 404)
        site.save("limit", "rate_limit", "/Throttled", language, 429)


def wagtail(site: Recorder) -> None:
    settings = """
INSTALLED_APPS += ["taggit", "wagtail"] + ["wagtail." + name for name in "admin users documents images search".split()]
WAGTAIL_SITE_NAME = "Harbour" """
    urls = """
from django.contrib.auth.forms import AuthenticationForm
urlpatterns = [path("admin/", include("wagtail.admin.urls")), path("404", page("wagtailadmin/404.html", 404))]"""
    _serve(site, settings, urls)
    for language in MORE_LANGUAGES:
        site.save("login", "login_wall", "/admin/", language)
        site.save("missing", "soft_404", "/404", language, 404)


def machina(site: Recorder) -> None:
    settings = """
import machina
INSTALLED_APPS += ["mptt", "haystack", "widget_tweaks", "machina"] + ["machina.apps.forum" + name for name in
    ["", "_conversation", "_conversation.forum_attachments", "_conversation.forum_polls", "_feeds",
     "_moderation", "_search", "_tracking", "_member", "_permission"]]
DIRS += [machina.MACHINA_MAIN_TEMPLATE_DIR]
PROCESSORS += ["machina.core.context_processors.metadata"]
MIDDLEWARE += ["machina.apps.forum_permission.middleware.ForumPermissionMiddleware"]
CACHES = dict.fromkeys(["default", "machina_attachments"], {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"})"""
    content = f"""
from django.apps import apps
Forum, Topic, Post = map(apps.get_model, ["forum.Forum", "forum_conversation.Topic", "forum_conversation.Post"])
forum, _ = [Forum.objects.create(name=name, type=0) for name in ("Ferry", "Freight")]
for permission in apps.get_model("forum_permission.ForumPermission").objects.filter(codename__regex="see_f|read_f"):
    apps.get_model("forum_permission.UserForumPermission").objects.create(permission=permission, anonymous_user=True)
for title, text in {[("Tickets", NOTE), *REPORTS]!r}:
    topic = Topic.objects.create(forum=forum, poster=keeper, subject=title, type=0, status=0)
    Post.objects.create(topic=topic, poster=keeper, subject=title, content=text)"""
    _serve(site, settings, 'urlpatterns = [path("", include("machina.urls"))]', content)
    for number, language in enumerate(MORE_LANGUAGES):
        site.save("index", "content", "/", language)
        site.save("forum", "content", "/forum/ferry-1/", language)
        site.save("topic", "content", f"/forum/ferry-1/topic/t-{number % 9 + 1}/", language)
        site.save("empty", "empty", "/forum/freight-2/", language)


def django_wiki(site: Recorder) -> None:
    settings = """
INSTALLED_APPS += ["django_nyt", "mptt", "sekizai", "sorl.thumbnail", "wiki"]
PROCESSORS += ["sekizai.context_processors.sekizai"]
LOGIN_URL = "/_accounts/login/" """
    urls = 'urlpatterns = [path("notify/", include("django_nyt.urls")), path("", include("wiki.urls"))]'
    content = f"""
from wiki.models import URLPath
root = URLPath.create_root(title="Harbour", content={ARTICLE!r})
for number, (title, text) in enumerate({[("Tickets", NOTE), *HELD_OUT_REPORTS]!r}):
    URLPath.create_urlpath(root, f"p{{number}}", title=title, content=text)
URLPath.create_urlpath(root, "crew", title="Crew", content="x", article_kwargs={{"other_read": False}})"""
    _serve(site, settings, urls, content)
    for number, language in enumerate(MORE_LANGUAGES):
        site.save("article", "content", "/", language)
        site.save("note", "content", f"/p{number % 9}/", language)
        site.save("missing", "soft_404", "/lighthouse/lamp/", language, 404)
        site.save("private", "login_wall", "/crew/", language)
        site.save("login", "login_wall", "/_accounts/login/", language)


def oscar(site: Recorder) -> None:
    settings = """
import oscar
from oscar.defaults import *
INSTALLED_APPS = list(dict.fromkeys(INSTALLED_APPS + oscar.INSTALLED_APPS + ["sorl.thumbnail"]))
MIDDLEWARE += ["oscar.apps.basket.middleware.BasketMiddleware"]
PROCESSORS += ["oscar.apps.search.context_processors.search_form", "oscar.core.context_processors.metadata"]
AUTHENTICATION_BACKENDS = ["oscar.apps.customer.auth_backends.EmailBackend"]
HAYSTACK_CONNECTIONS = {"default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": str(HERE / "index")}}"""
    urls = """
from django.apps import apps
urlpatterns = [path(str(status), page(f"oscar/{status}.html", status)) for status in (403, 404, 500)]
urlpatterns += [path("i18n/", include("django.conf.urls.i18n")), path("", include(apps.get_app_config("oscar").urls[0]))]"""
    content = f"""
from oscar.apps.catalogue.models import Category, Product, ProductClass
kind = ProductClass.objects.create(name="Tickets")
Product.objects.create(title="Day ticket", product_class=kind, description={NOTE!r})
Category.add_root(name="Freight")"""
    _serve(site, settings, urls, content)
    for language in MORE_LANGUAGES:
        site.save("product", "content", "/catalogue/day-ticket_1/", language)
        site.save("empty", "empty", "/catalogue/category/freight_1/", language)
        site.save("login", "login_wall", "/accounts/", language)
        for status, label in {403: "blocked", 404: "soft_404", 500: "error"}.items():
            site.save(str(status), label, f"/{status}", language, status)


def spirit(site: Recorder) -> None:
    settings = """
INSTALLED_APPS += ["djconfig", "haystack"] + ["spirit." + name for name in
    "core admin search user user.admin user.auth category category.admin topic topic.admin topic.moderate comment.flag.admin "
    "topic.favorite topic.notification topic.private topic.unread comment "
    "comment.bookmark comment.flag comment.history comment.like comment.poll".split()]
MIDDLEWARE += ["djconfig.middleware.DjConfigMiddleware"]
PROCESSORS += ["djconfig.context_processors.config"]
LOGIN_URL, ST_SITE_URL = "spirit:user:auth:login", "http://localhost/"
CACHES = {name: {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"} for name in ("default", "st_rate_limit")}"""
    content = f"""
from spirit.category.models import Category
from spirit.comment.models import Comment
from spirit.topic.models import Topic
ferry, _ = [Category.objects.create(pk=pk, title=title) for pk, title in [(3, "Ferry"), (4, "Freight")]]
for _, title, text in {entries()!r}:
    topic = Topic.objects.create(user=keeper, category=ferry, title=title)
    Comment.objects.create(user=keeper, topic=topic, comment=text, comment_html=text)"""
    _serve(site, settings, 'urlpatterns = [path("", include("spirit.urls"))]', content, "spirit")
    languages = ["en", "es", "fr", "hu", "it", "lt", "pl", "ru", "sv", "tr", "zh-cn"]
    for number, (name, _, _) in enumerate(entries()):
        site.save(f"{name}-{number}", "content", f"/topic/{number + 1}/", languages[number % len(languages)])
    for language in languages:
        site.save_all(language, front="/", category="/category/3/")
        site.save("login", "login_wall", "/topic/private/", language)
        site.save("empty", "empty", "/category/4/", language)


def helpdesk(site: Recorder) -> None:
    settings = """
INSTALLED_APPS += ["rest_framework", "helpdesk"]
HELPDESK_TEAMS_MODE_ENABLED, LOGIN_URL = False, "/login/" """
    content = f"""
from helpdesk.models import KBCategory, KBItem, Queue
Queue.objects.create(title="Ferry", slug="ferry", allow_public_submission=True)
for number, (_, title, text) in enumerate({entries(held_out=True)!r}):
    topic = KBCategory.objects.create(name=title, title=title, slug=f"p{{number}}", description=text)
    KBItem.objects.create(category=topic, title="Whom do I ask?", question="Whom do I ask?", answer="The harbour office.")"""
    _serve(site, settings, 'urlpatterns = [path("", include("helpdesk.urls"))]', content, "helpdesk")
    languages = ["en", "de", "fr", "es", "ru", "zh-cn", "cs", "fi", "it", "pl", "hu", "sv"]
    for number, (name, _, _) in enumerate(entries(held_out=True)):
        site.save(f"{name}-{number}", "content", f"/kb/p{number}/", languages[number % len(languages)])
    for number, language in enumerate(languages):
        if number % 3 == 0:
            site.save_all(language, front="/", index="/kb/", form="/tickets/submit/")
        site.save("login", "login_wall", "/dashboard/", language)
        site.save("private", "blocked", "/view/?ticket=ferry-99&email=a@harbour.example", language, 403)


def pretalx(site: Recorder) -> None:
    languages = {"en": "en", "de": "de_DE", "fr": "fr_FR", "es": "es", "it": "it", "nl": "nl", "pl": "pl", "cs": "cs", "ja-jp": "ja_JP", "zh-hans": "zh_Hans", "pt-br": "pt_BR", "ar": "ar"}  # fmt: skip
    for folder in languages.values():
        for source in site.folder.glob(f"pretalx/lib/*/*/pretalx/locale/{folder}/*/django.po"):
            run("msgfmt", source, "-o", source.with_suffix(".mo"))
    settings = f"""
import os
os.environ.update(PRETALX_DATA_DIR=str(HERE), PRETALX_SITE_URL="{site.url}", PRETALX_DEBUG="False")
from pretalx.settings import *
STORAGES["staticfiles"]["BACKEND"] = "django.contrib.staticfiles.storage.StaticFilesStorage"
COMPRESS_ENABLED, COMPRESS_OFFLINE, COMPRESS_PRECOMPILERS, VITE_IGNORE = False, False, (), True
Path(HERE, "db").touch()"""
    content = f"""
from django_scopes import scopes_disabled
from pretalx.event.models import Event
with scopes_disabled():
    for number, (_, title, text) in enumerate({entries(late=True)!r}):
        Event.objects.create(name=title, slug=f"p{{number}}", landing_page_text=text, is_public=True, email="a@harbour.example",
            date_from=date(2027, 5, 1), date_to=date(2027, 5, 2), locale_array={",".join(languages)!r})"""
    _serve(site, settings, "", f"from datetime import date{content}", "pretalx")
    for number, (name, _, _) in enumerate(entries(late=True)):
        site.save(f"{name}-{number}", "content", f"/p{number}/", list(languages)[number])
    for number, language in enumerate(languages):
        if number % 3 == 0:
            site.save_all(language, front="/", call="/p0/cfp")
        site.save("login", "login_wall", "/p0/me/submissions/", language)
        site.save("staff", "login_wall", "/orga/event/", language)
        for status, label in {400: "error", 403: "blocked", 404: "soft_404", 500: "error"}.items():
            site.save(f"status{status}", label, f"/{status}", language, status)
