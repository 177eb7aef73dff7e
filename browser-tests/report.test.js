// The page of `plan --report`, used as a reader would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { AS_TEXT, MARKUP, PHONE, assertNoMarkupRan, assertReadable } from "./support/browser.js";
import { assertScrollersTakeFocus, assertShows, openFile, rowsOf } from "./support/browser.js";
import { folder, sim, write } from "./support/programs.js";

sim("generate hotspot --servers 120 --regions 24000 --tables 40 --output hot.json");
const snapshot = JSON.parse(readFileSync(join(folder, "hot.json")));
const hot = report("hot.json", "hot.html");
const lost = report("hot.json --lose-rack /rack001", "lost.html");
const reads = readsByServer([]);
const [hottest, secondHottest] = [...reads.keys()].sort((a, b) => reads.get(b) - reads.get(a));

function report(words, page) {
  return JSON.parse(sim(`plan ${words} --report ${page} --format json`));
}

/** Counted from the snapshot, and not by the code under test. */
function readsByServer(moves) {
  const targets = new Map(moves.map((move) => [move.region, move.to]));
  const sums = new Map();
  for (const region of snapshot.regions) {
    const server = targets.get(region.name) ?? region.server;
    sums.set(server, (sums.get(server) ?? 0) + (region.read_rate ?? 0));
  }
  return sums;
}

const host = (server) => server.split(",")[0];
const amount = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });
const serverName = (n) => `rs${n}.example.com,16020,1734282276573`;

/** Servers from rs1 on, with four regions each. `more` gives a region's other keys. */
function writeCluster(file, count, more) {
  const servers = Array.from({ length: count }, (_, n) => ({ name: serverName(n + 1) }));
  const regions = servers.flatMap(({ name: server }, s) =>
    [0, 1, 2, 3].map((r) => ({ name: `r${s + 1}-${r}`, table: "t", server, ...more(s + 1, r) })),
  );
  write(file, { servers, regions });
}

test("a load's caption names the busiest server of each side, as does the terminal", async (t) => {
  const page = await openFile(t, "hot.html");
  const [before, after] = [hot.before, hot.after].map((score) => score.peaks.read_rate);
  assert.equal(before.server, hottest);
  await assertShows(
    page.locator("#loads figcaption", { hasText: /^\s*Reads/ }),
    `Busiest before: ${host(hottest)} at ${before.ratio.toFixed(2)} times its share (${amount(reads.get(hottest))} a second)`,
    `Busiest after: ${host(after.server)} at ${after.ratio.toFixed(2)} times`,
  );
  assert.match(sim("plan hot.json"), new RegExp(`reads +before +${before.ratio.toFixed(2)} .* ${host(hottest)}\n`));
});

test("the first screen has the hot servers, marked", async (t) => {
  const page = await openFile(t, "hot.html");
  for (const server of [hottest, secondHottest]) {
    const entry = page.locator("#busy summary", { hasText: host(server) });
    const { y, height } = await entry.boundingBox();
    assert.ok(y + height < page.viewportSize().height);
    await assertShows(entry.locator("mark"), "hot");
  }
  const marked = await page.locator("#servers tr.hot td:first-child").allTextContents();
  assert.deepEqual(marked.slice(0, 2), [hottest, secondHottest].map(host));
});

test("each of 1,600 servers has a row, and the hot one in the middle is first", async (t) => {
  writeCluster("wide.json", 1600, (server) => ({ read_rate: server === 800 ? 3000 : 1000 }));
  report("wide.json --max-moves 4", "wide.html");
  const servers = (await openFile(t, "wide.html")).locator("#servers");
  await assertShows(servers.locator("tr.hot").first(), "rs800.example.com");
  await servers.getByText("Show more").click();
  assert.equal(new Set((await rowsOf(servers)).map(([name]) => name)).size, 1600);
});

