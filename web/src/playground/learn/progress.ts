// How far the student has got with each lesson.
import { recall, remember, Store } from "../../common/store";

export interface LessonProgress {
  /** The page that was last open, from 1, and how many there are. */
  page: number;
  pages: number;
  /** The numbers of the pages that have been opened, of those that are exercises, and of those that are solved. */
  seen: number[];
  exercises: number[];
  solved: number[];
}

type Progress = Record<string, LessonProgress | undefined>;

const KEY = "progress";
const NOT_BEGUN: LessonProgress = { page: 1, pages: 0, seen: [], exercises: [], solved: [] };

export const progress = new Store(recall<Progress>(KEY, {}));

/** It starts from what is stored, since another tab may have added to that. */
function update(lesson: string, change: (old: LessonProgress) => Partial<LessonProgress>): void {
  const all = recall(KEY, progress.value);
  const old = all[lesson] ?? NOT_BEGUN;
  progress.value = { ...all, [lesson]: { ...old, ...change(old) } };
  remember(KEY, progress.value);
}

function including(numbers: number[], number: number): number[] {
  return numbers.includes(number) ? numbers : [...numbers, number];
}

export function noteOpened(lesson: string, page: number, pages: number, isExercise: boolean): void {
  update(lesson, ({ seen, exercises }) => ({
    page,
    pages,
    seen: including(seen, page),
    exercises: isExercise ? including(exercises, page) : exercises,
  }));
}

export function noteSolved(lesson: string, page: number): void {
  update(lesson, ({ solved }) => ({ solved: including(solved, page) }));
}

export function isFinished({ pages, seen, exercises, solved }: LessonProgress): boolean {
  return seen.length === pages && exercises.every((page) => solved.includes(page));
}
