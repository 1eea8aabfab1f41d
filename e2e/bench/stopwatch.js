() => {
  const quietMs = 250;
  const frame = () => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  const input = () =>
    new Promise((resolve) => {
      for (const type of ["pointerdown", "keydown", "wheel", "hashchange"]) {
        addEventListener(type, (event) => resolve(event.timeStamp), { once: true, capture: true, passive: true });
      }
    });

  async function watch() {
    const watched = () => document.querySelector(stopwatch.watched)?.textContent;
    let [text, shown] = [watched(), 0];
    const start = await input();
    const since = () => performance.now() - start;
    let [changed, firstRows, settled, stall] = [false, 0, 0, 0];
    const changes = new MutationObserver(() => (changed = true));
    changes.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
    for (let last = 0; last - settled < quietMs; ) {
      await frame();
      [stall, last] = [Math.max(stall, since() - last), since()];
      if (changed || !settled || document.querySelector("main")?.ariaBusy !== "false") [changed, settled] = [false, last];
      if (watched() !== text) [text, shown] = [watched(), last];
      if (!firstRows && document.querySelector("main [role=gridcell]")?.textContent) firstRows = last;
    }
    changes.disconnect();
    return { firstRows: firstRows / 1000, settled: settled / 1000, stall: stall / 1000, shown: shown / 1000 };
  }

  const stopwatch = { lap: {}, watched: "title", arm: () => void (stopwatch.lap = watch()) };
  Object.assign(window, { stopwatch });
}
