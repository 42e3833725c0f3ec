// The rating page. Text from the server goes into text nodes only, never into markup.

const ROUNDS = {
  practice: ["Practice", "This is practice. It does not count."],
  rating: ["Item", ""],
  recheck: ["Second look", "The ratings of this segment differed. Judge it afresh; you may give the same answer."],
};
const KEYS = {
  choice: "Number keys choose · Enter saves · Page Up goes back",
  slider: "Type a number · Enter saves · Page Up goes back",
  text: "Ctrl+Enter saves",
};
const POLL_MILLISECONDS = 15_000;

const $ = (id) => document.getElementById(id);
const form = $("form");
let task, view, shownAnswer;
let busy = false;

// Time counts only while the page can be seen.
const clock = {
  reset() {
    this.spent = 0;
    this.since = document.hidden ? null : performance.now();
  },
  seconds() {
    if (this.since !== null) this.spent += (performance.now() - this.since) / 1000;
    this.since = document.hidden ? null : performance.now();
    return Math.min(Math.round(this.spent * 10) / 10, 86_400);
  },
};

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function request(path, body) {
  const sent = body && { method: "PUT", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { ...sent, signal: AbortSignal.timeout(40_000) }).catch(() => null);
  const content = await response?.json().catch(() => null);
  if (response?.ok && content) return content;
  throw Object.assign(new Error(content?.detail ?? "the server cannot be reached; please try again"), {
    status: response?.status,
  });
}

// The screen changes only after the server has answered, so an answer that failed stays to be sent again.
async function go(place, submission) {
  if (busy) return;
  busy = true;
  try {
    task ??= await request("task");
    const gone = (error) => (error.status === 404 ? request("items/next") : Promise.reject(error));
    show(await request(`items/${place}`, submission).catch(gone));
  } catch (error) {
    $("problem").textContent = `${submission ? "Not saved" : "Not loaded"}: ${error.message}.`;
  } finally {
    busy = false;
  }
}

function show(next) {
  view = next;
  const { item } = view;
  document.title = $("title").textContent = task.title;
  $("rater").textContent = `${task.rater} ·`;
  $("count").textContent = `${view.done} of ${view.total} saved`;
  Object.assign($("progress"), { max: view.total, value: view.done });
  $("problem").textContent = "";
  $("back").disabled = view.previous === null;
  $("forward").disabled = !item?.answer;
  $("keys").textContent = item ? KEYS[task.questions[0].control] : "";
  $("later").hidden = !task.rechecks;
  $("finished").hidden = Boolean(item);
  form.hidden = $("save").hidden = !item;
  if (item) showItem(item);
  const start = item ? (form.querySelector("textarea, [type=number]") ?? $("position")) : $("finished").firstElementChild;
  // On a touch screen, focus in a field would cover the text with the keyboard.
  (item && matchMedia("(pointer: coarse)").matches ? $("position") : start).focus({ preventScroll: true });
  scrollTo(0, 0);
  if (item?.feedback) $("feedback").scrollIntoView({ block: "nearest" });
  clock.reset();
}

function showItem(item) {
  const [round, notice] = ROUNDS[item.round];
  const titles = item.texts.length > 2 ? ["Source", "Translation A", "Translation B"] : ["Source", "Translation"];
  $("position").textContent = `${round} ${item.number} of ${item.of}`;
  $("instructions").textContent = task.instructions;
  $("notice").textContent = notice;
  $("feedback").textContent = item.feedback;
  $("texts").replaceChildren(
    ...item.texts.map(({ text, lang, dir }, index) =>
      element("section", {}, element("h3", {}, titles[index]), element("div", { className: "text", lang, dir }, text)),
    ),
  );
  $("questions").replaceChildren(
    ...task.questions.map((question) => {
      const controls = CONTROLS[question.control](question, item.answer?.[question.name], item);
      return element("fieldset", { className: question.name }, element("legend", {}, question.prompt), ...controls);
    }),
  );
  shownAnswer = JSON.stringify(answer());
}

