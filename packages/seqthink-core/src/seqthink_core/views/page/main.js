// Draws a session, and moves the selection by pointer and keyboard.

function fill(id, nodes) {
  const fragment = document.createDocumentFragment();
  for (const node of nodes) fragment.append(node);
  byId(id).replaceChildren(fragment);
}

function drawHeader(session) {
  const count = `${session.stepCount.toLocaleString("en")} step${session.stepCount === 1 ? "" : "s"}`;
  const shown = session.steps.length < session.stepCount ? `, ${session.steps.length.toLocaleString("en")} shown` : "";
  const when = localTime(session.updated);
  document.title = `${session.name} · seqthink`;
  byId("goal").textContent = session.goal.slice(0, 600);
  fill("facts", [tag(session.status, session.status), `${session.name} · ${count}${shown} · ${when}`]);
}

class View {
  words = [];
  shown = [];

  constructor(session) {
    this.session = session;
    this.steps = new Map(session.steps.map((step) => [step.id, step]));
    this.rows = [...session.steps, ...session.events].sort((one, two) => one.order - two.order);
    this.searched = new Map(this.rows.map((row) => [row, searchedTexts(row).join("\n").toLowerCase()]));
  }

  filter() {
    this.words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const staleOnly = byId("stale-only").checked;
    this.shown = this.rows.filter(
      (row) => (!staleOnly || row.standing === "stale") && this.words.every((word) => this.searched.get(row).includes(word)),
    );
    byId("count").textContent = this.shown.length < this.rows.length ? `${this.shown.length} of ${this.rows.length}` : "";
    drawGraph(this.shown);
    fill("steps", this.shown.map((row) => listRow(row, this.words)));
    const row = this.shown.includes(this.selected) ? this.selected : this.shown[0];
    if (row) this.show(row);
    else fill("details", [note("Nothing matches.")]);
  }

  // By the reader's choice, which opens the details on a narrow screen and gives the row an address.
  select(row) {
    if (!this.shown.includes(row)) {
      byId("search").value = "";
      byId("stale-only").checked = false;
      this.filter();
    }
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
    // Not scrollIntoView, which would also scroll the chat around an App.
    const scroller = byId("scroller");
    const lowest = item.offsetTop + ROW - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), item.offsetTop);
    fill("details", rowDetails(this, this.session, row));
    const details = byId("details");
    details.scrollTop = Math.max((details.querySelector("mark")?.offsetTop ?? 0) - details.clientHeight / 2, 0);
  }

  keepAboveSheet() {
    const hidden = byId("reasoning").getBoundingClientRect().bottom - byId("details").getBoundingClientRect().top;
    const isSheet = getComputedStyle(byId("details")).position === "fixed";
    if (isSheet && hidden > 0 && byId("reasoning").contains(document.activeElement)) scrollBy(0, hidden + 8);
  }

  move(rows) {
    const place = Math.min(Math.max(this.shown.indexOf(this.selected) + rows, 0), this.shown.length - 1);
    if (place >= 0) this.select(this.shown[place]);
  }

  followAddress() {
    const row = this.rows.find((one) => `#${one.address}` === location.hash);
    if (row) this.select(row);
  }
}

function listen(view) {
  const moveBy = (moves) => (event) => {
    if (!(event.key in moves)) return;
    event.preventDefault();
    view.move(event.key === "Enter" && event.shiftKey ? -1 : moves[event.key]);
  };
  byId("steps").onclick = (event) => {
    const row = view.shown.find((one) => `row-${one.address}` === event.target.closest("li")?.id);
    if (row) view.select(row);
  };
  byId("steps").onkeydown = moveBy({ ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity });
  byId("search").onkeydown = moveBy({ ArrowDown: 1, ArrowUp: -1, Enter: 1 });
  byId("search").oninput = byId("stale-only").onchange = () => view.filter();
  document.onkeydown = (event) => {
    if (event.key === "/" && event.target !== byId("search")) {
      event.preventDefault();
      byId("search").select();
      byId("search").focus();
    } else if (event.key === "Escape") {
      document.body.classList.remove("reading");
    }
  };
  window.onhashchange = () => view.followAddress();
}

function showSession(session) {
  const view = new View(session);
  byId("message").hidden = true;
  document.querySelector("main").hidden = false;
  drawHeader(session);
  fill("findings", findings(view, session));
  view.selected = session.steps.at(-1) ?? view.rows.at(-1);
  view.filter();
  listen(view);
  view.followAddress();
}

function showMessage(text) {
  document.querySelector("main").hidden = true;
  byId("goal").textContent = "No session to draw";
  byId("facts").replaceChildren();
  Object.assign(byId("message"), { hidden: false, textContent: text });
}

const embedded = JSON.parse(byId("session").textContent);
if (embedded) showSession(embedded);
