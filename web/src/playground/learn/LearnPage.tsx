// The list of lessons. The address of a lesson's page is `#learn/NAME/NUMBER`.
import { visit } from "../../common/hooks";
import { useStore } from "../../common/store";
import { count } from "../../common/words";
import { catalogue } from "../../engine/engines";
import type { Item } from "../../engine/protocol";
import { Lesson } from "./Lesson";
import { isFinished, type LessonProgress, progress } from "./progress";

function Standing({ of }: { of: LessonProgress | undefined }) {
  if (!of) return <span class="quiet">not begun</span>;
  if (isFinished(of)) return <span class="tested">✓ finished</span>;
  return (
    <span class="quiet">
      page {of.page} of {of.pages} · {count(of.solved.length, "exercise")} solved
    </span>
  );
}

export function LearnPage({ lesson, page }: { lesson?: string; page?: string }) {
  const [{ lessons }, standings] = [useStore(catalogue), useStore(progress)];
  const position = lessons.findIndex(({ name }) => name === lesson);
  const chosen = lessons[position];
  if (chosen) {
    const number = /^[1-9]\d?$/.test(page ?? "") ? Number(page) : 1;
    return <Lesson key={`${chosen.name}/${number}`} lesson={chosen} number={number} sequel={lessons[position + 1]} />;
  }
  const card = ({ name, summary }: Item, index: number) => (
    <button onClick={() => visit(`learn/${name}/${standings[name]?.page ?? 1}`)}>
      <b>
        {index + 1}. {summary}
      </b>
      <Standing of={standings[name]} />
    </button>
  );
  return (
    <main class="sheet">
      <h2>The course</h2>
      <p>Each lesson takes a few minutes, and has an exercise that irlang marks. This browser keeps your place.</p>
      <div class="cards">{lessons.map(card)}</div>
    </main>
  );
}
