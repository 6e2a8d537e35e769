/** The commands that ask a real server or device. */
import type { Command } from "../command";
import { calibrate } from "./calibrate";
import { importCommand } from "./import";
import { measure } from "./measure";

export const MEASURING: Record<string, Command> = { import: importCommand, measure, calibrate };
