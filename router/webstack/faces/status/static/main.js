// The token form, and the loop that keeps the figures fresh.

import { ask, hasToken, Latest, signIn, signOut, WrongToken } from "./api.js";
import { byId, fill, prose } from "./dom.js";
import { clock } from "./format.js";
import { stopJobs, watchJobs } from "./jobs.js";
import { showHealth, showStorage } from "./parts.js";
import { showTraffic } from "./traffic.js";
import { clearTrial, setUpTrial } from "./trial.js";

const REFRESH_MS = 30_000;
const refreshes = new Latest();
let timer;

function show(isOpen) {
  byId("door").hidden = isOpen;
  byId("dashboard").hidden = byId("tools").hidden = !isOpen;
  if (isOpen) refresh();
  else byId("token").focus();
}

function lock(message) {
  signOut();
  refreshes.cancel();
  stopJobs();
  clearTrial();
  for (const slot of document.querySelectorAll("[data-slot], #verdict")) slot.replaceChildren();
  fill("door-error", message);
  show(false);
}

async function refresh() {
  clearTimeout(timer);
  if (!hasToken() || document.hidden) return;
  const signal = refreshes.start();
  watchJobs();
  const days = document.querySelector("#period :checked").value / 24;
  try {
    // Each shows as it comes, since a component that is down makes health slow.
    await Promise.all([
      ask(`stats?days=${days}`, { signal }).then((stats) => {
        showTraffic(stats);
        byId("traffic").ariaBusy = false;
      }),
      ask("storage", { signal }).then(showStorage),
      ask("health", { signal }).then(showHealth),
    ]);
    fill("outage");
    fill("updated", `Updated ${clock.format()}`);
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof WrongToken) return lock(error.message);
    fill("outage", prose(`${error.message} This page keeps trying, and what it shows is out of date.`));
    fill("verdict");
  }
  timer = setTimeout(refresh, REFRESH_MS);
}

byId("door").addEventListener("submit", async (event) => {
  event.preventDefault();
  fill("door-error");
  try {
    await signIn(byId("token").value, byId("remember").checked);
    byId("door").reset();
    show(true);
  } catch (error) {
    fill("door-error", prose(error.message));
    byId("token").select();
  }
});
byId("period").addEventListener("change", () => {
  byId("traffic").ariaBusy = true;
  refresh();
});
byId("refresh").addEventListener("click", refresh);
byId("forget").addEventListener("click", () => lock());
document.addEventListener("visibilitychange", refresh);
setUpTrial(refresh);
show(hasToken());
