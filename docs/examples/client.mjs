// node client.mjs URL SET KEY...: asks a set that Redis or Valkey serves. Needs `npm install redis`.
import { createClient } from "redis";

const [url, set, ...keys] = process.argv.slice(2);
const client = await createClient({ url }).connect();
const answers = await client.sendCommand(["XP.MEXISTS", set, ...keys]);
answers.forEach((answer, i) => console.log(keys[i], answer instanceof Error ? answer.message : answer === 1));
await client.quit();
