// Fills each table from its data, and lets the reader search, sort, copy and download it.

/**
 * In a column of text, a number is a place among the words. A word has its text as shown and,
 * if that differs, in full.
 * @typedef {string | number | null} Cell
 * @typedef {{words: string[][], rows: Cell[][], marked: number[]}} Data
 * @typedef {{header: HTMLTableCellElement, title: string, kind: string, choice: string}} Column
 */

const whole = new Intl.NumberFormat("en");
const amount = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const signed = new Intl.NumberFormat("en", { signDisplay: "exceptZero" });
const alphabetical = new Intl.Collator("en", { numeric: true });

/**
 * @template {Element} T
 * @param {Element} root
 * @param {string} selector
 * @param {new () => T} kind
 */
function part(root, selector, kind) {
  const found = root.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`the table has no ${selector}`);
}

/**
 * Whether `term` is the whole of `text`, or its first parts: `rs1` of `rs1.example.com,16020`.
 * @param {string} text
 * @param {string} term
 */
function names(text, term) {
  return text.startsWith(term) && (text.length === term.length || ".,/ ".includes(text[term.length]));
}

/** Every server, rack and table on the page, in lower case. @type {Set<string>} */
const knownNames = new Set();

class Table {
  /** @param {HTMLElement} root */
  constructor(root) {
    /** @type {Data} */
    const data = JSON.parse(part(root, "script", HTMLScriptElement).text);
    this.words = data.words;
    for (const word of data.words.flat()) knownNames.add(word.toLowerCase());
    this.rows = data.rows;
    this.found = data.rows;
    this.marked = new Set(data.marked.map((index) => data.rows[index]));
    this.subject = root.dataset.subject;
    this.pageRows = Number(root.dataset.pageRows);
    this.search = part(root, "input", HTMLInputElement);
    this.picker = root.querySelector("select");
    this.status = part(root, "[role=status]", HTMLElement);
    this.body = part(root, "tbody", HTMLTableSectionElement);
    this.more = part(root, ".more", HTMLButtonElement);
    /** @type {Column[]} */
    this.columns = [...root.querySelectorAll("th")].map((header) => ({
      header,
      title: header.textContent ?? "",
      kind: header.className,
      choice: header.dataset.choice ?? "",
    }));
    this.longestBar = 2;

    this.search.addEventListener("input", () => this.update());
    this.picker?.addEventListener("change", () => this.update());
    this.columns.forEach(({ header }, at) => header.addEventListener("click", () => this.sort(at)));
    this.more.addEventListener("click", () => this.showMore());
    part(root, ".copy", HTMLElement).addEventListener("click", () => this.copy());
    part(root, ".download", HTMLElement).addEventListener("click", () => this.download());
    this.update();
  }

  /** @param {number} column */
  isText(column) {
    return ["text", "code"].includes(this.columns[column].kind);
  }

  /** The texts of a cell of text: as shown, and in full. @param {Cell} cell */
  texts(cell) {
    return typeof cell === "number" ? this.words[cell] : [cell ?? ""];
  }

  /** A term finds the rows that it names. If it names nothing on the page, those that contain it. */
  matchingRows() {
    const query = this.search.value.trim().toLowerCase();
    if (query === "") return this.rows;
    const columns = [...this.columns.keys()].filter((column) => this.isText(column));
    /** @param {(text: string) => boolean} test */
    const rowsWith = (test) => {
      const isMatch = (/** @type {string} */ text) => test(text.toLowerCase());
      return this.rows.filter((row) => columns.some((at) => this.texts(row[at]).some(isMatch)));
    };
    const named = rowsWith((text) => names(text, query));
    if (named.length > 0) return named;
    let found = this.rows;
    for (const term of query.split(/\s+/)) {
      const exact = rowsWith((text) => names(text, term));
      const isName = exact.length > 0 || [...knownNames].some((text) => names(text, term));
      const matches = new Set(isName ? exact : rowsWith((text) => text.includes(term)));
      found = found.filter((row) => matches.has(row));
    }
    return found;
  }

