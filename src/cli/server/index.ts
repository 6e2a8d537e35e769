/** The commands that ask a real server or device. */
import type { Command } from "../command";

export const MEASURING: Record<string, Command> = {};
