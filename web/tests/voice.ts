/** A stand-in for an OpenAI-style speech server. It hums each line, with a pause after it. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

const RATE = 16_000;

export class Voice {
  /** The text of each request. */
  readonly requests: string[] = [];
  /** What the next requests wait for, or the failure that they get. */
  readonly script: (undefined | Promise<unknown> | { status: number; error: object })[] = [];
  /** How many seconds a line takes. */
  seconds = (_line: string): number => 0.4;
  private readonly server = createServer(async (request, response) => {
    const { input } = (await json(request)) as { input: string };
    this.requests.push(input);
    const step = this.script.shift();
    if (step && "status" in step) return void response.writeHead(step.status).end(JSON.stringify(step));
    await step;
    response.end(wave(input.split("\n").flatMap((line) => hum(this.seconds(line)))));
  });

  async start(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}

const hum = (seconds: number): number[] =>
  Array.from({ length: (seconds + 0.4) * RATE }, (_, at) =>
    at < seconds * RATE ? 8000 * Math.sin(at / 10) : 0,
  );

/** Its sizes are the largest there are, as a server that streams writes them. */
function wave(samples: number[]): Buffer {
  const numbers = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const format = numbers(16, 0x1_0001, RATE, 2 * RATE, 0x10_0002);
  const parts = ["RIFF", numbers(-1), "WAVEfmt ", format, "data", numbers(-1)];
  return Buffer.concat([
    ...parts.map((part) => Buffer.from(part)),
    Buffer.from(Int16Array.from(samples).buffer),
  ]);
}
