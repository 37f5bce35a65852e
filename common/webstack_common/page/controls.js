// What an action can use, each with a selector that matches it alone and is likely to do so on the next visit too.
function controls(most) {
  const CONTROL =
    "a[href],button,input:not([type=hidden]),select,textarea,summary,iframe,frame,[contenteditable=''],[contenteditable=true],[onclick]," +
    "a[class],[tabindex='0']:not(div,main,pre,section),[role=button],[role=link],[role=tab],[role=menuitem],[role=checkbox],[role=switch],[role=option],[role=combobox]";
  const BESIDE = "nav,header,footer,aside,[role=navigation]";
  const GENERATED = /\d{4}|[0-9a-f]{8}|[:«]|_r_|auto.?id|^(_|ember|mui-|radix-|ext-)/i;
  const roots = [document];
  for (const root of roots) for (const e of root.querySelectorAll("*")) if (e.shadowRoot) roots.push(e.shadowRoot);
  const everywhere = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  const brief = (text) => (text ?? "").trim().replace(/\s+/g, " ").slice(0, 80).toWellFormed();

  function* names(element) {
    const tag = CSS.escape(element.localName);
    const has = (name) => element.getAttribute(name) && element.getAttribute(name).length < 150 && !/[\n\r]/.test(element.getAttribute(name));
    const attribute = (name) => `[${name}="${element.getAttribute(name).replace(/["\\]/g, "\\$&")}"]`;
    if (has("id") && !GENERATED.test(element.id)) yield `#${CSS.escape(element.getAttribute("id"))}`;
    for (const name of ["name", "data-testid", "aria-label", "href", "placeholder", "title"]) if (has(name)) yield tag + attribute(name);
    if (element.matches("[type=radio],[type=checkbox],button") && has("name") && has("value")) yield tag + attribute("name") + attribute("value");
    for (const name of element.classList) if (!GENERATED.test(name) && !/active|current|focus|hover|open|selected/.test(name)) yield `${tag}.${CSS.escape(name)}`;
    yield tag;
  }

  const known = new Map();
  function selector(element) {
    if (known.has(element)) return known.get(element);
    let found = [...names(element)].find((name) => everywhere(name).length === 1);
    if (!found) {
      const parent = element.parentNode;
      const twins = [...parent.children].filter((e) => e.localName === element.localName);
      const place = twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : "";
      found = `${parent === document ? "" : `${selector(parent.host ?? parent)} > `}${CSS.escape(element.localName)}${place}`;
    }
    known.set(element, found);
    return found;
  }

  function describe(element) {
    const tag = element.localName;
    const isField = element.matches("input:not([type=submit],[type=button],[type=reset]),textarea,select") || element.isContentEditable;
    const named = element.getAttribute("aria-labelledby") && document.getElementById(element.getAttribute("aria-labelledby"));
    const caption = element.labels?.[0] && [...element.labels[0].childNodes].filter((n) => !n.contains(element)).map((n) => n.textContent).join(" ");
    const labels = [!isField && (element.innerText || element.value), element.ariaLabel, named?.innerText, caption, element.placeholder, element.title, element.querySelector("img")?.alt, element.name];
    const kinds = { a: "link", iframe: "frame", frame: "frame", select: tag, textarea: tag, input: isField ? element.type : "button" };
    return {
      kind: kinds[tag] ?? element.role ?? (element.isContentEditable ? "textarea" : "button"),
      label: labels.map((label) => brief(typeof label === "string" ? label : "")).find(Boolean) ?? "",
      selector: selector(element),
      options: tag === "select" ? [...element.options].slice(0, 30).map((option) => brief(option.label)) : [],
      checked: element.matches("input[type=checkbox],input[type=radio]") ? element.checked : element.ariaChecked ? element.ariaChecked === "true" : null,
    };
  }

  const usable = everywhere(CONTROL).filter((element) => {
    const box = element.getBoundingClientRect();
    const isOff = element.matches(":disabled,.disabled,.disabled > *,[aria-disabled=true],[inert] *");
    return box.width > 1 && box.height > 1 && !isOff && element.checkVisibility({ visibilityProperty: true });
  });
  // When there are too many, links go first, and those of menus before the rest.
  const rank = (e) => (!e.matches("a[href]:not([href='#'])") || e.closest("[class*=pagin i]") ? 0 : e.closest(BESIDE) ? 2 : 1);
  const chosen = new Set([...usable].sort((a, b) => rank(a) - rank(b)).slice(0, most));
  return { controls: usable.filter((element) => chosen.has(element)).map(describe), total: usable.length };
}
