// Reads {command, args, stateless, calls} on stdin, makes the calls with the TypeScript SDK, and prints what came back.
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { command, args, stateless, calls } = await json(process.stdin);
const client = new Client({ name: "conformance", version: "0" }, stateless ? { versionNegotiation: { mode: "auto" } } : {});
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const { tools } = await client.listTools();
const results = [];
for (const call of calls) results.push(await client.callTool(call));
console.log(JSON.stringify({ generation: client.getNegotiatedProtocolVersion(), tools, results }));
await client.close();
