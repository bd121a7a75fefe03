"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Coordinates are thousandths of the axes, or null where the point is undefined.
function place(mark, x, y) {
  mark.hidden = x === null;
  mark.style.left = `${x / 10}%`;
  mark.style.bottom = `${y / 10}%`;
}

// Returns the function that shows the slider's stop.
function connectSlider(panel) {
  const stops = JSON.parse(panel.querySelector("script").textContent);
  const slider = panel.querySelector("input");
  const shortcuts = all(".controls button", panel);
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
  slider.addEventListener("input", show);
  for (const button of shortcuts) {
    button.addEventListener("click", () => {
      slider.value = button.value;
      show();
    });
  }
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
  choose(0);
}

function connectSorting() {
  const headings = all("#slices thead th");
  const rows = all("#slices tbody tr");
  const collator = new Intl.Collator("en", { numeric: true });
  headings.forEach((heading, column) => {
    // Slices come in the order of their values, with null last.
    function key(row, index) {
      const cell = row.cells[column];
      if (column === 0) return index;
      return cell.classList.contains("words") ? cell.textContent : Number(cell.dataset.key);
    }
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const order = (a, b) => (typeof a === "string" ? collator.compare(a, b) : (a > b) - (a < b));
      const keyed = rows.map((row, index) => [key(row, index), row]);
      // An undefined value has no key, and comes last either way.
      keyed.sort(([a], [b]) => Number.isNaN(a) - Number.isNaN(b) || sign * order(a, b));
      document.querySelector("#slices tbody").replaceChildren(...keyed.map(([, row]) => row));
    });
  });
}

connectTabs();
connectSorting();
