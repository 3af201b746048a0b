// The link to a work.
import { useEffect, useState } from "preact/hooks";

import { Quiet } from "../../common/Text";
import { count } from "../../common/words";
import { Dialog } from "../Dialog";
import { ownFiles } from "../work/files";
import { linkTo } from "../work/share";
import type { Work } from "../work/works";

/** Some mail and chat programs cut a link that is longer. */
const SAFE_LENGTH = 2_000;

export function ShareDialog({ work, close }: { work: Work; close: () => void }) {
  const [link, setLink] = useState("");
  const [outcome, setOutcome] = useState("");
  useEffect(() => void linkTo(work).then(setLink), [work]);
  async function copy() {
    try {
      await navigator.clipboard.writeText(link);
      setOutcome("Copied.");
    } catch {
      setOutcome("The browser would not copy it. Select it, and copy it yourself.");
    }
  }
  const leftOut = work.flags.split(/[\s=]/).filter((word) => Object.hasOwn(ownFiles.value, word));
  return (
    <Dialog title="Share" close={close}>
      <p>The link itself holds the program, the pipeline and its scripts. Nothing is uploaded.</p>
      <p class="field">
        <input aria-label="Link" readOnly value={link} onFocus={({ currentTarget }) => currentTarget.select()} />
        <button class="primary" autofocus onClick={() => void copy()}>
          Copy
        </button>
      </p>
      <output>{outcome}</output>
      {leftOut.length > 0 && <Quiet text={`It does not hold \`${leftOut.join("`, `")}\`. Send that separately.`} />}
      {link.length > SAFE_LENGTH && (
        <Quiet
          text={`It has ${count(link.length, "character")}, and some mail and chat programs cut long links. A download is safer.`}
        />
      )}
    </Dialog>
  );
}
