// Shows a chart's values at the place that the pointer or the arrow keys choose.

/** The place in percent, its name, and each line's value. @typedef {[number, string, string[]]} Reading */

/** @type {WeakMap<Element, Reading[]>} */
const parsed = new WeakMap();

/** @param {Element} chart */
function readingsOf(chart) {
  /** @type {Reading[]} */
  const readings = parsed.get(chart) ?? JSON.parse(chart.querySelector("script")?.text ?? "[]");
  parsed.set(chart, readings);
  return readings;
}

/**
 * Moves the cursor of the plot that `event` happened in, if it happened in one.
 * @param {Event} event
 * @param {(readings: Reading[], shown: number, plot: Element) => number | undefined} choose
 */
function moveCursor(event, choose) {
  const plot = event.target instanceof Element ? event.target.closest(".plot") : null;
  const chart = plot?.closest(".chart");
  if (!plot || !chart) return;
  const readings = readingsOf(chart);
  const chosen = choose(readings, Number(plot.ariaValueNow), plot);
  if (chosen === undefined || readings.length === 0) return;
  const index = Math.max(0, Math.min(chosen, readings.length - 1));
  const [place, moment, values] = readings[index];

  const cursor = plot.querySelector(".cursor");
  cursor?.removeAttribute("hidden");
  cursor?.setAttribute("style", `left:${place}%`);
  chart.querySelector(".moment")?.replaceChildren(`: ${moment}`);
  chart.querySelectorAll(".legend output").forEach((it, line) => it.replaceChildren(values[line]));
  const legend = [...chart.querySelectorAll(".legend li")].map((item) => item.textContent);
  plot.ariaValueMax = `${readings.length - 1}`;
  plot.ariaValueNow = `${index}`;
  plot.ariaValueText = `${moment}: ${legend.join(", ")}`;
}

/** @param {PointerEvent} event */
function followPointer(event) {
  moveCursor(event, (readings, _, plot) => {
    const { left, width } = plot.getBoundingClientRect();
    const place = (100 * (event.clientX - left)) / width;
    const distances = readings.map(([at]) => Math.abs(at - place));
    return distances.indexOf(Math.min(...distances));
  });
}

/** @param {KeyboardEvent} event */
function followKey(event) {
  moveCursor(event, (readings, shown) => {
    const leap = Math.ceil(readings.length / 10);
    const target = {
      ArrowLeft: shown - 1,
      ArrowRight: shown + 1,
      PageDown: shown - leap,
      PageUp: shown + leap,
      Home: 0,
      End: readings.length,
    }[event.key];
    if (target !== undefined) event.preventDefault();
    return target;
  });
}

// On the document, so that charts which a refresh brings work too.
document.addEventListener("pointermove", followPointer);
document.addEventListener("pointerdown", followPointer);
document.addEventListener("keydown", followKey);
document.addEventListener("focusin", (event) => moveCursor(event, (_, shown) => shown));
