// What the browser keeps for one bot: the visitor's token, the conversation and the switches.
// `used` lists every token that the server may have data under, so that none is lost to its owner.
// A turn has a `request` id, and `text` and `label` or an `event`. Later it has an `answer` or a `problem`.

import { server } from "./dom.js";

const VERSION = 1;
const KEPT_TURNS = 100;
const PREFIX = `dinah ${server} `;

export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Memory {
  #key;
  #state = { version: VERSION, token: randomId(), turns: [], switches: {} };
  #stored = true;

  // `onChange` is called when another tab may have written.
  constructor(bot, onChange) {
    this.#key = PREFIX + bot;
    this.#load();
    addEventListener("storage", ({ key }) => key === this.#key && onChange());
    addEventListener("pageshow", ({ persisted }) => persisted && onChange());
  }

  // `cut` says that its first turns are gone.
  get conversation() {
    this.#load();
    const { token, turns, cut = false } = this.#state;
    return { token, turns, cut };
  }

  set conversation({ token = randomId(), turns = [], cut = false }) {
    this.#change((state) => Object.assign(state, { token, turns, cut, used: usedTokens(state) }));
  }

  // With every bot of the server.
  get tokens() {
    this.#load();
    return [...new Set([this.#state, ...storedStates().values()].flatMap(usedTokens))];
  }

  noteUse(token) {
    this.#change((state) => (state.used = [...new Set([...usedTokens(state), token])]));
  }

  // Drops these tokens, and starts afresh with every bot and in every tab.
  forget(tokens) {
    const without = (state) => ({
      ...state,
      token: randomId(),
      turns: [],
      cut: false,
      used: usedTokens(state).filter((token) => !tokens.includes(token)),
    });
    this.#state = without(this.#state);
    for (const [key, state] of storedStates()) {
      localStorage.setItem(key, JSON.stringify(without(state)));
      // The browser tells only other tabs, and this one may have several widgets.
      dispatchEvent(new StorageEvent("storage", { key }));
    }
  }

  get switches() {
    return this.#state.switches;
  }

  // A turn that is already there keeps its place.
  keep(turn) {
    this.#change((state) => {
      const kept = state.turns.find((each) => each.request === turn.request);
      if (kept) Object.assign(kept, turn);
      else state.turns.push({ ...turn });
      state.used = usedTokens(state);
    });
  }

  drop(turn) {
    this.#change((state) => (state.turns = state.turns.filter((each) => each.request !== turn.request)));
  }

  // Replies that were awaited will not be seen.
  stopWaiting() {
    for (const turn of this.conversation.turns) if (turn.waiting) this.keep({ ...turn, waiting: false });
  }

  setSwitch(name, on) {
    this.#change((state) => (state.switches[name] = on));
  }

  #load() {
    if (!this.#stored) return;
    try {
      const state = JSON.parse(localStorage.getItem(this.#key));
      // What a later release wrote is left alone.
      if (state.version > VERSION) this.#stored = false;
      else if (isState(state)) this.#state = state;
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
        const cut = this.#state.cut || turns.length < this.#state.turns.length;
        return localStorage.setItem(this.#key, JSON.stringify({ ...this.#state, turns, cut }));
      } catch {
        continue;
      }
    }
    this.#stored = false;
  }
}

function isState(state) {
  return state?.token && Array.isArray(state.turns) && state.switches;
}

function usedTokens({ token, turns, used = [] }) {
  return turns.length && !used.includes(token) ? [...used, token] : used;
}

// Each bot's, by key.
function storedStates() {
  const attempt = (read) => {
    try {
      return read();
    } catch {
      return null;
    }
  };
  const keys = attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];
  const entries = keys.map((key) => [key, attempt(() => JSON.parse(localStorage.getItem(key)))]);
  return new Map(entries.filter(([, state]) => isState(state) && !(state.version > VERSION)));
}
