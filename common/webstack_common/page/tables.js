// Turns the pages of each DataTables table, and keeps their rows for the copy. Returns the rows of each that it left unfinished.
async function tables(calm, mostMs, maxRows, mayTurn) {
  const WRAPPER = ".dataTables_wrapper,.dt-container";
  const PAGER = ".dataTables_paginate,.dt-paging";
  const LENGTH = ".dataTables_length,.dt-length";
  const ONE_PAGES_OWN = `${PAGER},${LENGTH},.dataTables_info,.dt-info,.dataTables_filter,.dt-search`;
  const read = (window[Symbol.for("webstack.read")] ??= {});
  const kept = (read.rows ??= new Map());
  const deadline = performance.now() + mostMs;
  const unfinished = [];

  for (const wrapper of document.querySelectorAll(WRAPPER)) {
    const own = (selector) => [...wrapper.querySelectorAll(selector)].filter((e) => e.closest(WRAPPER) === wrapper);
    const body = () => own("table.dataTable > tbody").find((element) => element.rows.length);
    const current = () => own(`:is(${PAGER}) :is(.current,.active)`)[0];
    const next = () => {
      const button = own(`:is(${PAGER}) .next`)[0] ?? current()?.nextElementSibling;
      return button && !button.closest(".disabled,.ui-state-disabled,[aria-disabled=true]") && button;
    };
    if (!body() || !next()) continue;
    if (!mayTurn) {
      unfinished.push(body().rows.length);
      continue;
    }

    async function redraws(act) {
      const [since, first] = [performance.now(), body().rows[0]];
      const [count, text] = [body().rows.length, first.textContent];
      const changed = () => body() && (body().rows[0] !== first || body().rows.length !== count || first.textContent !== text);
      act();
      if (!changed()) await calm(since, deadline - since);
      return changed();
    }

    const [menu] = own(`:is(${LENGTH}) select`);
    const size = (option) => (+option.value < 0 ? maxRows : +option.value);
    const [longest] = [...(menu?.options ?? [])].sort((a, b) => size(b) - size(a));
    if (longest && !longest.selected) {
      longest.selected = true;
      await redraws(() => menu.dispatchEvent(new Event("change", { bubbles: true })));
    }
    const rows = [];
    let ended = false;
    do {
      for (const row of body()?.rows ?? []) rows.push(row.cloneNode(true));
      ended = !next();
    } while (!ended && rows.length < maxRows && performance.now() < deadline && (await redraws(() => (next().querySelector("a,button") ?? next()).click())));
    if (!body()) continue;
    kept.set(body(), rows.slice(0, maxRows));
    for (const control of own(ONE_PAGES_OWN)) control.style.setProperty("display", "none", "important");
    if (!ended || rows.length > maxRows) unfinished.push(Math.min(rows.length, maxRows));
  }
  return unfinished;
}