const CONTROLS = {
  choice: ({ name, levels }, given) =>
    levels.map(({ value, label, meaning }, index) => {
      const key = String(typeof value === "number" ? value : index + 1);
      const radio = element("input", { type: "radio", name, value, checked: value === given, ariaKeyShortcuts: key });
      const words = element("span", {}, element("b", {}, label), " ", element("span", { className: "quiet" }, meaning));
      return element("label", { className: "option" }, radio, element("span", { className: "key" }, key), words);
    }),

  slider({ name, prompt, levels }, given) {
    const scale = { min: 0, max: 100, ariaLabel: prompt };
    const number = element("input", { type: "number", name, placeholder: "0–100", ...scale, value: given ?? "" });
    const slider = element("input", { type: "range", ...scale });
    number.oninput = () => {
      slider.value = number.value || 50;
      slider.classList.toggle("unset", !number.value);
    };
    number.onfocus = () => number.select();
    slider.oninput = slider.onclick = () => {
      number.value = slider.value;
      number.oninput();
    };
    number.oninput();
    const marks = levels.map(({ value, label, meaning }) => element("span", {}, element("b", {}, `${value} ${label}`), meaning));
    return [number, slider, element("div", { className: "landmarks quiet" }, ...marks)];
  },

  text({ name, prompt }, given, { texts: [, { text, lang, dir }] }) {
    const limits = { maxLength: task.longest_edit, spellcheck: false, translate: false };
    return [element("textarea", { name, lang, dir, ariaLabel: prompt, value: given ?? text, ...limits })];
  },
};

function answer() {
  const values = new FormData(form);
  const entries = task.questions.map(({ name, levels }) => {
    const value = values.get(name) || null;
    return [name, value && typeof levels[0]?.value === "number" ? Number(value) : value];
  });
  return Object.fromEntries(entries);
}

const unsaved = () => Boolean(view?.item) && JSON.stringify(answer()) !== shownAnswer;

function move(place) {
  if (!unsaved() || confirm("Leave this item without saving your change?")) go(place);
}

// A number answers the first open question, and once all are answered, the one after the last that was.
function choose(key) {
  const groups = [...form.querySelectorAll("fieldset")];
  const last = groups.findIndex((group) => group.contains(document.activeElement));
  const group = groups.find((group) => !group.querySelector(":checked")) ?? groups[(last + 1) % groups.length];
  const radio = [...group.querySelectorAll("[type=radio]")].find((radio) => radio.ariaKeyShortcuts === key);
  radio?.click();
  radio?.focus();
}

form.onsubmit = (event) => {
  event.preventDefault();
  const given = answer();
  const open = task.questions.find(({ name }) => given[name] === null);
  if (open) $("problem").textContent = `Please answer first. ${open.prompt}`;
  else go(view.item.place, { check: view.item.check, answer: given, seconds: clock.seconds() });
};
form.oninput = () => ($("problem").textContent = "");
// The second half of a double click would accept the next translation unread.
$("save").onclick = (event) => event.detail < 2;
$("back").onclick = () => move(view.previous);
$("forward").onclick = () => move(view.following ?? "next");

document.onkeydown = (event) => {
  if (!view || event.isComposing || event.altKey) return;
  const command = event.ctrlKey || event.metaKey;
  const writing = event.target.matches("textarea");
  const button = { PageUp: $("back"), PageDown: $("forward") }[event.key];
  // By the key's place, since many layouts put other signs on the number row.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1] ?? /^\d$/.exec(event.key)?.[0];
  if (event.key === "Enter" && view.item && (command || !event.target.matches("textarea, button"))) {
    event.preventDefault();
    if (!event.repeat && !busy) form.requestSubmit();
  } else if (button && !button.disabled && !writing && !command) {
    event.preventDefault();
    button.click();
  } else if (digit && view.item && !command && !busy && !event.repeat) choose(digit);
};
document.onvisibilitychange = () => clock.seconds();
onbeforeunload = (event) => {
  if (unsaved()) event.preventDefault();
};

setInterval(async () => {
  if (!view) return go("next");
  if (view.item || !task.rechecks || document.hidden) return;
  const next = await request("items/next").catch(() => null);
  if (next?.item && !view.item && !busy) show(next);
}, POLL_MILLISECONDS);
clock.reset();
go("next");
