// The robot eye. Pan and tilt are relative moves in degrees; positive is right or up.

const LIMIT = 90;
// How far the iris can go, in the units of the drawing.
const REACH = 9;

export class Eye {
  #svg;
  #angles = { pan: 0, tilt: 0 };

  constructor(svg) {
    this.#svg = svg;
  }

  follow(actions = []) {
    for (const { type, degrees } of actions) {
      if (type !== "pan" && type !== "tilt") continue;
      this.#angles[type] = Math.max(-LIMIT, Math.min(LIMIT, this.#angles[type] + degrees));
    }
    this.#draw();
  }

  centre() {
    this.#angles = { pan: 0, tilt: 0 };
    this.#draw();
  }

  #draw() {
    const { pan, tilt } = this.#angles;
    // The root makes a move of a few degrees visible.
    const [x, y] = [pan, -tilt].map((angle) => Math.sign(angle) * Math.sqrt(Math.abs(angle) / LIMIT));
    const scale = REACH / Math.max(1, Math.hypot(x, y));
    this.#svg.querySelector(".iris").style.transform = `translate(${x * scale}px, ${y * scale}px)`;
    const ways = [tilt && (tilt > 0 ? "up" : "down"), pan && (pan > 0 ? "right" : "left")];
    const gaze = ways.filter(Boolean).join(" and ") || "ahead";
    this.#svg.setAttribute("aria-label", `A robot eye, looking ${gaze}`);
  }
}
