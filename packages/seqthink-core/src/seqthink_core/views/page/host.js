// As an MCP App, the page gets its session from the host, in the result of the tool call.

function connectToHost() {
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const applyTheme = (context) => context?.theme && (document.documentElement.dataset.theme = context.theme);
  const reportSize = () =>
    send({ method: "ui/notifications/size-changed", params: { height: document.documentElement.scrollHeight } });

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    if (data.id === "hello" && data.result) {
      applyTheme(data.result.hostContext);
      send({ method: "ui/notifications/initialized", params: {} });
    } else if (data.method === "ui/notifications/host-context-changed") {
      applyTheme(data.params);
    } else if (data.method === "ui/notifications/tool-result") {
      const session = data.params._meta?.["seqthink/session"];
      document.documentElement.classList.toggle("framed", Boolean(session));
      if (session) showSession(session);
      else showMessage(data.params.content?.[0]?.text ?? "");
      reportSize();
    } else if (data.method === "ping" || data.method === "ui/resource-teardown") {
      send({ id: data.id, result: {} });
    }
  });
  const params = { protocolVersion: "2026-01-26", appInfo: { name: "seqthink", version: "1" }, appCapabilities: {} };
  send({ id: "hello", method: "ui/initialize", params });
}

if (!embedded) connectToHost();
