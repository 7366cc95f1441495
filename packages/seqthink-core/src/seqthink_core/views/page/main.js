// Draws a session, and moves the selection by pointer and keyboard.

function fill(id, nodes) {
  const fragment = document.createDocumentFragment();
  for (const node of nodes) fragment.append(node);
  byId(id).replaceChildren(fragment);
}

function drawHeader(session) {
  const count = `${session.stepCount.toLocaleString("en")} step${session.stepCount === 1 ? "" : "s"}`;
  const shown = session.steps.length < session.stepCount ? `, ${session.steps.length.toLocaleString("en")} shown` : "";
  const when = new Date(session.updated).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  document.title = `${session.name} · seqthink`;
  byId("goal").textContent = session.goal.slice(0, 600);
  fill("facts", [tag(session.status, session.status), `${session.name} · ${count}${shown} · ${when}`]);
}

function showSession(session) {
  const order = session.steps.map((step) => step.id);
  let selected;
  const view = {
    steps: new Map(session.steps.map((step) => [step.id, step])),
    select(id) {
      byId(`step-${selected}`)?.setAttribute("aria-selected", "false");
      selected = id;
      const row = byId(`step-${id}`);
      row.ariaSelected = "true";
      byId("steps").setAttribute("aria-activedescendant", row.id);
      // Not scrollIntoView, which would also scroll the chat around an App.
      const scroller = byId("scroller");
      const lowest = row.offsetTop + ROW - scroller.clientHeight;
      scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), row.offsetTop);
      fill("details", stepDetails(view, session, view.steps.get(id)));
    },
  };

  byId("message").hidden = true;
  document.querySelector("main").hidden = false;
  drawHeader(session);
  drawGraph(session.steps);
  fill("steps", session.steps.map(stepRow));
  fill("findings", findings(view, session));
  byId("steps").onclick = (event) => {
    const row = event.target.closest("li");
    if (row) view.select(Number(row.id.slice("step-".length)));
  };
  byId("steps").onkeydown = (event) => {
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };
    if (!(event.key in moves)) return;
    event.preventDefault();
    view.select(order[Math.min(Math.max(order.indexOf(selected) + moves[event.key], 0), order.length - 1)]);
  };
  view.select(order.at(-1));
}

function showMessage(text) {
  document.querySelector("main").hidden = true;
  byId("goal").textContent = "No session to draw";
  byId("facts").replaceChildren();
  Object.assign(byId("message"), { hidden: false, textContent: text });
}

const embedded = JSON.parse(byId("session").textContent);
if (embedded) showSession(embedded);