test("a hot server opens to its regions and their loads", async (t) => {
  const entry = (await openFile(t, "hot.html")).locator("#busy details", { hasText: host(secondHottest) }).first();
  await entry.locator("summary").click();
  const own = snapshot.regions.filter((region) => region.server === secondHottest);
  const busiest = own.sort((a, b) => b.read_rate - a.read_rate).slice(0, 5);
  await assertShows(entry, ...busiest.map((region) => `${region.name} ${amount(region.read_rate)} a second`));
});

test("a region that stays too hot is named, with its keys and the advice", async (t) => {
  const giant = { read_rate: 90_000, start_key: "user-4", end_key: "user-5" };
  writeCluster("giant.json", 10, (server, region) => (server === 3 && region === 0 ? giant : { read_rate: 1000 }));
  report("giant.json", "giant.html");
  const page = await openFile(t, "giant.html");
  await assertShows(page.locator("#busy"), "Region r3-0 alone has more than", /r3-0 90,000 a second .* user-4 user-5/);
  await assertShows(page.locator("#notes"), /Region "r3-0" of t, keys "user-4" to "user-5", .* Split it/);
});

test("a lost rack gets a verdict, and each survivor's load in real units", async (t) => {
  const page = await openFile(t, "lost.html");
  const survivors = snapshot.servers.filter((server) => server.rack !== "/rack001").map(({ name }) => name);
  const after = readsByServer(lost.moves);
  const [was, is] = [reads, after].map((sums) => survivors.reduce((sum, name) => sum + sums.get(name), 0) / 100);
  const rise = Math.round(100 * (is / was - 1));
  await assertShows(page.locator(".lead"), `100 servers that stay has ${rise}% more reads`, "all rules and limits hold");
  await assertShows(page.locator("#what-if"), `Reads: from ${amount(was)} a second to ${amount(is)} a second`);

  const rows = new Map((await rowsOf(page.locator("#servers"))).map((row) => [row[0], row.slice(-3).map(toNumber)]));
  for (const name of survivors) {
    const [before, then] = [reads.get(name), after.get(name)];
    const expected = [before, then, 100 * (then / before - 1)];
    const errors = rows.get(host(name)).map((shown, at) => Math.abs(shown - expected[at]));
    assert.ok(errors[0] < before / 100 && errors[1] < then / 100 && errors[2] <= 0.5, `${name}: ${errors}`);
  }
});

function toNumber(text) {
  return Number(text.replaceAll(",", ""));
}

test("a search for a server finds that server, by any form of its name", async (t) => {
  writeCluster("named.json", 120, (server) => ({ read_rate: server === 12 ? 3000 : 1000, frozen: server === 1 }));
  const { moves } = report("named.json", "named.html");
  const page = await openFile(t, "named.html");
  const find = async (section, text) => {
    await page.locator(`${section} input`).fill(text);
    return rowsOf(page.locator(section));
  };
  for (const text of ["rs1", " RS1 ", "rs1.example.com", "rs1.example.com,16020", serverName(1)]) {
    assert.deepEqual((await find("#servers", text)).map(([name]) => name), ["rs1.example.com"], text);
  }
  assert.equal((await find("#servers", "s11")).length, 11, "a part of a name finds all that have it");
  for (const n of [1, 12]) {
    const touching = moves.filter(({ from, to }) => [from, to].includes(serverName(n)));
    assert.equal(touching.length > 0, n === 12);
    assert.equal((await find("#moves", `rs${n}`)).length, touching.length);
  }
});

test("sorting, copying and downloading take every move, shown or not", async (t) => {
  const page = await openFile(t, "lost.html", { permissions: ["clipboard-read", "clipboard-write"] });
  const moves = page.locator("#moves");
  assert.ok((await rowsOf(moves)).length < lost.moves.length);
  const [download] = await Promise.all([page.waitForEvent("download"), moves.getByText("Download CSV").click()]);
  const lines = readFileSync(await download.path(), "utf8").trimEnd().split("\n").slice(1);
  assert.equal(lines.length, lost.moves.length);
  lost.moves.forEach(({ region, from, to }, at) => {
    assert.ok(lines[at].includes(`,${region},`) && lines[at].includes(`,"${from}","${to}",`), lines[at]);
  });

  const rates = new Map(snapshot.regions.map((region) => [region.name, region.read_rate]));
  const moved = lost.moves.map(({ region }) => region).sort((a, b) => rates.get(b) - rates.get(a));
  await moves.locator("th", { hasText: "Reads a second" }).click();
  assert.equal((await rowsOf(moves))[0][2], moved[0]);
  await moves.locator("button.copy").click();
  await moves.getByText(/^Copied/).waitFor();
  const copied = (await page.evaluate(() => navigator.clipboard.readText())).trimEnd().split("\n").slice(1);
  const cells = copied.map((line) => line.split("\t"));
  assert.deepEqual(cells.map((row) => row[2]).sort(), moved.sort());
  assert.ok(cells.every((row, at) => at === 0 || Number(row.at(-1)) <= Number(cells[at - 1].at(-1))));
});

