// Conveniences of the console. Every page works without them.

const all = (selector) => document.querySelectorAll(selector);

for (const offer of all("[data-zone-offer]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (zone && !/^(Etc\/|UTC$|GMT$)/.test(zone)) {
    offer.elements.time_zone.value = offer.querySelector("b").textContent = zone;
    offer.hidden = false;
  }
}

for (const input of all("[data-limit]")) {
  input.addEventListener("change", () => {
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    const limit = Number(input.dataset.limit);
    input.setCustomValidity(size > limit ? `That is over the limit of ${limit / 2 ** 20} MiB.` : "");
    input.reportValidity();
  });
}

for (const input of all("[data-filter]")) {
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const rows = [...all(`${input.dataset.filter} tbody tr`)].map((row) => [row, plain(row.textContent)]);
  input.hidden = false;
  input.addEventListener("input", () => {
    const wanted = plain(input.value.trim());
    for (const [row, text] of rows) row.hidden = !text.includes(wanted);
  });
}

// The second click of a double click would cancel the first one's reply.
for (const form of all("form[method=post]:not([data-repeatable])")) {
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < 3000) event.preventDefault();
    else sentAt = event.timeStamp;
  });
}

async function followJob() {
  try {
    const reply = await fetch(location.href);
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (!fresh.querySelector("[data-refresh]")) return location.reload();
    document.getElementById("job-progress").replaceWith(fresh.getElementById("job-progress"));
  } catch {
    // The server is away for now.
  }
  setTimeout(followJob, 500);
}
if (document.querySelector("[data-refresh]")) setTimeout(followJob, 500);

if (document.body.classList.contains("stage")) {
  const ways = { " ": "next", ArrowRight: "next", PageDown: "next", ArrowLeft: "prev", PageUp: "prev" };
  addEventListener("keydown", (event) => {
    const link = document.querySelector(`a[rel=${ways[event.key]}]`);
    if (!link || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    // A key that is held down would run through to the winner.
    if (!event.repeat) link.click();
  });
}
