// Crawl jobs and their progress, asked for often while one runs.

import { ask, Latest } from "./api.js";
import { bar } from "./charts.js";
import { el, empty, fill, folded, prose } from "./dom.js";
import { clock, count, counted } from "./format.js";

const TONES = { running: "good", paused: "warn", completed: "quiet", failed: "bad", cancelled: "quiet" };
const RUNNING_MS = 2000;
const MOST_JOBS = 5;
const asks = new Latest();
let timer;

const isUnfinished = ({ status }) => status === "running" || status === "paused";

export function stopJobs() {
  clearTimeout(timer);
  asks.cancel();
}

export async function watchJobs() {
  clearTimeout(timer);
  const signal = asks.start();
  try {
    const { jobs } = await ask("crawl", { signal });
    const ordered = [...jobs.filter(isUnfinished), ...jobs.filter((job) => !isUnfinished(job))];
    const none = empty(prose("None. `webstack crawl URL --out FOLDER` starts one."));
    fill("jobs", jobs.length ? folded(ordered, MOST_JOBS, (some) => el("ul", some.map(row))) : none);
    if (jobs.some(isUnfinished) && !document.hidden) timer = setTimeout(watchJobs, RUNNING_MS);
  } catch (error) {
    if (!signal.aborted) fill("jobs", empty(prose(error.message)));
  }
}

function row(job) {
  const pages = isUnfinished(job) ? `${count(job.pages)} of ${counted(job.total, "page")}` : counted(job.pages, "page");
  const facts = [
    `Started ${clock.format(new Date(job.created_at))}`,
    job.errors > 0 && counted(job.errors, "error"),
    job.seconds_left > 0 && `about ${counted(Math.ceil(job.seconds_left / 60), "minute")} left`,
    job.changes && ["new", "changed", "gone"].map((kind) => `${count(job.changes[kind])} ${kind}`).join(", "),
    job.id,
  ];
  const trouble = job.message ?? job.error?.message;
  return el(
    "li.component",
    el("strong", job.site ?? "A list"),
    el(`span.state.${TONES[job.status]}`, job.status),
    el(
      "div",
      el("ul", bar("Read", pages, job.total ? job.pages / job.total : 0)),
      el("p.note", facts.filter(Boolean).join(" · ")),
      trouble && el("p", prose(trouble)),
    ),
  );
}
