// Lets a reader question each table: switch its numbers, filter, sort, copy and download it. Nothing is computed here.
// Without scripts the tables are still whole, as the PDF has them.
"use strict";

const collator = new Intl.Collator("en", { numeric: true });
const all = (root, selector) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const textOf = (element) => element.textContent.replaceAll("\u200e", "").replace(/\s+/g, " ").trim();

// A cell is sorted by the number that it carries, or else by the one it starts with, where ">99%" is just above 99.
function orderOf(cell) {
  if (cell.dataset.order) return Number.parseFloat(cell.dataset.order.replace("inf", "Infinity"));
  const [, sign, digits] = (cell.matches(".number") && /^([<>≤≥]?)(−?\d[\d,.]*)/.exec(textOf(cell))) || [];
  const nudge = { "<": -1e-9, ">": 1e-9 }[sign] ?? 0;
  return Number.parseFloat(digits?.replace("−", "-").replaceAll(",", "")) + nudge;
}

function compareCells(a, b, direction) {
  const [x, y] = [a, b].map(orderOf);
  if (Number.isNaN(x) && Number.isNaN(y)) return direction * collator.compare(a.textContent, b.textContent);
  // Cells without a number come last, either way.
  if (Number.isNaN(x) || Number.isNaN(y)) return Number.isNaN(x) ? 1 : -1;
  return direction * (x - y) || 0;
}

// A cell on one line, with its second line labelled, as in "1.75 (1.43 to 2.15); most cautious: 1.43 to 2.16".
function oneLine(cell) {
  const copy = cell.cloneNode(true);
  const below = copy.querySelector(".below");
  below?.remove();
  const second = below && [below.title, textOf(below)].filter(Boolean).join(": ");
  return [textOf(copy), second].filter(Boolean).join("; ");
}

// A cell's quantities by their labels.
function valuesOf(cell) {
  if (cell.dataset.values) return new Map(JSON.parse(cell.dataset.values.replaceAll("\u200e", "")));
  return new Map(["", "—"].includes(textOf(cell)) ? [] : [["", textOf(cell)]]);
}