test("it is readable at 390 px", async (t) => {
  await assertReadable(await openFile(t, "hot.html", PHONE));
});

test("on paper, every server and move has its row", async (t) => {
  const page = await openFile(t, "hot.html", { viewport: { width: 720, height: 1000 } });
  await page.emulateMedia({ media: "print" });
  for (const [section, count] of [["#servers", 120], ["#moves", hot.moves.length]]) {
    const printed = await page.locator(`${section} .scroll`).evaluate((frame) => {
      const { bottom, right } = frame.getBoundingClientRect();
      const boxes = [...frame.querySelectorAll("tbody tr")].map((row) => row.getBoundingClientRect());
      return boxes.filter((box) => box.height > 0 && box.bottom <= bottom + 1 && box.right <= right + 1).length;
    });
    assert.equal(printed, count);
  }
});

test("the keyboard sorts, scrolls and shows more, and never loses its place", async (t) => {
  const page = await openFile(t, "lost.html");
  await assertScrollersTakeFocus(page);
  const moves = page.locator("#moves");
  await moves.getByText("Download CSV").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("PageDown");
  await page.waitForFunction(() => document.activeElement.matches("#moves .scroll") && document.activeElement.scrollTop > 0);
  for (const key of ["Tab", "Enter", "Enter"]) await page.keyboard.press(key);
  assert.equal(toNumber((await rowsOf(moves))[0][0]), lost.moves.length);

  await moves.getByText("Show more").focus();
  for (let shown = 1000; shown < lost.moves.length; shown += 1000) {
    await page.keyboard.press("Enter");
    assert.equal(await page.evaluate(() => document.activeElement.sectionRowIndex), shown);
    await page.keyboard.press("Tab");
  }
  await assertShows(moves.locator("[role=status]"), /^([\d,]+) of \1 moves$/);
});

test("hostile names and keys stay text, on the page and in a spreadsheet", async (t) => {
  const servers = [0, 1, 2].map((n) => ({ name: `${MARKUP}s${n}`, rack: `/${n}${MARKUP}` }));
  const regions = [0, 1, 2, 3, 4, 5].map((n) => ({
    name: `=1+${n}${MARKUP}`,
    table: MARKUP,
    server: servers[0].name,
    start_key: MARKUP,
    end_key: `z${MARKUP}`,
    read_rate: n === 0 ? 90_000 : 1000,
    loads: { [MARKUP]: 1 },
  }));
  write("<img>.json", { servers, regions });
  report("<img>.json", "hostile.html");
  const page = await openFile(t, "hostile.html");
  assert.equal(await page.title(), "Plan for <img>.json");
  await assertNoMarkupRan(page);
  for (const section of ["#busy", "#regions"]) {
    const [row] = await rowsOf(page.locator(section));
    assert.deepEqual([row[0], ...row.slice(-2)], [`=1+0${AS_TEXT}`, AS_TEXT, `z${AS_TEXT}`]);
    assert.ok(row.includes(AS_TEXT) && row.indexOf(AS_TEXT) < row.length - 2, "the table");
  }
  await assertShows(page.locator("#notes"), "<img src=x", "Split it.");
  const button = page.locator("#moves").getByText("Download CSV");
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  assert.match(readFileSync(await download.path(), "utf8").split("\n")[1], /^1,0,"'=1\+/);
});
