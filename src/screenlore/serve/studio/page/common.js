export const byId = id => document.getElementById(id);

/** Strings among `children` become text nodes: nothing from a screen or a flow is ever parsed as markup. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const pause = milliseconds => new Promise(done => setTimeout(done, milliseconds));

/** GET, or POST `body`. Throws an error whose message is fit to show. */
export async function call(path, body) {
  const post = {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body)};
  let response, reply;
  try {
    response = await fetch(`api/${path}`, body ? post : {});
    reply = await response.json();
  } catch {
    throw new Error("The studio does not answer. Start it again, and this page will carry on.");
  }
  if (response.status === 401) throw new Error("Open the address that the studio printed in another tab.");
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

/** What has been typed and not yet saved. It outlives a reload, and a server that has died. */
export const drafts = {
  get: name => JSON.parse(sessionStorage.getItem(name)),
  set: (name, value) => sessionStorage.setItem(name, JSON.stringify(value)),
  drop: name => sessionStorage.removeItem(name),
};
