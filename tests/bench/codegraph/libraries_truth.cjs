// Prints public names of installed packages, with where the TypeScript compiler finds them.
// Usage: node libraries_truth.cjs TYPESCRIPT PROJECT PACKAGE...   The output is as libraries_truth.py's.
const crypto = require("crypto");
const path = require("path");
const [typescript, project, ...packages] = process.argv.slice(2);
const ts = require(typescript);

const options = { module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler, types: [] };
const from = path.join(project, "index.ts");
const entries = packages.map((name) => ts.resolveModuleName(name, from, options, ts.sys).resolvedModule.resolvedFileName);
const program = ts.createProgram(entries, options);
const checker = program.getTypeChecker();

function placesOf(symbol) {
  const declarations = (symbol.declarations ?? []).filter((node) => !ts.isSourceFile(node));
  return declarations
    .filter((node) => !program.isSourceFileDefaultLibrary(node.getSourceFile()))
    .filter((node) => !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier))
    .map((node) => {
      const file = node.getSourceFile();
      const lineAt = (position) => file.getLineAndCharacterOfPosition(position).line + 1;
      return [file.fileName, lineAt(node.getStart()), lineAt(node.getEnd())];
    });
}

function sample(named) {
  const hash = (name) => crypto.createHash("sha1").update(name).digest("hex");
  return named
    .filter(([name]) => /\.[A-Za-z]\w*$/.test(name) && !/\.(default|prototype)\b/.test(name))
    .sort(([first], [second]) => hash(first).localeCompare(hash(second)))
    .map(([name, symbol]) => ({ name, places: placesOf(symbol) }))
    .filter((row) => row.places.length)
    .slice(0, 20);
}

const truth = {};
packages.forEach((name, index) => {
  const module =
    checker.getSymbolAtLocation(program.getSourceFile(entries[index])) ??
    checker.getAmbientModules().find((ambient) => ambient.name === `"${name}"`);
  const top = [];
  const members = [];
  for (let symbol of checker.getExportsAndPropertiesOfModule(module)) {
    const dotted = `${name}.${symbol.name}`;
    if (symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
    top.push([dotted, symbol]);
    if (symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface)) {
      for (const member of checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol))) {
        members.push([`${dotted}.${member.name}`, member]);
      }
    }
  }
  truth[name] = [...sample(top), ...sample(members)];
});
console.log(JSON.stringify(truth));