// As in the exported tables, an apostrophe keeps a spreadsheet from running text as a formula.
const inert = (text) => text.replace(/(^|;)(?='*\s*[=+@-])/g, "$1'");

function csvField(value = "", mayBeNumber = false) {
  if (typeof value === "number") return value;
  if (mayBeNumber && /^−?\d[\d,]*(\.\d+)?$/.test(value)) return value.replace("−", "-").replaceAll(",", "");
  return `"${inert(value).replaceAll('"', '""')}"`;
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
    this.lacking = "";
    // The columns that are copied and downloaded, each with its heading and that of its group.
    const spanning = all(this.table, ".groups > *").flatMap((cell) => Array(cell.colSpan).fill(textOf(cell)));
    this.columns = this.headings.flatMap((cell, at) =>
      cell.matches(".picture") ? [] : { at, heading: [spanning[at], textOf(cell)].filter(Boolean).join(": ") },
    );

    if ("sortable" in this.table.dataset) this.headings.forEach((heading, column) => this.addSorting(heading, column));
    for (const choice of this.choices) choice.addEventListener("change", () => choose(choice));
    for (const control of [this.subsets, this.search]) control?.addEventListener("input", () => this.filter());
    box.querySelector("[data-download]").addEventListener("click", () => this.download());
    box.querySelector("[data-copy]").addEventListener("click", () => {
      getSelection().selectAllChildren(this.table);
      document.execCommand("copy");
    });
    for (const controls of all(box, ".controls:has(*)")) controls.hidden = false;
  }

  get shown() {
    return [...this.body.rows].filter((row) => !row.hidden);
  }

  // The words stay outside the button, where they can be selected, and are printed on every page.
  addSorting(heading, column) {
    if (heading.matches(".picture")) return;
    const button = make("button", { type: "button" });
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

  // A table that lacks the option which was picked goes back to its own first choice, and says so.
  follow(picked) {
    const choice = this.choices.find((select) => select.dataset.choice === picked.dataset.choice);
    if (!choice) return;
    const options = [...choice.options];
    const same = options.find((option) => option.value === picked.value);
    this.lacking = same ? "" : `This table does not apply to “${picked.selectedOptions[0].text}”.`;
    choice.value = (same ?? options.find((option) => option.defaultSelected)).value;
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

  // A row is found by its own words, and by the names of the subsets that it is in.
  // The status line says what is hidden, on the screen and on paper.
  filter() {
    const [tag, typed] = [this.subsets?.value ?? "", this.search?.value.trim() ?? ""];
    const simple = (text) => text.toLowerCase().replaceAll("−", "-");
    const names = new Map([...(this.subsets?.options ?? [])].map((option) => [option.value, option.text]));
    const rows = [...this.body.rows];
    for (const row of rows) {
      const tags = row.dataset.tags?.split(" ") ?? [];
      const text = simple([...[...row.cells].map(textOf), ...tags.map((each) => names.get(each))].join(" "));
      row.hidden = (tag && !tags.includes(tag)) || !simple(typed).split(/\s+/).every((word) => text.includes(word));
    }
    const rules = [tag && names.get(tag), typed && `containing “${typed}”`].filter(Boolean);
    const filtered = rules.length ? `Filtered to ${this.shown.length} of ${rows.length} rows: ${rules.join("; ")}.` : "";
    this.status.textContent = `${this.lacking} ${rows.length ? filtered : "There is nothing to show for this choice."}`.trim();
  }

  // The rows that `range` touches, under one row of headings. A browser's own copy would shift spanning headings.
  plainCopy(range) {
    const rows = this.shown.filter((row) => range.intersectsNode(row));
    const lines = [this.columns.map(({ heading }) => heading), ...rows.map((row) => this.columns.map(({ at }) => oneLine(row.cells[at])))];
    const copy = make("table");
    for (const line of lines) {
      copy.insertRow().append(...line.map((text) => make(line === lines[0] ? "th" : "td", { textContent: inert(text) })));
    }
    return copy;
  }

  // The rows as shown, with one quantity in each column. The caption goes beneath them, to say what they are.
  download() {
    const fields = this.columns.flatMap(({ at, heading }) => {
      const values = this.shown.map((row) => valuesOf(row.cells[at]));
      const labels = new Set(values.flatMap((each) => [...each.keys()]));
      const isNumber = this.headings[at].matches(".number");
      return [...(labels.size ? labels : [""])].map((label) => [
        csvField([heading, label].filter(Boolean).join(": ")),
        ...values.map((each) => csvField(each.get(label), isNumber)),
      ]);
    });
    const note = [this.box.querySelector(".caption"), this.status].map(textOf).join(" ").trim();
    const lines = [...fields[0].map((_, row) => fields.map((column) => column[row])), [], [csvField(note)]];
    // Excel needs the byte-order mark to read UTF-8.
    const file = new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)], { type: "text/csv" });
    const name = [this.box.dataset.subject || document.body.dataset.subject, this.box.id].filter(Boolean).join("-");
    make("a", { href: URL.createObjectURL(file), download: `${name}.csv` }).click();
  }
}

const tables = new Map(all(document, ".table:has(.controls)").map((box) => [`#${box.id}`, new LiveTable(box)]));

// Tables above the reader's may change their height, so the list that was used is held where it is.
function choose(picked) {
  const before = picked.getBoundingClientRect().top;
  for (const table of tables.values()) table.follow(picked);
  scrollBy(0, picked.getBoundingClientRect().top - before);
}

// A link to a table shows the rows that it promises, whatever the table was filtered to.
for (const link of all(document, 'a[href^="#table-"]')) {
  link.addEventListener("click", () => tables.get(link.hash)?.showOnly(link.dataset.subset ?? ""));
}

// A selection of more than one cell is copied with each table in its plain form.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (selection.isCollapsed || event.target.matches?.("input, textarea")) return;
  // Firefox selects each cell as a range of its own.
  const [range, last] = [selection.getRangeAt(0).cloneRange(), selection.getRangeAt(selection.rangeCount - 1)];
  range.setEnd(last.endContainer, last.endOffset);
  const touched = [...tables.values()].filter((each) => range.intersectsNode(each.table));
  const firstCell = range.startContainer.parentElement?.closest("td, th");
  if (!touched.length || firstCell?.textContent.includes(range.toString().trim())) return;

  const [holder, rest] = [make("div"), range.cloneRange()];
  for (const each of touched) {
    const before = rest.cloneRange();
    before.setEndBefore(each.table);
    holder.append(before.cloneContents(), each.plainCopy(range));
    rest.setStartAfter(each.table);
  }
  holder.append(rest.cloneContents());
  for (const needless of all(holder, ".controls, .mark, template, script")) needless.remove();
  // Only an element that is on the page has its text laid out in lines and tabs.
  document.body.append(holder);
  event.clipboardData.setData("text/plain", holder.innerText.trim());
  event.clipboardData.setData("text/html", holder.innerHTML);
  holder.remove();
  event.preventDefault();
});
