// A real service on loopback, with TLS and a token, and a master that calls it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import { folder, program, project, write } from "./programs.js";

export const TOKEN = "open:sesame";
const ROUND_SECONDS = 300;

export async function startService() {
  const makeCertificate =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem " +
    "-subj /CN=localhost -addext subjectAltName=DNS:localhost";
  execFileSync("openssl", makeCertificate.split(" "), { cwd: folder, stdio: "pipe" });
  write("token", TOKEN);
  const flags =
    "--listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 --tls-cert cert.pem --tls-key key.pem --token-file token";
  const child = spawn(program("balancer-service"), flags.split(" "), { cwd: folder });
  process.on("exit", () => child.kill());
  const [firstLine] = await once(createInterface(child.stderr), "line");
  const { address, metrics } = JSON.parse(firstLine);

  const file = join(project, "balancer-service/proto/region_balancer/v1/balancer.proto");
  const { Balancer } = grpc.loadPackageDefinition(loadSync(file, { keepCase: true })).region_balancer.v1;
  const trust = grpc.credentials.createSsl(readFileSync(join(folder, "cert.pem")));
  const client = new Balancer(address, trust, { "grpc.ssl_target_name_override": "localhost" });
  const headers = new grpc.Metadata();
  headers.set("authorization", `Bearer ${TOKEN}`);
  return {
    address: `https://${metrics}/`,
    plan: (request) => promisify(client.Plan).call(client, request, headers),
    async stop() {
      client.close();
      if (child.kill()) await once(child, "exit");
    },
  };
}

/** Six servers with eight regions each. `readRate` gets the numbers of a region's first server and of itself. */
export class Master {
  seconds = Date.parse("2027-01-04T00:00:00Z") / 1000;
  servers = [1, 2, 3, 4, 5, 6].map((n) => ({ name: `rs${n}.example.com,16020,1` }));
  moves = [];

  constructor(service, names, readRate, more = {}) {
    Object.assign(this, { service, names });
    this.regions = this.servers.flatMap(({ name: server }, s) =>
      [0, 1, 2, 3, 4, 5, 6, 7].map((r) => {
        const rate = readRate(s + 1, r);
        return { name: `r${s + 1}-${r}`, table: "orders", server, read_count: 1, rate, ...more };
      }),
    );
  }

  /** Asks for plans, five minutes apart. In shadow mode, none of their moves is made. */
  async run(rounds, { isShadow = false } = {}) {
    for (let round = 0; round < rounds; round++) {
      const snapshot = { taken_at: { seconds: this.seconds }, servers: this.servers, regions: this.regions };
      const { moves = [] } = (await this.service.plan({ ...this.names, snapshot })).plan;
      this.moves.push(...moves);
      for (const { region: name, to } of isShadow ? [] : moves) {
        Object.assign(this.regions.find((region) => region.name === name), { server: to, read_count: 0 });
      }
      this.seconds += ROUND_SECONDS;
      for (const region of this.regions) region.read_count += region.rate * ROUND_SECONDS;
    }
    return this;
  }
}
