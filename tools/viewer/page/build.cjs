// Usage: node build.cjs OUT.cc, which also writes licences.txt beside it.
// Written for the oldest Node.js that a supported system has.
const crypto = require("crypto");
const esbuild = require("esbuild");
const fs = require("fs");
const path = require("path");

// Each file in src/views is a view, and needs no mention anywhere else.
const views = fs.readdirSync("src/views").sort();
const imports =
  views.map((file, i) => `import view${i} from "./views/${file}";`).join("") +
  `const views = [${views.map((_, i) => `view${i}`)}];`;

const packages = new Set();

function bundle(contents, options) {
  const stdin = { contents, resolveDir: path.resolve("src") };
  const built = esbuild.buildSync({ stdin, bundle: true, write: false, metafile: true, ...options });
  for (const input of Object.keys(built.metafile.inputs)) {
    if (input.startsWith("node_modules/")) packages.add(input.split("/")[1]);
  }
  return built.outputFiles[0].text;
}

const script = bundle(`${imports} import { start } from "./main"; start(views);`, {
  minify: true,
  target: "es2020",
});
const sheets = ["src/style.css", "src/heap/heap.css"].map((file) => fs.readFileSync(file, "utf8"));
const style = esbuild.transformSync(sheets.join(""), {
  loader: "css",
  minify: true,
}).code;
const declare = bundle(`${imports} import { overview } from "./overview"; declared({ views, overview });`, {
  target: "es2019",
});
let declarations;
new Function("declared", declare)((value) => (declarations = JSON.stringify(value)));

// Only this script may run, and it can reach nothing but its own server.
const hash = crypto.createHash("sha256").update(script).digest("base64");
const policy =
  `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; ` +
  "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'";
const html = `<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width"><meta name="referrer" content="no-referrer">
<title>Startrail</title><link rel="icon" href="data:,"><style>${style}</style>
<body><!--report--><div id="app"></div><script>${script}</script></html>
`;

const licence = (name) => `${name}\n\n${fs.readFileSync(`node_modules/${name}/LICENSE`, "utf8")}\n`;
fs.writeFileSync(path.join(path.dirname(process.argv[2]), "licences.txt"), [...packages].sort().map(licence).join("\n"));

const literal = (text) => `R"startrail(${text})startrail"sv`;
fs.writeFileSync(
  process.argv[2],
  `#include "tools/viewer/page/bundle.h"
using namespace std::literals;
std::string_view startrail::viewer::PageHtml() { return ${literal(html)}; }
std::string_view startrail::viewer::ViewDeclarations() { return ${literal(declarations)}; }
`,
);
