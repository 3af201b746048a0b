// The theme and the size of the type, which are kept across reloads.
import { recall, remember } from "./store";

const root = document.documentElement;
const SIZE_STEP = 1.1;

export function restoreAppearance(): void {
  root.style.colorScheme = recall("theme", "");
  root.style.fontSize = recall("type-size", "");
}

function switchTheme(): void {
  const chosen = root.style.colorScheme;
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.style.colorScheme = isDark ? "light" : "dark";
  remember("theme", root.style.colorScheme);
}

function resize(factor: number): void {
  const pixels = parseFloat(getComputedStyle(root).fontSize) * factor;
  root.style.fontSize = `${Math.min(40, Math.max(10, pixels))}px`;
  remember("type-size", root.style.fontSize);
}

const larger = () => resize(SIZE_STEP);
const smaller = () => resize(1 / SIZE_STEP);

export const APPEARANCE_KEYS = { t: switchTheme, "+": larger, "=": larger, "-": smaller };

export function AppearanceButtons() {
  return (
    <span class="appearance">
      <button onClick={switchTheme} title="Light or dark (t)" aria-label="Light or dark">
        ◐
      </button>
      <button onClick={smaller} title="Smaller type (-)" aria-label="Smaller type">
        A−
      </button>
      <button onClick={larger} title="Larger type (+)" aria-label="Larger type">
        A+
      </button>
    </span>
  );
}
