// The page of `replay --report`.

import assert from "node:assert/strict";
import { test } from "node:test";

import { AS_TEXT, MARKUP, PHONE, assertNoMarkupRan, assertReadable } from "./support/browser.js";
import { assertShows, openFile } from "./support/browser.js";
import { sim, write } from "./support/programs.js";

write("scenario.json", {
  about: MARKUP,
  cluster: { servers: [{ class: "rs", count: 6 }], regions: 240, settled: true },
  rounds: 12,
  events: [{ at: "10m", restart: { every: "15m", unload: "drain", stop_after: "5m", down_for: "5m" } }],
  assert: [{ policy: "ring", measure: "moves", at_most: 7 }],
});
const results = JSON.parse(
  sim("replay scenario.json --policies none,even-counts,hbase,default --report replay.html --format json"),
);
const chartOf = (page) => page.locator(".chart", { hasText: "Mean of read_peak:" });

test("the pointer and the keyboard give each policy's value at a moment", async (t) => {
  const page = await openFile(t, "replay.html");
  const [chart, plot] = [chartOf(page), chartOf(page).locator(".plot")];
  const valuesAt = (round) =>
    results.policies.map(({ name, series }) => `${name} ${series.read_peak[round].toFixed(3)}×`);
  await plot.hover();
  await assertShows(chart, "time: 30 min", ...valuesAt(6));
  await plot.press("End");
  await plot.press("ArrowLeft");
  await assertShows(chart, "time: 55 min", ...valuesAt(11));
});

test("every policy can be seen, also where lines lie close together", async (t) => {
  const chart = chartOf(await openFile(t, "replay.html"));
  const looks = await chart.locator(".plot path").evaluateAll((paths) =>
    paths.map(getComputedStyle).map((style) => [style.stroke, `${style.strokeDasharray} ${style.strokeWidth}`]),
  );
  for (const aspect of [0, 1]) {
    assert.equal(new Set(looks.map((look) => look[aspect])).size, results.policies.length);
  }
  const heightOfLines = (svg) => svg.getBBox().height / svg.viewBox.baseVal.height;
  assert.ok((await chart.locator(".plot svg").evaluate(heightOfLines)) > 0.6);

  await chart.getByText("Each line on its own scale").click();
  await assertShows(chart.locator(".lanes"), ...results.policies.map(({ name }) => name));
  assert.ok((await chart.locator(".lanes svg").last().evaluate(heightOfLines)) > 0.6);
});

test("a skipped assertion is named, and the scenario's words stay text", async (t) => {
  const page = await openFile(t, "replay.html");
  await assertShows(page.locator("#notes"), "Skipped assertions", "ring: sum of moves is at most 7");
  await assertShows(page.locator("header"), AS_TEXT);
  await assertNoMarkupRan(page);
});

test("it is readable at 390 px", async (t) => {
  await assertReadable(await openFile(t, "replay.html", PHONE));
});
