// Lets a reader question each table: switch its numbers, filter, sort and download it. Nothing is computed here.
// Without scripts the tables are still whole, as the PDF has them.
"use strict";

const collator = new Intl.Collator("en", { numeric: true });
const all = (root, selector) => [...root.querySelectorAll(selector)];
const textOf = (element) => element.textContent.replaceAll("\u200e", "").replace(/\s+/g, " ").trim();

function compareCells(a, b, direction) {
  const [x, y] = [a, b].map((cell) => Number.parseFloat(cell.dataset.order));
  if (Number.isNaN(x) && Number.isNaN(y)) return direction * collator.compare(a.textContent, b.textContent);
  // Cells without a number come last, either way.
  if (Number.isNaN(x) || Number.isNaN(y)) return Number.isNaN(x) ? 1 : -1;
  return direction * (x - y);
}

// As in the exported tables, an apostrophe keeps a spreadsheet from running text as a formula.
function csvField(text, mayBeNumber = false) {
  if (mayBeNumber && /^−?\d[\d,]*(\.\d+)?$/.test(text)) return text.replace("−", "-").replaceAll(",", "");
  return `"${text.replace(/(^|;)(?='*\s*[=+@-])/g, "$1'").replaceAll('"', '""')}"`;
}

class LiveTable {
  constructor(box) {
    this.box = box;
    this.table = box.querySelector("table");
    this.body = this.table.tBodies[0];
    this.headings = [...this.table.tHead.lastElementChild.cells];
    this.choices = all(box, "[data-choice]");
    this.subsets = box.querySelector("[data-subsets]");
    this.search = box.querySelector("input");
    this.status = box.querySelector(".filtered");
    this.order = null;

    if ("sortable" in this.table.dataset) this.headings.forEach((heading, column) => this.addSorting(heading, column));
    for (const choice of this.choices) choice.addEventListener("change", () => choose(choice.dataset.choice, choice.value));
    for (const control of [this.subsets, this.search]) control?.addEventListener("input", () => this.filter());
    box.querySelector("[data-download]").addEventListener("click", () => this.download());
    for (const controls of all(box, ".controls:has(*)")) controls.hidden = false;
  }

  // The words stay outside the button, where they can be selected, and are printed on every page.
  addSorting(heading, column) {
    if (heading.matches(".picture")) return;
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.setAttribute("aria-label", `Sort by ${textOf(heading)}`);
    heading.append(button);
    heading.addEventListener("click", (event) => {
      if (event.target !== button && !getSelection().isCollapsed) return;
      const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of this.headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      this.order = (a, b) => compareCells(a.cells[column], b.cells[column], direction);
      this.sort();
    });
  }

  sort() {
    if (this.order) this.body.append(...[...this.body.rows].sort(this.order));
  }

  choose(name, value) {
    const choice = this.choices.find((select) => select.dataset.choice === name);
    if (!choice || ![...choice.options].some((option) => option.value === value)) return;
    choice.value = value;
    const setting = this.choices.map((select) => select.selectedIndex).join(" ");
    this.body.replaceChildren(this.box.querySelector(`template[data-setting="${setting}"]`).content.cloneNode(true));
    all(this.box, "[data-chosen]").forEach((words, n) => (words.textContent = this.choices[n].selectedOptions[0].text));
    this.sort();
    this.filter();
  }

  showOnly(tag) {
    if (this.subsets) this.subsets.value = [...this.subsets.options].some((option) => option.value === tag) ? tag : "";
    if (this.search) this.search.value = "";
    this.filter();
  }

  // The status line says what is hidden, on the screen and on paper.
  filter() {
    const [tag, typed] = [this.subsets?.value ?? "", this.search?.value.trim() ?? ""];
    const words = typed.toLowerCase().split(/\s+/);
    const rows = [...this.body.rows];
    for (const row of rows) {
      const text = [...row.cells].map(textOf).join(" ").toLowerCase();
      const tagged = !tag || (row.dataset.tags ?? "").split(" ").includes(tag);
      row.hidden = !tagged || !words.every((word) => text.includes(word));
    }
    const rules = [tag && this.subsets.selectedOptions[0].text, typed && `containing “${typed}”`].filter(Boolean);
    const shown = rows.filter((row) => !row.hidden).length;
    const filtered = rules.length ? `Filtered to ${shown} of ${rows.length} rows: ${rules.join("; ")}.` : "";
    this.status.textContent = rows.length ? filtered : "There is nothing to show for this choice.";
  }

  // The rows as shown. The caption goes beneath them, to say what they are.
  download() {
    const spanning = all(this.table, ".groups > *").flatMap((cell) => Array(cell.colSpan).fill(textOf(cell)));
    const wanted = (_, column) => !this.headings[column].matches(".picture");
    const headings = this.headings.map((cell, column) => [spanning[column], textOf(cell)].filter(Boolean).join(": "));
    const field = (cell) => csvField(textOf(cell), cell.matches("td.number"));
    const rows = [...this.body.rows].filter((row) => !row.hidden).map((row) => [...row.cells].filter(wanted).map(field));
    const note = [this.box.querySelector(".caption"), this.status].map(textOf).join(" ").trim();
    const lines = [headings.filter(wanted).map((text) => csvField(text)), ...rows, [], [csvField(note)]];
    // Excel needs the byte-order mark to read UTF-8.
    const file = new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)], { type: "text/csv" });
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${this.box.id}.csv` });
    link.click();
  }
}

const tables = new Map(all(document, ".table:has(.controls)").map((box) => [`#${box.id}`, new LiveTable(box)]));

// Tables above the reader's may change their height, so the list that was used is held where it is.
function choose(name, value) {
  const top = () => document.activeElement.getBoundingClientRect().top;
  const before = top();
  for (const table of tables.values()) table.choose(name, value);
  scrollBy(0, top() - before);
}

for (const link of all(document, "a[data-subset]")) {
  link.addEventListener("click", () => tables.get(link.hash)?.showOnly(link.dataset.subset));
}
