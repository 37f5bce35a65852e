// What a reader would see now. settle.py has the meaning of each field, and decides whether to wait.
function look(skipMs) {
  const state = window[Symbol.for("webstack")];
  if (skipMs) state?.skip(skipMs);
  const FURNITURE =
    "noscript,nav,header,footer,aside,dialog,[role=navigation],[role=banner],[role=contentinfo],[role=dialog]";
  const MOUNT = "main,[role=main],article,#root,#app,#__next,#__nuxt,#content,#main,app-root";
  const SPINNER =
    "[aria-busy=true],[role=progressbar]:not([aria-valuenow]),[class*=spinner i],[class*=skeleton i],[class*=shimmer i]";
  const WAIT_WORDS = new RegExp(
    "^\\P{L}*(loading|please wait|just a moment|one moment|checking (your|if)|verifying|redirecting|" +
      "making sure|lädt|wird geladen|chargement|cargando|carregando|caricamento|загрузка|(正在)?加载|読み込み中|로딩)",
    "iu",
  );
  const ENOUGH_CHARS = 20000; // Walking the rest of a long page would slow it down.
  const seen = { chars: 0, prose: 0, placeholder: false };

  function visitText(node, inLink) {
    const text = node.data.trim();
    seen.chars += text.length;
    if (inLink) return;
    seen.prose += text.length;
    if (text.length < 100 && WAIT_WORDS.test(text)) seen.placeholder = true;
  }

  function visit(node, inLink) {
    if (node.nodeType === Node.TEXT_NODE) return visitText(node, inLink);
    if (!(node instanceof HTMLElement) || node.matches(FURNITURE)) return;
    if (getComputedStyle(node).display === "none") return;
    const before = seen.chars;
    if (node.matches("iframe,frame,embed,object") && node.clientHeight >= 150) seen.chars++; // Read later.
    const root = node.shadowRoot ?? state?.roots.get(node);
    const slotted = node instanceof HTMLSlotElement && node.assignedNodes();
    for (const child of slotted.length ? slotted : (root ?? node).childNodes) {
      visit(child, inLink || node.localName === "a");
      if (seen.prose > ENOUGH_CHARS) return;
    }
    if (node.matches(SPINNER) || (seen.chars === before && node.matches(MOUNT))) seen.placeholder = true;
  }

  if (document.body) visit(document.body, false);
  if (seen.prose > ENOUGH_CHARS) seen.chars = Math.max(seen.chars, document.body.textContent.length);
  const navigation = performance.getEntriesByType("navigation")[0];
  const refresh = document.querySelector("meta[http-equiv=refresh i]");
  const refreshing = parseFloat(refresh?.getAttribute("content")) <= 10;
  const sheets = () => [...document.querySelectorAll("link[rel~=stylesheet i],style")];
  const isFetched = (sheet) => sheet.localName === "link" || sheet.textContent.includes("@import");
  return {
    ...seen,
    elements: document.getElementsByTagName("*").length,
    document: performance.timeOrigin,
    status: navigation?.responseStatus || null,
    parsing: document.readyState === "loading" && !navigation?.domInteractive, // Not after a late document.write.
    styling: document.readyState !== "complete" && sheets().some(isFetched),
    active: refreshing || !!document.querySelector("script,[onload]") || state?.timers.size > 0,
    working: refreshing || !state || state.timers.size + state.channels.size > 0,
    only_timers: !refreshing && state?.channels.size === 0 && state.requests.size === 0,
  };
}
