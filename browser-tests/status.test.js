// The service's status page, behind TLS and a token.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { AS_TEXT, MARKUP, PHONE, assertNoMarkupRan, assertReadable } from "./support/browser.js";
import { assertScrollersTakeFocus, assertShows, browser, open, rowsOf } from "./support/browser.js";
import { Master, TOKEN, startService } from "./support/service.js";

const service = await startService();
after(() => service.stop());

/** rs1 has 32,000 of 72,000 reads a second: 2.67 times its share. */
const hotSpot = (server) => (server === 1 ? 4000 : 1000);
const even = () => 1000;
/** The certificate is the test's own, which no browser trusts. */
const READER = { ignoreHTTPSErrors: true, httpCredentials: { username: "anyone", password: TOKEN } };

function openStatus(t, cluster, group = "", options = {}) {
  return open(t, `${service.address}?${new URLSearchParams({ cluster, group })}`, { ...READER, ...options });
}

const active = await new Master(service, { cluster_id: "active", group: "web" }, hotSpot).run(6);
await new Master(service, { cluster_id: "active", group: "batch" }, even).run(4);
await new Master(service, { cluster_id: "shadow" }, hotSpot).run(12, { isShadow: true });

test("a browser gives the token as a password, and sees nothing without it", async (t) => {
  for (const [password, status] of [["wrong", 401], [TOKEN, 200]]) {
    const context = await browser.newContext({ ...READER, httpCredentials: { username: "", password } });
    t.after(() => context.close());
    const response = await (await context.newPage()).goto(service.address);
    assert.equal(response.status(), status);
    assert.equal((await response.text()).includes("rs1.example.com"), status === 200);
  }
});

test("it lists each cluster and group, the least well first, and links to them", async (t) => {
  const page = await open(t, service.address, READER);
  assert.deepEqual((await rowsOf(page.locator("#groups"))).map((row) => row.slice(0, 2)), [
    ["Cluster shadow", "Needs attention"],
    ["Cluster active, group batch", "Well"],
    ["Cluster active, group web", "Well"],
  ]);
  await assertShows(page.locator("h1"), "Cluster shadow");
  await page.getByRole("link", { name: "group web" }).click();
  await page.getByRole("heading", { name: "Cluster active, group web" }).waitFor();
});

test("it names the hottest server and its regions", async (t) => {
  const page = await openStatus(t, "shadow");
  await assertShows(page.locator("#health"), "rs1.example.com has 2.67× its share of reads (32,000 a second)");
  await assertShows(page.locator("#busy details").first(), /^rs1.example.com hot/, /r1-\d 4,000 a second 12.5% orders/);
});

test("a round says what moved and why, and what its plan promised against what was measured", async (t) => {
  const page = await openStatus(t, "active", "web");
  const round = page.locator("#rounds tbody tr", { has: page.locator("details") });
  await round.locator("summary").click();
  const [{ region, from, to }, count] = [active.moves[0], active.moves.length];
  const sums = active.servers.map(({ name }) =>
    active.regions.reduce((sum, { server, rate }) => sum + (server === name ? rate : 0), 0),
  );
  const peak = `${(Math.max(...sums) / (72_000 / 6)).toFixed(2)}×`;
  await assertShows(
    round,
    `${count} of ${count}`,
    "rs1.example.com serves 2.7 times its share of reads",
    `${region} of orders: ${from.split(",")[0]} → ${to.split(",")[0]}`,
    `reads ${peak} ${peak}`,
  );
});

test("a promise that the traffic breaks shows as broken", async (t) => {
  const master = await new Master(service, { cluster_id: "surprised" }, even).run(4);
  for (const region of master.regions.slice(0, 8)) region.read_count += 4000 * 300;
  await master.run(1);
  const chart = (await openStatus(t, "surprised")).locator(".chart", { hasText: "Peak of reads" });
  await chart.locator(".plot").press("End");
  await chart.locator(".plot").press("ArrowLeft");
  await assertShows(chart, "measured 3.000×", "promised 1.000×");
});

test("in shadow mode it says what the plans would have done", async (t) => {
  const day = (await openStatus(t, "shadow")).locator("#day");
  await assertShows(day, "12 rounds in 55 min", /would have lowered the peak of reads by 6\d%/, "It was 2.67× on average");
});

test("it says what waits, for how long so far, and until when", async (t) => {
  const master = await new Master(service, { cluster_id: "restarting" }, even).run(4);
  for (const [index, region] of master.regions.slice(-8).entries()) region.server = master.servers[index % 5].name;
  await master.run(2);
  const rows = await rowsOf((await openStatus(t, "restarting")).locator("#waits"));
  const [, soFar, toGo] = rows.find(([what]) => what.startsWith("rs6.example.com was emptied"));
  assert.match(soFar, /^5 min/);
  assert.match(toGo, /min.*, until 00:\d\d:00 UTC$/);
});

test("advice shows, and hostile names and keys stay text", async (t) => {
  const names = { cluster_id: `c${MARKUP}`, group: `&g=#${MARKUP}` };
  const giant = (server, region) => (server === 1 && region === 0 ? 90_000 : 1000);
  await new Master(service, names, giant, { table: MARKUP, start_key: MARKUP, end_key: `z${MARKUP}` }).run(4);
  const page = await openStatus(t, "shadow");
  await page.getByRole("link", { name: `c${AS_TEXT}` }).click();
  await page.getByRole("heading", { name: `Cluster c${AS_TEXT}, group &g=#${AS_TEXT}` }).waitFor();
  await assertShows(page.locator("#notes"), 'Region "r1-0"', "<img src=x", "Split it.");
  const [row] = await rowsOf(page.locator("#busy"));
  assert.deepEqual([row[3], ...row.slice(-2)], [AS_TEXT, AS_TEXT, `z${AS_TEXT}`]);
  await assertNoMarkupRan(page);
});

test("it is readable at 390 px, and its tables take the focus", async (t) => {
  const page = await openStatus(t, "shadow", "", PHONE);
  await assertReadable(page);
  await assertScrollersTakeFocus(page);
});

test("it updates itself and keeps the reader's place, or says that it can't", async (t) => {
  const master = await new Master(service, { cluster_id: "live" }, even).run(3);
  const page = await openStatus(t, "live", "", { hasFakeClock: true });
  await page.locator("#busy summary").nth(1).press("Enter");
  const opened = await page.locator("#busy details").nth(1).getAttribute("id");
  await master.run(1);
  await page.clock.fastForward(15_000);
  await page.getByText("4 rounds in 15 min").waitFor();
  const focused = await page.evaluate(() => document.activeElement.closest("details[open]")?.id);
  assert.equal(focused, opened);

  await service.stop();
  await page.clock.fastForward(15_000);
  await page.getByRole("alert").getByText("this page is out of date").waitFor();
});
