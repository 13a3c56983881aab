// Definitions of the servers that the window is tried on.

import { fileURLToPath } from "node:url";

import { script } from "../../support/programs.mjs";

export const TALKER = fileURLToPath(new URL("../fixtures/talker.mjs", import.meta.url));

export const talker = script(TALKER);
export const broken = script("-e", "console.error('cannot open the database'); process.exit(3)");
