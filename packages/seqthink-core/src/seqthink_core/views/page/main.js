// Draws a session, and connects the pointer and the keyboard to it.

const LONGEST_TITLE = 600;
const LIST_KEYS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

function drawHeader(session) {
  let steps = counted(session.stepCount, "step");
  if (session.steps.length < session.stepCount) steps += `, ${session.steps.length.toLocaleString("en")} shown`;
  document.title = `${session.name} · seqthink`;
  byId("goal").textContent = session.goal.slice(0, LONGEST_TITLE);
  const facts = [session.name, session.stepCount > 0 && steps, localTime(session.updated)].filter(Boolean);
  fill(byId("facts"), session.stepCount > 0 ? [tag(session.status, session.status)] : []);
  if (session.events.length === 0) facts.push("No test run, command or change was seen");
  byId("facts").append(facts.join(" · "));
}

function onListKey(view, event) {
  if (!(event.key in LIST_KEYS)) return;
  event.preventDefault();
  view.move(LIST_KEYS[event.key]);
}

function onSearchKey(view, event) {
  const direction = { ArrowDown: 1, ArrowUp: -1, Enter: event.shiftKey ? -1 : 1 }[event.key];
  if (!direction) return;
  event.preventDefault();
  view.move(view.hasChosen ? direction : 0);
}

function onPageKey(event) {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").select();
    byId("search").focus();
  } else if (event.key === "Escape") {
    document.body.classList.remove("reading");
  }
}

function listen(view) {
  byId("steps").onclick = (event) => {
    const row = view.rowAt(event.target.closest("li")?.id.replace("row-", ""));
    if (row) view.select(row);
  };
  byId("steps").onkeydown = (event) => onListKey(view, event);
  byId("search").onkeydown = (event) => onSearchKey(view, event);
  byId("search").oninput = byId("stale-only").onchange = () => {
    view.filter();
    scrollTo(0, 0);
  };
  document.onkeydown = onPageKey;
  window.onhashchange = () => view.followHistory();
}

function showSession(session) {
  const view = new View(session);
  byId("message").hidden = true;
  byId("bar").hidden = document.querySelector("main").hidden = false;
  document.body.classList.toggle("thoughtless", session.steps.length === 0);
  drawHeader(session);
  // A session of thoughts alone has nothing to review but those.
  byId("summary").hidden = session.events.length === 0;
  fill(byId("summary"), summary(view, session));
  fill(byId("findings"), findings(view, session));
  view.filter();
  listen(view);
  view.followHistory();
}

function showMessage(text) {
  byId("bar").hidden = document.querySelector("main").hidden = true;
  byId("goal").textContent = "No session to draw";
  byId("facts").replaceChildren();
  Object.assign(byId("message"), { hidden: false, textContent: text });
}

const embedded = JSON.parse(byId("session").textContent);
if (embedded) showSession(embedded);
