// One reply of the REPL. Most are shown as a terminal would show them; a page can do better with a few.
import { useState } from "preact/hooks";

import { recall, remember } from "../../common/store";
import { Code, Prose } from "../../common/Text";
import type { Cue, Reply } from "../../engine/protocol";
import { Analyses } from "../../viewer/graph/Analyses";
import { type Links, NOTHING } from "../../viewer/links";
import { assistance } from "../editor/assistance";
import { Editor, forFiles } from "../editor/Editor";
import { hir } from "../editor/hir";
import { Terminal } from "../Terminal";
import { download } from "../work/files";

const NO_LINKS: Links = { pointed: NOTHING, point: () => undefined, chosen: null };

/** The input that makes this text the program, as an edit of the version with this number if one is given. */
export function editInput(text: string, version = ""): string {
  let marker = "END";
  while (text.split("\n").some((line) => line.trim() === marker)) marker += "_";
  return `:edit ${version}${version && " "}<<${marker}\n${text.trimEnd()}\n${marker}`;
}

const EMPHASIS = /(?<=^|\s)\*([a-z][a-z\s-]*[a-z])\*(?![\w(])/i;

/** A lesson's text, whose lines were broken for a terminal. Indented lines keep their breaks. */
export function Paragraphs({ text }: { text: string }) {
  const blocks = text.trimEnd().match(/(?:^ .*\n?)+|(?:^\S.*\n?)+/gm) ?? [];
  const block = (lines: string) =>
    lines.startsWith(" ") ? (
      <pre class="pans">{lines}</pre>
    ) : (
      <p>
        {lines.split(EMPHASIS).map((part, position) => (position % 2 === 1 ? <em>{part}</em> : <Prose text={part} />))}
      </p>
    );
  return <div class="prose">{blocks.map(block)}</div>;
}

export function Listing({ text }: { text: string }) {
  return (
    <pre class="listing pans">
      <Code text={text.trimEnd()} />
    </pre>
  );
}

type Submit = (input: string) => void;

export function CueLine({ cue, submit }: { cue: Cue; submit: Submit }) {
  if ("type" in cue) {
    return (
      <p class="cue">
        Type or click{" "}
        <button class="primary" onClick={() => submit(cue.type)}>
          <code>{cue.type}</code>
        </button>
      </p>
    );
  }
  return (
    <p class="cue">
      <Prose text={"advice" in cue ? cue.advice : "Solve the exercise, and then `:check` it."} />
    </p>
  );
}

interface ReplyProps {
  submit: Submit;
  /** Where an editor in the reply keeps its text across a reload. */
  draftKey: string;
}

/** What stands in for `$EDITOR`. */
function InlineEditor({ number, text, submit, draftKey }: { number: number; text: string } & ReplyProps) {
  const [draft, setDraft] = useState(() => recall(draftKey, text));
  function edit(edited: string) {
    setDraft(edited);
    remember(draftKey, edited);
  }
  const [extensions] = useState(() => [forFiles, hir, assistance("edit.hir")]);
  return (
    <div class="inline-editor">
      <Editor label={`Version ${number}`} text={draft} onChange={edit} extensions={extensions} />
      <button class="primary" onClick={() => submit(editInput(draft, String(number)))}>
        Apply the edit
      </button>
    </div>
  );
}

export function ReplyView({ reply, submit, draftKey }: { reply: Reply } & ReplyProps) {
  switch (reply.kind) {
    case "printed":
      return <pre class="terminal">{reply.data}</pre>;
    case "prose":
      return <Paragraphs text={reply.data} />;
    case "lesson_code":
      return <Listing text={reply.data} />;
    case "page":
      return (
        <>
          <h3>
            {reply.data.number}/{reply.data.pages} {reply.data.heading}
          </h3>
          <Paragraphs text={reply.data.prose} />
        </>
      );
    case "guidance":
      return (
        <>
          <Paragraphs text={reply.data.remark} />
          {"solve" in reply.data.cue ? (
            <Terminal text={reply.text} />
          ) : (
            <CueLine cue={reply.data.cue} submit={submit} />
          )}
        </>
      );
    case "cue":
      return <CueLine cue={reply.data} submit={submit} />;
    case "edit":
      return <InlineEditor {...reply.data} draftKey={draftKey} submit={submit} />;
    case "dropped":
      return (
        <p class="quiet">
          {reply.data.reason}. <button onClick={() => download("kept.hir", reply.data.text)}>Download it</button>
        </p>
      );
    case "quit":
      return <p class="quiet">There is nothing to leave here. The session is kept until you clear it.</p>;
    case "view":
      return reply.data?.graphs.length ? (
        <Analyses analyses={[reply.data]} links={NO_LINKS} isCompact />
      ) : (
        <Terminal text={reply.text} />
      );
    default:
      return <Terminal text={reply.text} />;
  }
}
