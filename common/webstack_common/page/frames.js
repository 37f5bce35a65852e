// The frames that hold content, which are kept in order for the copy. Adverts and widgets are marked as hidden.
function frames(rules, maxFrames) {
  const state = window[Symbol.for("webstack")];
  const read = (window[Symbol.for("webstack.read")] ??= {});
  const [widget, media] = [rules.widget_url, rules.media_url].map((pattern) => new RegExp(pattern, "i"));
  const all = (root) =>
    [...root.querySelectorAll("*")].flatMap((e) => {
      const shadow = e.shadowRoot ?? state?.roots.get(e);
      return shadow ? all(shadow) : e.matches("iframe,frame,object[type='text/html'],embed[type='text/html']") ? [e] : [];
    });

  read.frames = [];
  read.notContent = new Set();
  for (const frame of all(document)) {
    const box = frame.getBoundingClientRect();
    const isSeen = frame.checkVisibility({ visibilityProperty: true }) && box.width >= rules.min_width && box.height >= rules.min_height;
    const isFloating = getComputedStyle(frame).position === "fixed" && box.width < innerWidth / 2;
    const isAdvertSized = rules.advert_sizes.includes(`${frame.clientWidth}x${frame.clientHeight}`) && frame.hasAttribute("width");
    const url = frame.src ?? frame.data;
    if (!isSeen || isFloating || isAdvertSized || frame.closest(rules.beside_content) || widget.test(url)) read.notContent.add(frame);
    else if (!media.test(url) && read.frames.length < maxFrames) read.frames.push(frame);
  }
  return read.frames.map((frame) => {
    frame.loading = "eager";
    return { url: frame.src ?? frame.data, runs_scripts: !frame.hasAttribute("sandbox") || frame.sandbox.contains("allow-scripts") };
  });
}
