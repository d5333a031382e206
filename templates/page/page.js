// The page works without this script. With it, answers are saved as they are given, a fault is shown without losing
// what was typed, and a run's progress moves.
"use strict";

const byId = (id) => document.getElementById(id);
const headers = { "X-Script": "yes" };
let queue = Promise.resolve(); // requests are sent one at a time, so that they arrive in order
let unsaved = null; // the form that has changed since it was last sent
let byKeyboard = false;

class Refusal extends Error {}

function showTrouble(error) {
  const serverIsGone = !(error instanceof Refusal);
  byId("trouble-cause").textContent = serverIsGone ? "" : error.message;
  byId("trouble-gone").hidden = !serverIsGone;
  byId("trouble").hidden = false;
  say("");
}

function say(words) {
  if (byId("saved")) byId("saved").textContent = words;
}

function inTurn(task) {
  queue = queue.then(task).catch(showTrouble);
}

async function ask(address, options = {}) {
  const response = await fetch(address, { headers, ...options });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

// Sends a form, and returns the address that comes next.
async function send(form, button = null, keepalive = false) {
  const data = new FormData(form);
  if (button?.name) data.append(button.name, button.value);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  if (unsaved === form) unsaved = null;
  const response = await ask(form.getAttribute("action"), { method: "POST", body, keepalive }).catch((error) => {
    if ("saves" in form.dataset) unsaved = form;
    throw error;
  });
  for (const was of form.querySelectorAll('[name^="was."]')) {
    was.value = JSON.stringify(data.getAll(was.name.slice("was.".length)));
  }
  byId("trouble").hidden = true;
  return response.headers.get("X-Next");
}

// Draws again the parts of the screen that have changed. A part with fields is kept for as long as its shape holds.
async function redraw(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (unsaved) return page; // the user has gone on, and the next saving will draw it
  const focused = document.activeElement.id;
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const old = byId(fresh.id);
    const isSame = "shape" in fresh.dataset ? old?.dataset.shape === fresh.dataset.shape : old?.isEqualNode(fresh);
    if (old && !isSame) old.replaceWith(document.importNode(fresh, true));
  }
  if (focused && document.activeElement.id !== focused) byId(focused)?.focus({ preventScroll: true });
  return page;
}

function save() {
  inTurn(async () => {
    if (!unsaved) return;
    say("Saving…");
    await redraw(await ask(await send(unsaved)));
    say(unsaved ? "" : "Saved");
  });
}

function submit(form, button) {
  document.body.classList.add("busy");
  inTurn(async () => {
    try {
      location.assign(await send(form, button));
    } catch (error) {
      document.body.classList.remove("busy");
      throw error;
    }
  });
}

function sendFile(input) {
  if (input.files[0]?.size > input.dataset.largest) showTrouble(new Refusal(input.dataset.tooLarge));
  else if (input.files.length) submit(input.form);
  inTurn(() => input.form.reset()); // so that the same file can be chosen again once it is corrected
}

document.addEventListener("input", ({ target }) => {
  if (target.form && "saves" in target.form.dataset) unsaved = target.form;
});
// The arrow keys pass through every choice of a menu, so one that is worked by keyboard is saved when it is left.
document.addEventListener("keydown", ({ key }) => (byKeyboard = key !== "Enter"));
document.addEventListener("pointerdown", () => (byKeyboard = false));
document.addEventListener("focusout", ({ target }) => target.matches("select") && save());
document.addEventListener("change", ({ target }) => {
  if (target.type === "file") sendFile(target);
  else if (!(byKeyboard && target.matches("select"))) save();
});
addEventListener("pagehide", () => unsaved && send(unsaved, null, true));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (document.body.classList.contains("busy")) return; // a double click must not answer twice
  submit(event.target, event.submitter);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a:not([download], [target], [href^='#'])");
  const copies = event.target.dataset.copies;
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    inTurn(async () => {
      // If the server has stopped, this screen stays and says so. So it does, once, if an answer cannot be saved.
      if (unsaved && byId("trouble").hidden) await send(unsaved);
      else await ask(document.querySelector("script[src]").src, { method: "HEAD", cache: "no-store" });
      location.assign(link.href);
    });
  } else if (copies) {
    navigator.clipboard.writeText(byId(copies).innerText).then(() => say("Copied"));
  } else if (event.target.id === "trouble-close") {
    byId("trouble").hidden = true;
  }
});

// A file that is dropped beside the drop zone would otherwise replace the page.
document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const input = document.querySelector(".drop input");
  if (input) {
    input.files = event.dataTransfer.files;
    sendFile(input);
  }
});

function watch(address) {
  inTurn(async () => {
    if (document.body.classList.contains("busy")) return;
    const response = await ask(address);
    if ((await redraw(response)).querySelector("[data-watch]")) setTimeout(watch, 1000, address);
    else location.assign(response.url);
  });
}

const watched = document.querySelector("[data-watch]");
if (watched) setTimeout(watch, 500, watched.dataset.watch);

// A wide sheet opens at its first marked cell, and a form that was refused at its first fault.
document.fonts.ready.then(() => {
  for (const sheet of document.querySelectorAll(".sheet")) {
    const cell = sheet.querySelector(".marked");
    if (cell) sheet.scrollLeft = cell.offsetLeft + cell.offsetWidth + 40 - sheet.clientWidth;
  }
});
document.querySelector(".faulty :is(input:not([type=hidden]), select)")?.focus();
