"""Issue trackers, whose real pages are often titled like walls."""

import json

from bench.gate_pages.recorder import MORE_LANGUAGES, Recorder
from bench.gate_pages.sandbox import run, write
from bench.gate_pages.texts import HELD_OUT_POSTS, HELD_OUT_REPORTS, NOTE, entries

_REDMINE = "/usr/share/redmine"
_PROJECTS = """
ActiveRecord::Migration.verbose = false
ActiveRecord::Base.connection.migration_context.migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load("en")
Setting.notified_events = []
ferry, _, _ = [["ferry", true], ["freight", true], ["crew", false]].map do |name, open|
  Project.create!(name: name.capitalize, identifier: name, is_public: open)
end
JSON.parse(File.read(ARGV[0])).each do |title, text|
  Issue.create!(project: ferry, tracker: Tracker.first, author: User.first, subject: title, description: text)
end
"""
_TICKETS = """
import json, sys
from trac.env import Environment
from trac.ticket.model import Ticket
from trac.wiki.model import WikiPage
home = Environment(sys.argv[1])
for number, (_, title, text) in enumerate(json.load(open(sys.argv[2]))):
    ticket, page = Ticket(home), WikiPage(home, f"Post{number}")
    ticket.populate({"summary": title, "description": text, "reporter": "keeper", "status": "new"})
    ticket.insert()
    page.text = f"= {title} =\\n{text}"
    page.save("keeper", "")
"""


def redmine(site: Recorder) -> None:
    database = f"production:\n  adapter: sqlite3\n  database: {site.work}/db\n"
    write("/etc/redmine/default/database.yml", database)
    write("/var/lib/redmine/default/config/database.yml", database)
    write("/var/lib/redmine/default/config/secret_key.txt", "k")
    write(f"{_REDMINE}/Gemfile.local", "gem 'webrick'")
    rails = ["env", "-C", _REDMINE, "RAILS_ENV=production", "SECRET_KEY_BASE=k", "ruby", "bin/rails"]
    issues = write(site.work / "issues.json", json.dumps([("Tickets", NOTE), *HELD_OUT_REPORTS]))
    run(*rails, "runner", write(site.work / "fill.rb", _PROJECTS), issues)
    site.start(*rails, "server", "-u", "webrick", "-b", "127.0.0.1", "-p", str(site.port))
    for number, language in enumerate(MORE_LANGUAGES):
        site.save("issue", "content", f"/issues/{number % 9 + 1}", language)
        site.save("issues", "content", "/projects/ferry/issues", language)
        site.save("missing", "soft_404", "/issues/99", language, 404)
        site.save("login", "login_wall", "/projects/crew", language)
        site.save("empty", "empty", "/projects/freight/news", language)
    site.save("500", "error", "/500.html")


def roundup(site: Recorder) -> None:
    admin = [str(site.program_in("tools", "roundup-admin")), "-i", str(site.work / "ferry")]
    options = f"tracker_web={site.url}/ferry/,mail_domain=harbour.example,mail_host=localhost"
    run(*admin, "install", "classic", "sqlite", f"{options},mail_debug={site.work}/mail")
    run(*admin, "initialise", "a-long-harbour-phrase")
    for number, (title, text) in enumerate([("Tickets", NOTE), *HELD_OUT_REPORTS], 1):
        run(*admin, "create", "msg", f"content={text}", "author=1", "date=.")
        run(*admin, "create", "issue", f"title={title}", f"messages={number}", "priority=3")
    run("chown", "-R", "nobody", site.work)
    server = [str(site.program_in("tools", "roundup-server")), "-n", "127.0.0.1", "-p", str(site.port)]
    site.start(*server, "-u", "nobody", "-t", "none", f"ferry={site.work}/ferry")
    for number, language in enumerate(MORE_LANGUAGES):
        if site.client.get("/ferry/issue1", headers={"accept-language": language}).is_server_error:
            continue  # A broken translation.
        site.save("issue", "content", f"/ferry/issue{number % 9 + 1}", language)
        site.save("missing", "soft_404", "/ferry/issue99", language, 404)
        site.save("private", "login_wall", "/ferry/user1", language)


def trac(site: Recorder) -> None:
    posts, home = entries(held_out=True), site.work / "ferry"
    run(site.program_in("trac", "trac-admin"), home, "initenv", "Harbour", "sqlite:db/trac.db")
    texts = write(site.work / "posts.json", json.dumps(posts))
    run(site.program_in("trac", "python"), write(site.work / "fill.py", _TICKETS), home, texts)
    site.start(site.program_in("trac", "tracd"), "-s", "-b", "127.0.0.1", "-p", str(site.port), home)
    for number, language in enumerate(MORE_LANGUAGES):
        post = number % len(posts)
        site.save(f"{posts[post][0]}-ticket", "content", f"/ticket/{post + 1}", language)
        site.save("wiki", "content", f"/wiki/Post{number % len(HELD_OUT_POSTS)}", language)
        if number % 4 == 0:
            site.save_all(language, front="/", log="/timeline", roadmap="/roadmap", tickets="/report/1")
        site.save("missing", "soft_404", "/wiki/Lighthouse", language, 404)
        site.save("no-ticket", "soft_404", "/ticket/99", language, 404)
        site.save("private", "login_wall", "/newticket", language, 403)
        site.save("failure", "error", "/login", language, 500)
        site.save("empty", "empty", "/search?q=lighthouse", language)
