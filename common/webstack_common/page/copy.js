// The DOM as a reader sees it: shadow trees in place, and `hidden` on whatever a style sheet hides.
// Each frame that was read gives way to a comment with `frameMark` and its number. A frame's own copy is its body.
function copy(frameMark, isFrame, maxChars) {
  const read = window[Symbol.for("webstack.read")];
  const roots = window[Symbol.for("webstack")]?.roots;
  // Nothing loads, runs or upgrades in a document that has no window.
  const inert = document.implementation.createHTMLDocument("");
  const NEVER_SHOWN = "script,style,template,link,meta,title,base,source,track,datalist,rp,area,param";
  const AWAITS_SCROLL = "[data-aos],[data-sr-id],.wow,[class*=reveal],[class*=animate],[class*=fade],.elementor-invisible";

  const IN_A_LINE = "span,small,b,strong,i,em,a,label,time,data";
  const EDGES = /^[\p{Lu}\p{Ll}\p{Nd}]{2}$/u;
  const MAX_ASKED = 5000;
  let asked = 0;
  let lastText = null; // On this line, with its twin.

  function isHidden(element) {
    const style = getComputedStyle(element);
    if (style.display === "none") return true;
    if (style.visibility === "visible" || element.matches(AWAITS_SCROLL)) return false;
    const inherited = element.parentElement && getComputedStyle(element.parentElement).visibility !== "visible";
    return !inherited && ![...element.querySelectorAll("*")].some((e) => getComputedStyle(e).visibility === "visible");
  }

  // A linked sheet's rule that changes what text means is written on the element, where the converter reads it.
  function keepLooks(element, twin) {
    const { textDecorationLine, verticalAlign, listStyleType, unicodeBidi, direction } = getComputedStyle(element);
    if (textDecorationLine === "overline") twin.style.textDecorationLine = "overline";
    if (unicodeBidi === "bidi-override" && direction === "rtl") Object.assign(twin.style, { unicodeBidi, direction });
    if (textDecorationLine.includes("line-through")) twin.style.textDecorationLine = "line-through";
    if (/^su/.test(verticalAlign) && !element.matches("sup,sub")) twin.style.verticalAlign = verticalAlign;
    if (element.matches("ol,ul") && /^(lower|upper|hira|kata)/.test(listStyleType)) twin.style.listStyleType = listStyleType;
    if (element.childElementCount || !element.firstChild || asked++ > MAX_ASKED) return;
    for (const side of ["before", "after"]) {
      const style = getComputedStyle(element, `::${side}`);
      if (!/^"[^"]/.test(style.content) || style.display === "none" || style.visibility !== "visible") continue;
      const font = style.fontFamily === getComputedStyle(element).fontFamily ? "" : ";font:other";
      const notes = `content:${style.content};opacity:${style.opacity};position:${style.position}${font}`;
      twin.setAttribute(`data-webstack-${side}`, notes);
    }
  }

  function boxOf(text, start) {
    const range = document.createRange();
    range.setStart(text, start);
    range.setEnd(text, start + 1);
    return range.getBoundingClientRect();
  }

  // Two texts with no space between them may be drawn apart. A margin on one of them says so.
  function keepGap(text, twin) {
    const [before, twinBefore] = lastText ?? [];
    if (text.length) lastText = [text, twin];
    if (!before || before.parentNode === text.parentNode || !EDGES.test(before.data.at(-1) + text.data[0])) return;
    if (asked++ > MAX_ASKED) return;
    const [left, right] = [boxOf(before, before.length - 1), boxOf(text, 0)];
    const gap = Math.max(right.left - left.right, left.left - right.right);
    if (!left.width || !right.width || (gap < 3 && right.top < left.bottom - 3)) return;
    let [piece, side] = twin.previousSibling ? [twinBefore.parentNode, "marginRight"] : [twin.parentNode, "marginLeft"];
    const outer = (next) => next && !next.contains(side === "marginLeft" ? twinBefore : twin);
    while (outer(piece.parentNode)) piece = piece.parentNode;
    if (piece.style) piece.style[side] = "1em";
  }

  function twinOf(node) {
    if (node.localName !== "frameset") return inert.importNode(node, node.localName === "template");
    return inert.createElement(node === document.body ? "body" : "div"); // A parser drops text in a frameset.
  }

  // What is put into another page must not lean on this one's address, nor bring its styles and metadata.
  function detach(body) {
    for (const element of body.querySelectorAll("script,style,link,meta,title,base")) element.remove();
    for (const name of ["href", "src", "data", "data-src", "poster"]) {
      for (const element of body.querySelectorAll(`[${name}]:not(iframe[srcdoc])`)) {
        try {
          element.setAttribute(name, new URL(element.getAttribute(name), document.baseURI));
        } catch {} // Not an address, or Trusted Types guard it.
      }
    }
    for (const element of body.querySelectorAll("[srcset]")) element.removeAttribute("srcset");
    return body.innerHTML;
  }

  function append(parent, node, judging, inShadow) {
    if (node.nodeType !== Node.ELEMENT_NODE) {
      const twin = parent.appendChild(inert.importNode(node));
      return judging && node.nodeType === Node.TEXT_NODE && keepGap(node, twin);
    }
    if (node.matches("noscript,noframes") || (inShadow && node.localName === "style")) return;
    if (inShadow && node instanceof HTMLSlotElement) {
      return node.assignedNodes({ flatten: true }).forEach((child) => append(parent, child, judging, true));
    }
    if (frameMark && read?.frames?.includes(node)) {
      return parent.append(inert.createComment(frameMark + read.frames.indexOf(node)));
    }
    const twin = parent.appendChild(twinOf(node));
    twin.removeAttribute("data-webstack-target");
    if (node.localName === "input" && node.type === "password") twin.removeAttribute("value");
    if (read?.rows?.has(node)) return read.rows.get(node).forEach((row) => twin.append(inert.importNode(row, true)));
    if (judging && node instanceof HTMLElement && !node.matches(NEVER_SHOWN)) {
      judging = !twin.toggleAttribute("hidden", isHidden(node) || !!read?.notContent?.has(node));
      if (judging) keepLooks(node, twin);
    }
    const breaksLine = !node.matches(IN_A_LINE);
    if (breaksLine) lastText = null;
    const root = node.shadowRoot ?? roots?.get(node);
    for (let child = (root ?? node).firstChild; child; child = child.nextSibling) {
      append(twin, child, judging || node === document.body, inShadow || !!root);
    }
    if (breaksLine) lastText = null;
  }

  function html() {
    const holder = inert.createElement("div");
    if (isFrame) return document.body ? (append(holder, document.body, false, false), detach(holder.firstChild)) : "";
    if (document.documentElement) append(holder, document.documentElement, false, false);
    return "<!DOCTYPE html>" + holder.innerHTML;
  }

  const isHtml = /html/.test(document.contentType);
  // A browser shows plain text and JSON in one <pre>. Anything else that is not HTML is in a viewer.
  const text = isHtml ? html() : (document.querySelector("body > pre")?.textContent ?? null);
  const navigation = performance.getEntriesByType("navigation")[0];
  const failed = !/^https?:/.test(document.URL);
  return {
    url: failed && /^https?:/.test(navigation?.name) ? navigation.name : location.href,
    failed,
    status: navigation?.responseStatus || null,
    content_type: document.contentType,
    parsing: document.readyState === "loading" && !navigation?.domInteractive,
    too_large: text?.length > maxChars,
    // A PDF that is sent as HTML is shown as its own source.
    text: text?.length > maxChars || document.body?.firstChild?.data?.startsWith("%PDF-") ? null : text?.toWellFormed(),
  };
}
