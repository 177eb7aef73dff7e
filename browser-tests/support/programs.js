// The built programs, and a scratch folder to run them in.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const project = fileURLToPath(new URL("../..", import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), "region-balancer-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function program(name) {
  return resolve(project, process.env.CARGO_TARGET_DIR ?? "target", "debug", name);
}

/** Runs `balancer-sim` with the words of `line`, and returns its output. */
export function sim(line) {
  const options = { cwd: folder, encoding: "utf8", maxBuffer: Infinity };
  return execFileSync(program("balancer-sim"), line.split(" "), options);
}

export function write(name, content) {
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
}
