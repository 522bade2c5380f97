// Asks for the state, draws it, and asks again. Every name goes into the page as text, never as markup.

const $ = (id) => document.getElementById(id);
const SVG = "http://www.w3.org/2000/svg";
const BETWEEN_MS = 70;
let words = {}, state = {}, refusal = "", held = false, isTraining = false;
const drawn = new Map();

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function button(text, className, onclick) {
  return Object.assign(make("button", className, text), { onclick });
}

// Redraws a part only when its data has changed, and never under a finger: a click must not lose its target.
function fill(id, data, build) {
  const key = JSON.stringify(data);
  if (drawn.get(id) === key || (held && $(id).contains(held))) return;
  drawn.set(id, key);
  $(id).replaceChildren(...build(data));
}

const language = () => $("language").value;
const number = (value) => Math.round(value).toLocaleString(language());
const percent = (share, digits = 0) => share.toLocaleString(language(), { style: "percent", minimumFractionDigits: digits });
const named = (label) => (label === "unknown" ? words.unknown : label);

function meter(className, left, right, share) {
  const level = make("div", "");
  level.style.width = `${100 * Math.min(share, 1)}%`;
  return make("div", className, make("div", "row", make("span", "", left), make("b", "", right)), make("div", "bar", level));
}

async function ask(path, options) {
  const response = await fetch(`${path}?language=${language()}`, options);
  return response.json();
}

async function act(action, order = {}) {
  const headers = { "Content-Type": "application/json" };
  refusal = "";
  refusal = (await ask(`do/${action}`, { method: "POST", headers, body: JSON.stringify(order) }).catch(() => ({ error: words.gone }))).error ?? "";
  return !refusal;
}

function correct(order, picture) {
  if (!state.studio?.classes.length) return;
  const choose = (name) => () => {
    $("correction").close();
    act("correct", { ...order, name });
  };
  const choices = state.studio.classes.map(({ name }) => button(name, "main", choose(name)));
  $("choices").replaceChildren(...choices, ...(order.photo ? [button(words.remove, "", choose(""))] : []));
  $("chosen").src = picture;
  $("correction").showModal();
}

function figure(order, picture, ...caption) {
  const image = Object.assign(make("img", ""), { src: picture, alt: "", draggable: false });
  const lines = caption.map((text) => make("figcaption", "", text));
  return Object.assign(make("figure", "", image, ...lines), { onclick: () => correct(order, picture) });
}

function cutOut(outline) {
  const zoom = $("picture").naturalWidth / state.size[0];
  const [xs, ys] = [0, 1].map((axis) => outline.map((point) => point[axis] * zoom));
  const side = 1.3 * Math.max(Math.max(...xs) - Math.min(...xs), Math.max(...ys) - Math.min(...ys));
  const [left, top] = [xs, ys].map((each) => (Math.min(...each) + Math.max(...each) - side) / 2);
  const canvas = Object.assign(make("canvas", ""), { width: 128, height: 128 });
  canvas.getContext("2d").drawImage($("picture"), left, top, side, side, 0, 0, 128, 128);
  return canvas.toDataURL();
}

function drawPicture() {
  $("veil").hidden = Boolean(state.picture) && !state.is_frozen;
  $("veil").textContent = state.picture ? words.frozen : words.waiting;
  if (!state.picture || held?.closest?.("#frame")) return;
  const [width, height] = state.size;
  Object.assign($("picture"), { src: state.picture, alt: words.picture, hidden: false });
  $("frame").style.aspectRatio = `${width} / ${height}`;
  $("things").setAttribute("viewBox", `0 0 ${width} ${height}`);
  const em = 12.5 * Math.max(width / $("frame").clientWidth, height / $("frame").clientHeight);
  $("things").replaceChildren(...state.things.map((thing) => {
    const [group, outline, text] = ["g", "polygon", "text"].map((tag) => document.createElementNS(SVG, tag));
    const [xs, ys] = [0, 1].map((axis) => thing.outline.map((point) => point[axis]));
    outline.setAttribute("points", thing.outline.join(" "));
    text.setAttribute("x", (Math.min(...xs) + Math.max(...xs)) / 2);
    text.setAttribute("y", Math.max(Math.min(...ys) - 0.4 * em, em));
    text.setAttribute("font-size", em);
    text.textContent = named(thing.label);
    group.setAttribute("class", thing.rejected ? "rejected" : thing.label ? "passed" : "");
    group.onclick = () => correct({ number: thing.number }, cutOut(thing.outline));
    group.append(outline, text);
    return group;
  }));
}

function gauges({ sharpness, level, clipped, flicker }) {
  const gauge = (name, complaint, value, share) =>
    meter(complaint ? "poor" : "", words[name], `${words[complaint || "good"]} · ${value}`, share);
  return [
    gauge("sharpness", !sharpness ? "plain" : sharpness < 0.4 && "blurred", number(100 * sharpness), sharpness),
    gauge("exposure", clipped > 0.05 ? "bright" : level < 0.25 && sharpness < 0.2 && "dark", percent(level), level),
    gauge("flicker", flicker > 0.015 && "flickers", percent(flicker, 1), flicker / 0.05),
  ];
}

