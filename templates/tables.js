// Sorts a table by a column, and filters the rows of a long one. Without scripts the tables are still whole.
"use strict";

const FILTER_FROM_ROWS = 9;
const collator = new Intl.Collator("en", { numeric: true });

function compareCells(a, b, direction) {
  const [x, y] = [a, b].map((cell) => Number.parseFloat(cell.dataset.order));
  if (Number.isNaN(x) && Number.isNaN(y)) return direction * collator.compare(a.textContent, b.textContent);
  // Cells without a number come last, either way.
  if (Number.isNaN(x) || Number.isNaN(y)) return Number.isNaN(x) ? 1 : -1;
  return direction * (x - y);
}

function addSorting(table) {
  const headings = [...table.tHead.lastElementChild.cells];
  const body = table.tBodies[0];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      body.append(...[...body.rows].sort((a, b) => compareCells(a.cells[column], b.cells[column], direction)));
    });
  });
}

function addFilter(table) {
  const rows = [...table.tBodies[0].rows];
  const words = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
  const [box, label, input, status] = ["div", "label", "input", "span"].map((tag) => document.createElement(tag));
  box.className = "filter";
  input.type = "search";
  status.setAttribute("role", "status");
  label.append("Filter rows", input);
  box.append(label, status);
  table.parentElement.before(box);
  input.addEventListener("input", () => {
    const wanted = words(input.value);
    rows.forEach((row, index) => (row.hidden = !wanted.every((word) => texts[index].includes(word))));
    status.textContent = wanted.length ? `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows` : "";
  });
}

for (const table of document.querySelectorAll("table[data-sortable]")) {
  addSorting(table);
  if (table.tBodies[0].rows.length >= FILTER_FROM_ROWS) addFilter(table);
}
