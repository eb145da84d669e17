// Sends turns to the server, with the predicates that the widget's site has set.

import { pause, server } from "./dom.js";

const ATTEMPTS = 3;
const PATIENCE_MS = 45_000;
// The statuses with which predicates can be refused.
const REFUSALS = [400, 403, 413];

export class Connection {
  #fields;
  #predicates = {};
  // Those that the client with this token has yet to be given.
  #unsent = {};
  #token;

  // `fields` go with every turn.
  constructor(fields) {
    this.#fields = fields;
  }

  setPredicates(values) {
    Object.assign(this.#predicates, values);
    this.#unsent = { ...this.#unsent, ...values };
  }

  // The answer. An error has the response's `status`, if there was a response.
  async send({ request, text, event }, token, isRetry) {
    if (token !== this.#token) [this.#token, this.#unsent] = [token, { ...this.#predicates }];
    const fields = { ...this.#fields, token, request, input: text, event };
    const predicates = this.#unsent;
    if (!Object.keys(predicates).length) return post(fields);
    const answer = await post({ ...fields, predicates }).catch((error) => {
      // A site's mistake must not silence the chat.
      if (REFUSALS.includes(error.status)) return post(fields);
      throw error;
    });
    // A retry may have got the first attempt's reply, and set nothing.
    if (!isRetry && this.#unsent === predicates) this.#unsent = {};
    return answer;
  }
}

// The request id makes every retry safe: the bot takes the turn once.
async function post(fields) {
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(new URL("chat", server), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(fields),
      signal: AbortSignal.timeout(PATIENCE_MS),
    }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (response?.ok && answer) return answer;
    if (response?.status !== 503 || attempt === ATTEMPTS) {
      const cause = answer?.error?.message ?? "the server cannot be reached";
      console.error(`Dinah: ${cause}`);
      throw Object.assign(new Error(cause), { status: response?.status });
    }
    await pause(1);
  }
}
