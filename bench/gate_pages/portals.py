"""Programs that show a visitor little without a login."""

from bench.gate_pages.recorder import MORE_LANGUAGES, Recorder
from bench.gate_pages.sandbox import run, write
from bench.gate_pages.texts import entries


def postfixadmin(site: Recorder) -> None:
    settings = f"""<?php $CONF['configured'] = true; $CONF['database_type'] = 'sqlite';
        $CONF['database_name'] = '{site.work}/db';"""
    write(site.work / "db", "")
    write("/etc/postfixadmin/dbconfig.inc.php", "<?php")
    for folder in ("/etc", "/usr/share"):
        write(f"{folder}/postfixadmin/config.local.php", settings)
    run("mkdir", "-p", "/usr/share/postfixadmin/templates_c")
    run("php8.2", "-ddisplay_errors=1", "/usr/share/postfixadmin/public/upgrade.php")
    site.start_php("/usr/share/postfixadmin/public")
    for language in MORE_LANGUAGES:
        site.save("login", "login_wall", "/users/login.php", language)


def simplesamlphp(site: Recorder) -> None:
    settings = {
        "baseurlpath": "/",
        "secretsalt": "k",
        "auth.adminpassword": "k",
        "logging.handler": "errorlog",
    }
    lines = "".join(f"$config['{name}'] = '{value}';" for name, value in settings.items())
    lines += "$config['session.cookie.secure'] = $config['showerrors'] = false;"
    write("/var/lib/simplesamlphp/secrets.inc.php", f"<?php {lines}")
    site.start_php("/usr/share/simplesamlphp/www")
    # This version sends its error pages with status 200.
    for language in MORE_LANGUAGES:
        site.save_all(language, front="/module.php/core/frontpage_welcome.php")
        site.save("login", "login_wall", "/module.php/core/login-admin.php?ReturnTo=/", language)
        site.save("missing", "soft_404", "/module.php/core/lighthouse.php", language)
        site.save("bad-request", "error", "/module.php/core/loginuserpass.php", language)
        site.save("disabled", "blocked", "/saml2/idp/metadata.php", language)
        site.save("no-cookie", "consent_wall", "/module.php/core/no_cookie.php", language)


def bepasty(site: Recorder) -> None:
    settings = f"SECRET_KEY='k'\nSITENAME='Harbour'\nSTORAGE_FILESYSTEM_DIRECTORY='{site.work}'\n"
    path = write(site.work / "cfg", f"{settings}DEFAULT_PERMISSIONS='create,read'\n")
    server = site.program_in("zope", "bepasty-server")
    site.start("env", f"BEPASTY_CONFIG={path}", server, "--host", "127.0.0.1", "--port", str(site.port))
    for number, (name, title, text) in enumerate(entries(late=True)):
        answer = site.client.post(
            "/+upload", data={"text": text, "filename": title, "contenttype": "text/plain"}
        )
        site.keep(f"{name}-{number}", "content", answer, "en", 200)
    site.save("missing", "soft_404", "/abcdefgh", status=404)
    site.save("private", "blocked", "/+list", status=403)


def zope(site: Recorder) -> None:
    run(site.program_in("zope", "mkwsgiinstance"), "-d", site.work, "-u", "keeper:k")
    settings = site.work / "etc/zope.ini"
    write(settings, settings.read_text().replace("8080", str(site.port)))
    site.start(site.program_in("zope", "runwsgi"), settings)
    site.save("missing", "soft_404", "/lighthouse", status=404)
    site.save("private", "login_wall", "/manage_main", status=401)
