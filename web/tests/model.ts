/** A stand-in for an OpenAI-style server, which replies as a test has scripted. */

import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readBody } from "node:stream/consumers";

/**
 * Words, with pauses where a promise stands, or a call of a tool, made once `after` has settled.
 * `{Kiln.md}` becomes that note's citation.
 */
export type Reply =
  string | (string | Promise<unknown>)[] | { tool: string; with: object; after?: Promise<unknown> };

export class Model {
  /** The body of each request for a reply. */
  readonly requests: string[] = [];
  private readonly replies: Reply[] = [];
  private readonly server = createServer(async (request, response) => {
    if (request.method === "GET")
      response.end(JSON.stringify({ data: [{ id: "potter" }, { id: "glazier" }] }));
    else await this.answer(await readBody(request), response);
  });

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  will(...replies: Reply[]): void {
    this.replies.push(...replies);
  }

  private async answer(body: string, response: ServerResponse): Promise<void> {
    this.requests.push(body);
    const reply = this.replies.shift() ?? "The script has ended.";
    const send = (delta: object, rest = {}, usage?: object) =>
      response.write(`data: ${JSON.stringify({ choices: [{ delta, ...rest }], usage })}\n\n`);
    response.setHeader("content-type", "text/event-stream");
    const isCall = typeof reply === "object" && "tool" in reply;
    if (isCall) {
      await reply.after;
      const call = { name: reply.tool, arguments: JSON.stringify(reply.with) };
      send({ tool_calls: [{ index: 0, id: `call${this.requests.length}`, function: call }] });
    } else {
      for (const part of [reply].flat()) {
        if (typeof part === "string")
          send({ content: part.replace(/\{(.+?\.md.*?)\}/g, (_, place) => cite(body, place)) });
        else await part;
      }
    }
    const usage = { prompt_tokens: Math.round(body.length / 4), completion_tokens: 40 };
    send({}, { finish_reason: isCall ? "tool_calls" : "stop" }, usage);
    response.end("data: [DONE]\n\n");
  }
}

/** The id of the first passage of a note that holds the words after its path. */
function cite(body: string, place: string): string {
  const [, path = "", words = ""] = /(.*\.md) ?(.*)/.exec(place) ?? [];
  const passage = body
    .split(/(?=\[S\d+\] [^[]*?:\d+-\d+\))/)
    .find((source) => /^\[S\d/.test(source) && source.includes(`${path}:`) && source.includes(words));
  return /^\[S\d+\]/.exec(passage ?? "")?.[0] ?? "[S99]";
}

/** A pause in a reply, and the function that ends it. */
export function pause(): [Promise<void>, () => void] {
  let resume = () => {};
  const paused = new Promise<void>((resolve) => {
    resume = resolve;
  });
  return [paused, resume];
}
