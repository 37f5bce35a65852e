# SearXNG for one client, the router. Its secret comes from SEARXNG_SECRET.

# Web engines only, and enough that two still answer while the others are suspended. An encyclopedia
# answers even when every search site refuses us, which would hide the outage. Bing is left out
# because it is reported to answer SearXNG with unrelated pages, and Startpage because of its captcha.
use_default_settings:
  engines:
    keep_only: [brave, duckduckgo, duckduckgo web, google, google cse, qwant]

# Which of them are on by default changes from one build to the next.
engines:
  - {name: brave, disabled: false}
  - {name: duckduckgo, disabled: false}
  - {name: duckduckgo web, disabled: false}
  - {name: google, disabled: false}
  - {name: google cse, disabled: false}
  - {name: qwant, disabled: false}

general:
  enable_metrics: false

search:
  formats: [html, json] # Without json, every call of the router gets a 403.
  autocomplete: ""

server:
  limiter: false # It allows a JSON client four calls an hour.
  public_instance: false
  image_proxy: false

# The default plugins download a list of tracker rules, and the router removes trackers itself.
plugins: {}
