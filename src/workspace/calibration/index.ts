/** Making a device profile from measurements. */
export { fitToPlan, fitToQuery } from "./from-plan";
