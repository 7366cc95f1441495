// Prints the command that the bundle library makes of an unpacked bundle and a user's settings, as Claude Desktop does.
import { readFileSync } from "node:fs";
import { sep } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

const [extensionPath, settings] = process.argv.slice(2);
const manifest = JSON.parse(readFileSync(`${extensionPath}/manifest.json`, "utf8"));
const options = { manifest, extensionPath, systemDirs: {}, userConfig: JSON.parse(settings), pathSeparator: sep };
console.log(JSON.stringify(await getMcpConfigForManifest(options)));
