// Sends turns to the server, with the predicates that the widget's site has set.

import { pause, server } from "./dom.js";

const ATTEMPTS = 3;
const PATIENCE_MS = 45_000;
// A request about a visitor's data reads the server's whole log.
const DATA_PATIENCE_MS = 600_000;
const MOST_TOKENS = 100;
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
    if (!Object.keys(predicates).length) return post("chat", fields);
    const answer = await post("chat", { ...fields, predicates }).catch((error) => {
      // A site's mistake must not silence the chat.
      if (REFUSALS.includes(error.status)) return post("chat", fields);
      throw error;
    });
    // A retry may have got the first attempt's reply, and set nothing.
    if (!isRetry && this.#unsent === predicates) this.#unsent = {};
    return answer;
  }
}

// The answers of "data" or "data/erase", in as few requests as will hold the tokens.
export async function postTokens(route, tokens) {
  const answers = [];
  for (let start = 0; start < tokens.length; start += MOST_TOKENS) {
    answers.push(await post(route, { token: tokens.slice(start, start + MOST_TOKENS).join() }, DATA_PATIENCE_MS));
  }
  return answers;
}

// The request id makes every retry safe: the bot takes the turn once.
async function post(route, fields, patience = PATIENCE_MS) {
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(new URL(route, server), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(fields),
      signal: AbortSignal.timeout(patience),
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
