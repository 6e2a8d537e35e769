/** The commands that compare settings. */
import type { Command } from "../command";

export const COMPARING: Record<string, Command> = {};
