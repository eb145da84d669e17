// Puts the chat on any site: <script src="https://bot.example/widget.js" async></script>

(async (script) => {
  const asset = (name) => new URL(`assets/${name}`, script.src).href;
  const { element, server } = await import(asset("dom.js"));
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }

  const panel = element("div", { className: "panel", role: "dialog", ariaLabel: "Chat", hidden: true });
  const launcher = element(
    "button",
    { className: "launcher", type: "button", ariaExpanded: "false" },
    element("img", { src: asset("icon.svg"), alt: "" }),
    script.dataset.label || "Chat",
  );
  const widget = element("div", { className: "dinah widget", hidden: true }, panel, launcher);
  const styles = ["chat.css", "widget.css"].map((name) =>
    element("link", { rel: "stylesheet", href: asset(name) }),
  );
  Promise.all(styles.map((link) => new Promise((resolve) => (link.onload = resolve)))).then(() => {
    widget.hidden = false;
    if ("open" in script.dataset) show(true, false);
  });
  // The shadow root keeps the site's styles and the chat's apart.
  const host = element("dinah-chat");
  host.attachShadow({ mode: "open" }).append(...styles, widget);
  document.body.append(host);

  let chat;

  async function load() {
    const url = new URL("widget.html", server);
    url.searchParams.set("bot", script.dataset.bot ?? "");
    const [response, { Chat }] = await Promise.all([fetch(url), import(asset("chat.js"))]).catch(() => {
      throw new Error(`the server is down, or ${location.origin} is not on its CORS list`);
    });
    if (!response.ok) throw new Error((await response.json()).error.message);
    panel.innerHTML = await response.text();
    panel.querySelector(".close").onclick = () => show(false);
    return new Chat(panel.querySelector(".chat"));
  }

  async function show(open, moveFocus = true) {
    panel.hidden = !open;
    launcher.ariaExpanded = String(open);
    if (!open) return launcher.focus();
    try {
      const ready = await (chat ??= load());
      if (moveFocus) ready.focus();
    } catch (error) {
      chat = null;
      const message = `The chat is not available: ${error.message}.`;
      panel.replaceChildren(element("p", { className: "unavailable", role: "alert" }, message));
    }
  }

  launcher.onclick = () => show(panel.hidden);
  widget.onkeydown = (event) => {
    // The site's own shortcuts must not fire while a visitor types.
    event.stopPropagation();
    if (event.key === "Escape") show(false);
  };
})(document.currentScript);
