// Brings pages up to date in place. Every page works without this, by reloading.
"use strict";

const calm = matchMedia("(prefers-reduced-motion: reduce)");

// Changes only what differs, so that focus, selection and scrolling stay as they are.
function morph(old, next) {
  for (const { name } of [...old.attributes]) if (!next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morphChildren(old, next);
}

function morphChildren(parent, next) {
  const byId = new Map([...parent.children].filter((e) => e.id).map((e) => [e.id, e]));
  let here = parent.firstChild;
  for (const wanted of [...next.childNodes]) {
    const fits = here && !here.id && here.nodeName === wanted.nodeName;
    const kept = wanted.id ? byId.get(wanted.id) : fits && here;
    if (kept && kept === here) here = here.nextSibling;
    else parent.insertBefore(kept || wanted, here);
    if (!kept || kept.isEqualNode(wanted)) continue;
    if (kept.nodeType === Node.ELEMENT_NODE) morph(kept, wanted);
    else kept.nodeValue = wanted.nodeValue;
  }
  while (here) {
    const stale = here;
    here = here.nextSibling;
    stale.remove();
  }
}

function show(panel, html) {
  const own = panel.dataset.own;
  const template = document.createElement("template");
  template.innerHTML = own ? html.replace(own, `${own} aria-current="true"`) : html;
  const rows = [...panel.querySelectorAll('[id^="team-"]')];
  const before = rows.map((row) => row.offsetTop);
  morphChildren(panel, template.content);
  if (calm.matches) return;
  const moves = rows.map((row, n) => (row.isConnected ? before[n] - row.offsetTop : 0));
  rows.forEach((row, n) => {
    if (moves[n]) row.animate({ translate: [`0 ${moves[n]}px`, "0 0"] }, { duration: 450, easing: "ease" });
  });
}

function follow(panel) {
  const lost = document.querySelector(".link-lost");
  let source, retry;
  function connect() {
    source?.close();
    clearTimeout(retry);
    // A browser keeps six connections to a server, so tabs that nobody sees give theirs up.
    if (document.hidden) return;
    let lines = [];
    source = new EventSource(panel.dataset.events);
    source.onmessage = ({ data }) => {
      lines = JSON.parse(data).flatMap((part) =>
        typeof part === "string" ? part : lines.slice(part[0], part[0] + part[1]),
      );
      lost.hidden = true;
      show(panel, lines.join("\n"));
    };
    source.addEventListener("withdrawn", () => location.reload());
    source.onerror = async () => {
      lost.hidden = false;
      if (source.readyState !== EventSource.CLOSED) return;
      retry = setTimeout(connect, 5000);
      const reply = await fetch(panel.dataset.events, { method: "HEAD" }).catch(() => null);
      if ([401, 403, 404].includes(reply?.status)) location.reload();
    };
  }
  document.addEventListener("visibilitychange", connect);
  connect();
}

async function load(address) {
  const reply = await fetch(address);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  morph(document.querySelector("main"), page.querySelector("main"));
}

document.querySelectorAll("[data-events]").forEach(follow);

setInterval(() => {
  if (!document.hidden && document.querySelector("[data-refreshes]")) load(location.href).catch(() => {});
}, 5000);

setInterval(() => {
  const list = document.querySelector("[data-turns-pages]:not(:hover, :focus)");
  if (!list) return;
  const atEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 2;
  const top = atEnd ? 0 : list.scrollTop + list.clientHeight;
  list.scrollTo({ top, behavior: calm.matches ? "auto" : "smooth" });
}, 8000);

// Presses wait their turn, since each builds on the form that the one before brings back.
let pressed = Promise.resolve();
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-in-place]")) return;
  event.preventDefault();
  const { name, value } = event.submitter ?? {};
  pressed = pressed.then(async () => {
    if (name && !form.elements[name]) return;
    const query = new URLSearchParams(new FormData(form));
    if (name) query.set(name, value);
    const address = `${form.action}?${query}`;
    await load(address).catch(() => location.assign(address));
    history.replaceState(null, "", address);
    form.reset();
    if (document.activeElement === document.body) {
      form.querySelector("[autofocus], [name=pick]")?.focus({ preventScroll: true });
    }
  });
});
