export const byId = id => document.getElementById(id);

/** Strings among `children` become text nodes: nothing from a screen or a suite is ever parsed as markup. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** GET, or POST `body`. Throws an error whose message is fit to show. */
export async function call(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, reply;
  try {
    response = await fetch(`api/${path}`, body ? post : {});
    reply = await response.json();
  } catch {
    throw new Error(`The server does not answer. Start screenlore label again, with --port ${location.port}.`);
  }
  if (response.status === 401) throw new Error("Open the address that screenlore label printed in another tab, and try again here.");
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}