function classRow({ name, count, passes, photos }, showing) {
  const box = Object.assign(make("input", ""), { type: "checkbox", checked: passes });
  box.onchange = async () => (await act("keep", { name, on: box.checked })) || drawn.delete("classes");
  const show = name === showing
    ? button(words.done, "main", () => act("show"))
    : button(words.more, "", () => act("show", { name }));
  const title = make("div", "", make("b", "", name), make("div", "quiet", count === 1 ? `1 ${words.photo}` : `${number(count)} ${words.photos}`));
  const strip = make("div", "strip", ...photos.map(({ photo, picture }) => figure({ photo }, picture)));
  return make("li", "", title, make("label", "", box, words.passes), show, strip);
}

function drawStudio(studio) {
  $("how").textContent = studio.has_model ? words.hint : words.how;
  $("feeder").hidden = !studio.feeds.length;
  fill("feed", [studio.feeds, studio.feeding], ([feeds, feeding]) =>
    ["", ...feeds].map((name) => new Option(name || words.mix, name, false, name === feeding)));
  fill("classes", [studio.classes, studio.showing], ([classes, showing]) => classes.map((each) => classRow(each, showing)));
  $("train").disabled = isTraining || studio.classes.length < 2;
  $("train").textContent = isTraining ? words.training : words.train;
}

let lastShots = [];
function drawBin(bin) {
  Object.assign($("state"), { textContent: words[bin.state], className: `badge ${bin.state}` });
  $("lot-name").textContent = `${words.lot} ${bin.lot.name}`;
  $("model").textContent = `${words.model}: ${bin.model ?? "-"}`;
  const figures = [[number(bin.lot.objects), words.objects], [percent(bin.lot.ejected, 1), words.ejected], [number(bin.rate), words.rate]];
  fill("figures", figures, () => figures.map(([value, name]) => make("div", "quiet", make("b", "", value), name)));
  $("dead").hidden = !bin.outlets.some(({ lanes }) => lanes.some((lane) => lane.is_dead));
  fill("outlets", [bin.outlets, bin.state], ([outlets]) => {
    const before = lastShots;
    lastShots = outlets.map(({ lanes }) => lanes.map((lane) => lane.shots));
    return outlets.flatMap(({ name, lanes }, outlet) => [make("p", "quiet", name), make("div", "lanes", ...lanes.map((lane, index) => {
      const level = make("div", "");
      level.style.height = `${100 * lane.shots / Math.max(...lastShots[outlet], 1)}%`;
      const kind = lane.is_dead ? "dead" : lane.shots > before[outlet]?.[index] ? "firing" : "";
      return Object.assign(make("div", `lane ${kind}`, make("div", "", level), `${index + 1}`), { title: number(lane.shots) });
    }))]);
  });
}

function draw() {
  const { studio, bin, counts = [] } = state, total = counts.reduce((sum, each) => sum + each.count, 0);
  for (const id of ["teach", "reset"]) $(id).hidden = !studio;
  for (const id of ["state", "lot", "nozzles"]) $(id).hidden = !bin;
  document.body.classList.toggle("teaching", Boolean(studio));
  drawPicture();
  if (studio) drawStudio(studio);
  if (bin) drawBin(bin);
  if (state.quality) fill("gauges", state.quality, gauges);
  fill("problems", [...state.problems, refusal].filter(Boolean), (texts) => texts.map((text) => make("p", "", text)));
  fill("notes", state.notes ?? [], (texts) => texts.map((text) => make("p", "", text)));
  $("total").textContent = `${number(total)} ${words.objects}` + (studio ? ` · ${studio.in_view} ${words.in_view}` : "");
  fill("counts", counts.filter((each) => each.label), (rows) => rows.map(({ label, count, rejected }) =>
    meter(rejected ? "rejected" : "", named(label), `${number(count)} · ${percent(count / total)}`, count / total)));
  for (const id of ["rejects", "doubts"]) {
    fill(id, state[id] ?? [], (row) => row.length
      ? row.map((each) => figure({ number: each.number }, each.picture, named(each.label), percent(each.confidence)))
      : [make("p", "quiet", words.none)]);
  }
}

async function speak() {
  words = await ask("words");
  document.documentElement.lang = language();
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = words[element.dataset.word];
  $("name").placeholder = $("name").ariaLabel = words.name;
  drawn.clear();
}

$("language").value = localStorage.language ?? (navigator.language.startsWith("es") ? "es" : "en");
$("language").onchange = () => speak(localStorage.language = language());
$("new").onsubmit = async (event) => {
  event.preventDefault();
  if (await act("show", { name: $("name").value })) $("name").value = "";
};
$("train").onclick = async () => {
  isTraining = true;
  await act("train");
  isTraining = false;
};
$("feed").onchange = () => act("feed", { name: $("feed").value });
$("reset").onclick = () => act("reset");
$("cancel").onclick = () => $("correction").close();
addEventListener("pointerdown", (event) => { held = event.target.closest("select") ? false : event.target; });
for (const kind of ["pointerup", "pointercancel", "blur"]) addEventListener(kind, () => setTimeout(() => { held = false; }, 50));

await speak();
for (;;) {
  const pause = new Promise((resolve) => setTimeout(resolve, BETWEEN_MS));
  if (!document.hidden) {
    try {
      state = await ask("state", { signal: AbortSignal.timeout(5000) });
    } catch {
      state = { ...state, is_frozen: true, bin: undefined, problems: [words.gone] };
      await new Promise((resolve) => setTimeout(resolve, 500));
    }
    draw();
  }
  await pause;
}
