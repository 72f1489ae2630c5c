// Runs the engine of the Perfetto UI, which expects to be a web worker, with its RPC stream on
// standard input and output. The argument is the engine's directory.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const read = (name) => fs.readFileSync(path.join(process.argv[2], name));

class LocalRequest {
  open(method, url) {
    this.name = path.basename(url);
  }

  send() {
    this.response = read(this.name);
  }
}

const worker = { location: { href: "" } };
Object.assign(globalThis, { self: worker, importScripts() {}, XMLHttpRequest: LocalRequest });
console.log = console.error;
vm.runInThisContext(read("engine_bundle.js").toString());

const port = { postMessage: (data) => process.stdout.write(data) };
worker.onmessage({ data: port });
process.stdin.on("data", (data) => port.onmessage({ data }));
