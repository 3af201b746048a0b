// Numbers as the pages write them.

export function grouped(number: number): string {
  return number.toLocaleString("en-US");
}

/** "1 line", "2,000 lines". */
export function count(number: number, noun: string): string {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/** "980", "12.3K", "4.1M". */
export function short(number: number): string {
  return number < 10_000 ? grouped(number) : compact.format(number);
}

/** The class names that apply, for a `class` attribute. */
export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}
