// What the browser keeps for one bot: the visitor's token, the conversation and the switches.

import { server } from "./dom.js";

const VERSION = 1;
const KEPT_TURNS = 100;

export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Memory {
  #key;
  #state = { version: VERSION, token: randomId(), turns: [], switches: {} };
  #stored = true;

  constructor(bot) {
    this.#key = `dinah ${server} ${bot}`;
    this.#load();
  }

  get token() {
    this.#load();
    return this.#state.token;
  }

  get turns() {
    return this.#state.turns;
  }

  get switches() {
    return this.#state.switches;
  }

  keep(turn) {
    this.#change((state) => {
      const others = state.turns.filter((each) => each.request !== turn.request);
      state.turns = [...others, turn].slice(-KEPT_TURNS);
    });
  }

  setSwitch(name, on) {
    this.#change((state) => (state.switches[name] = on));
  }

  restart() {
    this.#change((state) => Object.assign(state, { token: randomId(), turns: [] }));
  }

  #load() {
    if (!this.#stored) return;
    try {
      const state = JSON.parse(localStorage.getItem(this.#key));
      // What a later release wrote is left alone.
      if (state.version > VERSION) this.#stored = false;
      else if (state.token && Array.isArray(state.turns) && state.switches) this.#state = state;
    } catch {
      // Nothing is stored yet, or storage is blocked.
    }
  }

  #change(edit) {
    // Another tab may have written since.
    this.#load();
    edit(this.#state);
    if (!this.#stored) return;
    // When storage is full, the token matters more than old turns.
    for (const kept of [KEPT_TURNS, 10, 1]) {
      try {
        const turns = this.#state.turns.slice(-kept);
        return localStorage.setItem(this.#key, JSON.stringify({ ...this.#state, turns }));
      } catch {
        continue;
      }
    }
    this.#stored = false;
  }
}