  /** Amounts start with the largest. Rows without a value come last. @param {number} column */
  sort(column) {
    const { header, kind } = this.columns[column];
    const risesFirst = this.isText(column) || kind === "count";
    const rises = header.ariaSort ? header.ariaSort === "descending" : risesFirst;
    for (const other of this.columns) other.header.ariaSort = null;
    header.ariaSort = rises ? "ascending" : "descending";
    const isText = this.isText(column);
    const isEmpty = (/** @type {Cell} */ cell) => (isText ? !this.texts(cell)[0] : cell === null);
    this.rows.sort(({ [column]: a }, { [column]: b }) => {
      if (isEmpty(a) || isEmpty(b)) return Number(isEmpty(a)) - Number(isEmpty(b));
      const order = isText
        ? alphabetical.compare(this.texts(a)[0], this.texts(b)[0])
        : Number(a) - Number(b);
      return rises ? order : -order;
    });
    this.update();
  }

  update() {
    this.longestBar = 2;
    for (const [column, { header, kind, choice }] of this.columns.entries()) {
      header.hidden = choice !== "" && this.picker !== null && choice !== this.picker.value;
      if (kind !== "ratio" || header.hidden) continue;
      for (const row of this.rows) this.longestBar = Math.max(this.longestBar, Number(row[column]));
    }
    this.found = this.matchingRows();
    this.body.replaceChildren();
    this.addRows();
  }

  addRows() {
    const shown = this.body.rows.length;
    this.body.append(...this.found.slice(shown, shown + this.pageRows).map((row) => this.draw(row)));
    this.more.hidden = this.body.rows.length === this.found.length;
    const [visible, found, all] = [this.body.rows, this.found, this.rows].map((list) =>
      whole.format(list.length),
    );
    const rest = this.more.hidden ? "" : `; the first ${visible} are shown`;
    this.status.textContent = `${found} of ${all} ${this.subject}${rest}`;
  }

  /** The focus goes to the first new row, as the button may be gone. */
  showMore() {
    const shown = this.body.rows.length;
    this.addRows();
    this.body.rows[shown].tabIndex = -1;
    this.body.rows[shown].focus();
  }

  /** @param {Cell[]} row */
  draw(row) {
    const line = document.createElement("tr");
    line.classList.toggle("hot", this.marked.has(row));
    for (const [column, { header, kind }] of this.columns.entries()) {
      if (header.hidden) continue;
      const [cell, value] = [line.insertCell(), row[column]];
      cell.className = kind;
      if (this.isText(column)) {
        const [shown, full] = this.texts(value);
        cell.textContent = shown;
        if (full) cell.title = full;
      } else if (typeof value !== "number") {
        cell.textContent = "–";
      } else if (kind === "ratio") {
        cell.textContent = `${value.toFixed(2)}×`;
        cell.style.setProperty("--bar", `${(100 * value) / this.longestBar}%`);
      } else {
        cell.textContent = (kind === "count" ? whole : kind === "change" ? signed : amount).format(value);
      }
    }
    return line;
  }

  /**
   * Every row that was found, with full names and every load.
   * @param {string} separator
   */
  export(separator) {
    /** @param {string} text */
    const field = (text) => {
      // A spreadsheet would run such text as a formula.
      const inert = /^\s*[=+\-@]/.test(text) ? `'${text}` : text;
      const needsQuotes = inert.includes(separator) || /[";]/.test(inert);
      return needsQuotes ? `"${inert.replaceAll('"', '""')}"` : inert;
    };
    const titles = this.columns.map(({ title, choice }) => field(choice ? `${choice}: ${title}` : title));
    const lines = this.found.map((row) =>
      row.map((cell, at) => (this.isText(at) ? field(this.texts(cell).at(-1) ?? "") : (cell ?? ""))),
    );
    return [titles, ...lines].map((line) => `${line.join(separator)}\n`).join("");
  }

  async copy() {
    try {
      await navigator.clipboard.writeText(this.export("\t"));
      this.status.textContent = `Copied ${whole.format(this.found.length)} ${this.subject}`;
    } catch {
      this.status.textContent = "The browser does not let this page copy. Use Download CSV.";
    }
  }

  download() {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([this.export(",")], { type: "text/csv" }));
    link.download = `${this.subject}.csv`;
    link.click();
    URL.revokeObjectURL(link.href);
  }
}

for (const root of document.querySelectorAll(".table")) {
  if (root instanceof HTMLElement) new Table(root);
}
