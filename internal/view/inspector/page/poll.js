// poll repeats a job, one run at a time, and returns a function that runs it now. It rests for longer
// after a slow run, so that the page never takes much of a shared store's time.
export function poll(interval, job) {
  let timer, running = false, wanted = false;
  async function run() {
    clearTimeout(timer);
    if (running) {
      wanted = true;
      return;
    }
    running = true;
    const began = performance.now();
    try {
      await job();
    } finally {
      running = false;
      const rest = Math.max(interval * (document.hidden ? 5 : 1), Math.min(4 * (performance.now() - began), 15_000));
      timer = setTimeout(run, wanted ? 0 : rest);
      wanted = false;
    }
  }
  document.addEventListener('visibilitychange', () => document.hidden || run());
  return run;
}
