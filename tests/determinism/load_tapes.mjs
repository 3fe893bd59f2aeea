// usage: node load_tapes.mjs MUSTER.WASM TAPE...
//
// As load_tapes.c does.
import { readFileSync } from "node:fs";
import { load, World } from "../../examples/js/muster.js";

const [module, ...tapes] = process.argv.slice(2);
const library = await load(readFileSync(module));
for (const path of tapes) {
  const played = new World(library, readFileSync(path));
  const loaded = new World(library, played.save());
  console.log(loaded.reply().hash);
  loaded.destroy();
  played.destroy();
}
