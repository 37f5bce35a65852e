// Waits for the requests and short timers that began at `since` or later. False if a request outlasts `mostMs`.
async function calm(since, mostMs) {
  const TIMER_MS = 1500; // Longer than a debounce or a retry, and shorter than a notice that fades.
  const state = window[Symbol.for("webstack")];
  const sleep = (ms) => new Promise((wake) => (state?.later ?? setTimeout)(wake, ms));
  if (!state) return sleep(Math.min(mostMs, 600)).then(() => true); // The browser cannot tell.

  const started = performance.now();
  let heardAt = started;
  for (let quiet = 0; quiet < 2; ) {
    // Scroll events and observers run with a frame, but a frame that is out of view is given none.
    await Promise.race([new Promise(requestAnimationFrame), sleep(window === top ? 1000 : 100)]);
    await sleep(0);
    const now = performance.now();
    const asking = [...state.requests].some((request) => request.origin >= since);
    if (now - started > mostMs) return !asking;
    if (asking) heardAt = now;
    const isSoon = (timer) => timer.origin >= since && !timer.repeats && timer.due - heardAt <= TIMER_MS + 100;
    quiet = asking || [...state.timers.values()].some(isSoon) ? 0 : quiet + 1;
  }
  return true;
}
