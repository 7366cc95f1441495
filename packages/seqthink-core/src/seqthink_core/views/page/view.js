// What is shown of a session: the search, the selected row, and the address of both.

class View {
  words = [];
  shown = [];
  // Whether the reader has chosen a row since the search changed. Until then, Enter goes to the first match.
  hasChosen = false;

  constructor(session) {
    this.session = session;
    this.steps = new Map(session.steps.map((step) => [step.id, step]));
    this.files = new Map(session.files.map((file) => [file.path, file]));
    this.rows = [...session.steps, ...session.events].sort((first, second) => first.order - second.order);
    this.selected = session.steps.at(-1) ?? this.rows.at(-1);
    this.searched = new Map();
    for (const row of this.rows) {
      this.searched.set(row, [...searchedTexts(this, row), ...labelsOf(row)].join("\n").toLowerCase());
    }
  }

  rowAt(address) {
    return this.rows.find((row) => row.address === address);
  }

  // Those that a step made, rests on or settled.
  assumptionsOf(step) {
    const labels = [...(step.restsOn ?? []), ...(step.refutedBases ?? [])];
    return this.session.assumptions.filter(
      (assumption) => labels.includes(assumption.label) || assumption.settledBy === step.id,
    );
  }

  // Draws the rows and the diffs that pass the search and the "Stale only" box.
  filter() {
    this.words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const staleOnly = byId("stale-only").checked;
    const hasWords = (row) => this.words.every((word) => this.searched.get(row).includes(word));
    this.shown = this.rows.filter((row) => (row.isStale || !staleOnly) && hasWords(row));
    this.hasChosen = false;

    const isFiltered = this.words.length > 0 || staleOnly;
    document.body.classList.toggle("filtered", isFiltered);
    byId("count").textContent = isFiltered ? `${this.shown.length} of ${this.rows.length}` : "";
    drawGraph(this.shown);
    fill(byId("steps"), this.shown.map((row) => listRow(this, row)));
    fill(byId("changes"), staleOnly ? [] : diffs(this.session, this.words));

    const row = isFiltered ? this.shown[0] : this.selected;
    if (row) this.show(row);
    else fill(byId("details"), [note("No thought or event matches.")]);
  }

  clearFilter() {
    byId("search").value = "";
    byId("stale-only").checked = false;
    this.filter();
  }

  // Follows a link, so that Back returns to where the reader was.
  visit(address) {
    if (embedded && location.hash !== `#${address}`) {
      history.replaceState({ selected: this.selected?.address }, "");
      history.pushState(null, "", `#${address}`);
    }
    this.open(address);
  }

  // Goes to the row or the file that has an address.
  open(address) {
    const row = this.rowAt(address);
    if (row) {
      this.select(row);
      this.reveal(byId("reasoning"));
    } else if (this.session.files.some((file) => file.address === address)) {
      if (!byId(`diff-${address}`)) this.clearFilter();
      document.body.classList.remove("reading");
      byId(`diff-${address}`).open = true;
      this.reveal(byId(`diff-${address}`));
    }
  }

  followHistory() {
    const before = this.rowAt(history.state?.selected);
    if (location.hash) this.open(location.hash.slice(1));
    else if (this.shown.includes(before)) this.show(before);
  }

  // By the reader's choice, which opens the details on a narrow screen and gives the row an address.
  select(row) {
    if (!this.shown.includes(row)) this.clearFilter();
    this.hasChosen = true;
    document.body.classList.add("reading");
    this.show(row);
    this.keepAboveSheet();
    if (embedded) history.replaceState(null, "", `#${row.address}`);
  }

  show(row) {
    byId(`row-${this.selected?.address}`)?.setAttribute("aria-selected", "false");
    this.selected = row;
    const item = byId(`row-${row.address}`);
    item.ariaSelected = "true";
    byId("steps").setAttribute("aria-activedescendant", item.id);
    const scroller = byId("scroller");
    const lowest = item.offsetTop + ROW - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), item.offsetTop);
    const details = fill(byId("details"), rowDetails(this, row));
    details.scrollTop = Math.max((details.querySelector("mark")?.offsetTop ?? 0) - details.clientHeight / 2, 0);
  }

  // Brings a node's top to just under the search bar, unless all of it is in sight.
  // Not scrollIntoView, which would also scroll the chat around an App.
  reveal(node) {
    const { top, bottom } = node.getBoundingClientRect();
    const highest = byId("bar").offsetHeight + 8;
    if (top < highest || bottom > innerHeight) scrollBy(0, top - highest);
    this.keepAboveSheet();
  }

  // On a narrow screen the details are a sheet over the foot of the page, which must not hide the list.
  keepAboveSheet() {
    const isSheet = getComputedStyle(byId("details")).position === "fixed";
    const hidden = byId("reasoning").getBoundingClientRect().bottom - byId("details").getBoundingClientRect().top;
    if (isSheet && hidden > 0) scrollBy(0, hidden + 8);
  }

  move(rowCount) {
    const place = Math.min(Math.max(this.shown.indexOf(this.selected) + rowCount, 0), this.shown.length - 1);
    if (place >= 0) this.select(this.shown[place]);
  }
}
