// Puts the chat on any site: <script src="https://bot.example/widget.js" async></script>

(async (script) => {
  const { bot = "", label = "" } = script.dataset;
  const query = `?${new URLSearchParams({ bot })}`;
  const asset = (name) => new URL(`assets/${name}`, script.src).href;
  const { element, ignoreDoubleClicks, parse, resolve, storedText } = await import(asset("dom.js"));
  if (document.readyState === "loading") {
    await new Promise((done) => document.addEventListener("DOMContentLoaded", done));
  }

  const panel = element("dialog", { className: "panel", ariaLabel: "Chat" });
  const launcher = element(
    "button",
    { className: "launcher", type: "button", ariaExpanded: "false" },
    element("img", { src: asset(`picture${query}`), alt: "", onerror: ({ target }) => target.remove() }),
    label || "Chat",
  );
  const widget = element("div", { className: "dinah widget", hidden: true }, panel, launcher);
  const styles = ["chat.css", "widget.css", `theme.css${query}`].map((name) =>
    element("link", { rel: "stylesheet", href: asset(name) }),
  );
  // The shadow root keeps the site's styles and the chat's apart.
  const host = element("dinah-chat");
  const shadow = host.attachShadow({ mode: "open" });
  shadow.append(...styles, widget);

  const smallScreen = matchMedia("(max-width: 30em), (max-height: 30em)");
  const dismissed = storedText("localStorage", `${bot} dismissed`);
  const predicates = {};
  let isOpen = false;
  let loading;
  let chat;

  async function load() {
    try {
      const response = await fetch(resolve(`widget.html${query}`)).catch(() => {
        throw new Error(`the server is down, or ${location.origin} is not on its CORS list (--cors)`);
      });
      if (!response.ok) throw new Error((await response.json()).error.message);
      const [html, { Chat }] = await Promise.all([response.text(), import(asset("chat.js"))]);
      panel.replaceChildren(parse(html));
      panel.querySelector(".close").onclick = close;
      return (chat = new Chat(panel.querySelector(".chat"), predicates));
    } catch (error) {
      loading = null;
      console.error(`Dinah: ${error.message}`);
      const message = "The chat is not available. Please try again later.";
      panel.replaceChildren(element("p", { className: "unavailable", role: "alert" }, message));
      throw error;
    }
  }

  // On a small screen the chat covers the site, and as a modal it keeps the focus from going there.
  function present() {
    launcher.ariaExpanded = String(isOpen);
    const modal = Boolean(isOpen && chat && smallScreen.matches);
    if (modal !== panel.matches(":modal")) {
      const focused = shadow.activeElement;
      panel.close();
      if (modal) panel.showModal();
      panel.open = isOpen;
      if (panel.contains(focused)) focused.focus();
    }
    panel.open = isOpen;
  }

  async function open(moveFocus = true) {
    isOpen = true;
    dismissed.set("");
    if (!chat) panel.replaceChildren(element("p", { className: "unavailable" }, "One moment…"));
    present();
    await (loading ??= load()).catch(() => {});
    present();
    if (isOpen && moveFocus) chat?.focus();
  }

  function close() {
    const hadFocus = shadow.activeElement;
    isOpen = false;
    dismissed.set("yes");
    present();
    if (hadFocus) launcher.focus();
  }

  // Past its last control, a modal would hand the focus to the browser's own.
  function wrapFocus(event) {
    const controls = [...panel.querySelectorAll("a[href], button, input")].filter((each) => each.offsetParent);
    if (event.shiftKey) controls.reverse();
    if (shadow.activeElement !== controls.at(-1)) return;
    event.preventDefault();
    controls[0].focus();
  }

  // The site's own shortcuts must not fire while a visitor types, so keys stop before they reach its document.
  function onKey(event) {
    if (event.target !== host) return;
    event.stopPropagation();
    if (event.type !== "keydown" || event.isComposing || !isOpen) return;
    if (event.key === "Escape") close();
    if (event.key === "Tab" && panel.matches(":modal")) wrapFocus(event);
  }

  for (const type of ["keydown", "keypress", "keyup"]) addEventListener(type, onKey, true);
  for (const type of ["beforeinput", "input", "paste", "compositionstart", "compositionupdate", "compositionend"]) {
    widget.addEventListener(type, (event) => event.stopPropagation());
  }
  ignoreDoubleClicks(widget);
  launcher.onclick = () => (isOpen ? close() : open());
  // A phone's back gesture closes a modal.
  panel.onclose = () => isOpen && !panel.open && close();
  smallScreen.onchange = present;

  Object.assign(host, {
    open: () => open(),
    close,
    raise: async (event) => (await (loading ??= load())).raise(event),
    setPredicates(values) {
      Object.assign(predicates, values);
      chat?.setPredicates(values);
    },
  });
  try {
    host.setPredicates(JSON.parse(script.dataset.predicates || "{}"));
  } catch (error) {
    console.error(`Dinah: data-predicates is not JSON: ${error.message}`);
  }

  document.body.append(host);
  await Promise.all(styles.map((link) => new Promise((done) => (link.onload = link.onerror = done))));
  widget.hidden = false;
  host.dispatchEvent(new CustomEvent("dinah:ready", { bubbles: true }));
  if ("open" in script.dataset && !dismissed.get()) open(false);
})(document.currentScript);
