"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Coordinates are thousandths of the axes, or null where the point is undefined.
function place(mark, x, y) {
  mark.hidden = x === null;
  mark.style.left = `${x / 10}%`;
  mark.style.bottom = `${y / 10}%`;
}

// The index of the stop that an operating point would take among these, or -1. A stop's last value is what it flags.
function nearestStop(stops, column, { is_floor, flags_least }, limit) {
  const flagged = (index) => stops[index][2].at(-1);
  const meets = (value) => value !== null && (is_floor ? value >= limit : value <= limit);
  const meeting = [...stops.keys()].filter((index) => flagged(index) > 0 && meets(stops[index][2][column]));
  meeting.sort((a, b) => flagged(a) - flagged(b));
  return meeting.at(flags_least ? 0 : -1) ?? -1;
}

// Takes 0.001, 1e-3, 0.1% and 1,120. Any other comma may be a decimal one, so it gives NaN.
function parseTarget(text) {
  const plain = /^[1-9]\d{0,2}(,\d{3})+$/.test(text) ? text.replaceAll(",", "") : text;
  return Number(plain.replace(/\s*%$/, "e-2"));
}

function connectTarget(panel, stops, targets, moveTo) {
  const [choice, field, answer] = all(".target select, .target input, .answer", panel);
  function seek() {
    const typed = field.value.trim();
    const limit = parseTarget(typed);
    if (!typed) return "";
    if (Number.isNaN(limit)) return "Type a number, such as 0.001 or 0.1%.";
    const column = choice.selectedIndex;
    const stop = nearestStop(stops, column, targets[column], limit);
    const wanted = `${choice.value} ${typed}`;
    if (stop < 0) return `No stored point meets ${wanted}. The slider has not moved.`;
    moveTo(stop);
    const value = stops[stop][2][column].toLocaleString("en", { maximumSignificantDigits: 10 });
    return `Nearest stored point that meets ${wanted}: it has ${value}. Its counts are true, but an operating point may come nearer.`;
  }
  for (const control of [choice, field]) control.addEventListener("input", () => (answer.textContent = seek()));
}

// Returns the function that shows the slider's stop.
function connectSlider(panel) {
  const { stops, targets } = JSON.parse(panel.querySelector("script").textContent);
  const slider = panel.querySelector("[type=range]");
  const shortcuts = all(".shortcuts button", panel);
  function show() {
    const [texts, [score, rocX, rocY, prX, prY]] = stops[slider.value];
    all("[data-text]", panel).forEach((element, index) => (element.textContent = texts[index]));
    slider.setAttribute("aria-valuetext", texts[0]);
    shortcuts.forEach((button) => button.setAttribute("aria-pressed", button.value === slider.value));
    all(".cursor", panel).forEach((cursor) => place(cursor, score, 0));
    place(document.querySelector(".roc.dot"), rocX, rocY);
    place(document.querySelector(".pr.dot"), prX, prY);
    document.getElementById("curves").style.setProperty("--score", panel.style.getPropertyValue("--score"));
  }
  function moveTo(stop) {
    slider.value = stop;
    // What was said of a target is not true of another stop.
    panel.querySelector(".answer").textContent = "";
    show();
  }
  slider.addEventListener("input", () => moveTo(slider.value));
  shortcuts.forEach((button) => button.addEventListener("click", () => moveTo(button.value)));
  connectTarget(panel, stops, targets, moveTo);
  show();
  return show;
}

function connectTabs() {
  const panels = all(".panel");
  const tabs = all("#tabs button");
  const shows = panels.map(connectSlider);
  function choose(chosen) {
    panels.forEach((panel, index) => (panel.hidden = index !== chosen));
    tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", index === chosen));
    shows[chosen]();
  }
  tabs.forEach((tab, index) => tab.addEventListener("click", () => choose(index)));
  if (panels.length) choose(0);
}

function connectSorting() {
  const headings = all("#slices thead th");
  const rows = all("#slices tbody tr");
  const collator = new Intl.Collator("en", { numeric: true });
  headings.forEach((heading, column) => {
    function key(row) {
      const cell = row.cells[column];
      return cell.matches(".words:not([data-key])") ? cell.textContent : Number(cell.dataset.key);
    }
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const order = (a, b) => (typeof a === "string" ? collator.compare(a, b) : (a > b) - (a < b));
      const keyed = rows.map((row) => [key(row), row]);
      // An undefined value has no key, and comes last either way.
      keyed.sort(([a], [b]) => Number.isNaN(a) - Number.isNaN(b) || sign * order(a, b));
      document.querySelector("#slices tbody").replaceChildren(...keyed.map(([, row]) => row));
    });
  });
}

function connectSearch() {
  const field = document.querySelector("#slices [type=search]");
  const name = (row) => all(".words", row).map((cell) => cell.textContent.toLowerCase()).join(" ");
  const rows = all("#slices tbody tr").map((row) => [row, name(row)]);
  field?.addEventListener("input", () => {
    const parts = field.value.toLowerCase().split(/\s+/).filter(Boolean);
    rows.forEach(([row, text]) => (row.hidden = !parts.every((part) => text.includes(part))));
    const found = rows.filter(([row]) => !row.hidden).length;
    document.getElementById("found").textContent = parts.length ? `${found} of ${rows.length} lines match` : "";
  });
}

// A row that is shown as a card names each of its cells. Written in the file, the names would double its size.
function labelCells() {
  for (const table of all(".wide")) {
    const headings = all("th", table).map((heading) => heading.textContent);
    for (const row of table.tBodies[0].rows) headings.forEach((text, index) => (row.cells[index].dataset.label = text));
  }
}

function markCutEdges() {
  for (const box of all(".scroll")) {
    const mark = () => box.classList.toggle("goes-on", box.scrollLeft + box.clientWidth < box.scrollWidth - 2);
    box.addEventListener("scroll", mark);
    new ResizeObserver(mark).observe(box);
  }
}

connectTabs();
connectSorting();
connectSearch();
labelCells();
markCutEdges();
addEventListener("beforeprint", () => all("details").forEach((folded) => (folded.open = true)));
