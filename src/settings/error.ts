/** A wrong name, value or device profile. The message is for the user. */
export class SettingError extends Error {}
