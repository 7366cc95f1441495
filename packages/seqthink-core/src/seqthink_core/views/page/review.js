// What a reviewer asks first: what was requested, how each check stands, and what changed in each file.

const MOST_FILES_UNFOLDED = 12;
const LONG_REQUEST = 600;
const LINE_CLASSES = { "+": "added", "-": "removed", "@": "hunk" };

function requestCard(request) {
  const text = plainText(request);
  if (text.length <= LONG_REQUEST) return element("div", "card request", prose("", request));
  return element("div", "card request", fold([`${text.slice(0, LONG_REQUEST / 2)}…`], false, prose("", request)));
}

function checkCard(view, check) {
  return element(
    "div",
    `card check ${check.tone}`,
    element("span", "heading", element("strong", "", check.label), tag(check.state, check.tone)),
    ...(check.runs ?? []).map((run) =>
      note(element("code", "", run.command), " ", rowLink(view, view.rowAt(run.address), run.result)),
    ),
    ...(check.lists ?? []).map((list) => element("div", "", note(list.label), ...foldedLines(list.items))),
  );
}

// The first few lines, and a fold that holds the rest.
function foldedLines(items, draw = (item) => element("code", "line", item)) {
  const lines = items.map(draw);
  const rest = lines.splice(MOST_FILES_UNFOLDED);
  if (rest.length > 0) lines.push(fold([`and ${rest.length} more`], false, fill(element("div", ""), rest)));
  return lines;
}

function fileHeading(file) {
  return [
    element("code", "path", file.path),
    file.isTest && tag("test", "paused"),
    file.verb !== "changed" && tag(file.verb, "plain"),
    file.added > 0 && element("span", "count added", `+${file.added}`),
    file.removed > 0 && element("span", "count removed", `−${file.removed}`),
  ];
}

function fileLink(view, file) {
  const anchor = element("a", "file", ...fileHeading(file));
  anchor.href = `#${file.address}`;
  anchor.onclick = (event) => {
    event.preventDefault();
    view.visit(file.address);
  };
  return anchor;
}

function summary(view, session) {
  const files = foldedLines(session.files, (file) => fileLink(view, file));
  return [
    element("section", "", element("h2", "", "Request"), ...session.requests.map(requestCard)),
    element(
      "section",
      "",
      element("h2", "", `${counted(session.files.length, "file")} changed`),
      files.length > 0 && element("div", "card files", ...files),
      ...session.notes.map((text) => note(text)),
    ),
    element("section", "", element("h2", "", "Checks"), ...session.checks.map((check) => checkCard(view, check))),
  ];
}

function diffLines(diff, words) {
  const line = (text) => element("span", `line ${LINE_CLASSES[text[0]] ?? ""}`, ...highlighted(text, words));
  return fill(element("code", "diff"), diff.split("\n").map(line));
}

// A folded diff is drawn only when it is opened, since it may be very long.
function fileDiff(file, words) {
  const isOpen = !file.foldedAs || words.length > 0;
  const node = fold([...fileHeading(file), file.foldedAs && note(file.foldedAs)], isOpen, file.note && note(file.note));
  Object.assign(node, { id: `diff-${file.address}`, className: "change" });
  const draw = () => {
    if (node.open && file.diff && !node.querySelector(".diff")) node.append(diffLines(file.diff, words));
  };
  node.ontoggle = draw;
  draw();
  return node;
}

// The diffs of the files that have all the searched words.
function diffs(session, words) {
  const matches = (file) => words.every((word) => `${file.path}\n${file.diff ?? ""}`.toLowerCase().includes(word));
  const shown = session.files.filter(matches).map((file) => fileDiff(file, words));
  return shown.length > 0 ? [element("h2", "", "Changes"), ...shown] : [];
}
