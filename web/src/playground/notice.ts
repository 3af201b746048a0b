// The line at the top of the page that tells the visitor what became of something they did.
import { Store } from "../common/store";

/** Prose with backquotes, or nothing. */
export const notice = new Store("");
