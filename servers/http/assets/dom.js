// This server's address, wherever a proxy has put it.
export const server = new URL("..", import.meta.url);

// Strings among the children become text, never markup.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
