/** Advice that has been simulated. */
export { advise, type Advice, type Figures, type Remedy } from "./advise";
