// The name of the work, and the buttons that open another, share it and download it.
import { useState } from "preact/hooks";

import type { Work } from "../work/works";
import { DownloadDialog } from "./DownloadDialog";
import { OpenDialog } from "./OpenDialog";
import { ShareDialog } from "./ShareDialog";
import type { Request } from "./useOutcome";

const DIALOGS = ["Open", "Share", "Download"] as const;
const STATES: Record<string, string | undefined> = { work: "saved", example: "example", share: "from a link" };

export function WorkBar({ address, work, request }: { address: string; work: Work; request: Request }) {
  const [dialog, setDialog] = useState<(typeof DIALOGS)[number] | null>(null);
  const close = () => setDialog(null);
  return (
    <div class="toolbar heads">
      <h2>
        {work.name} <span class="quiet">{STATES[address.split("/")[0] ?? ""]}</span>
      </h2>
      {DIALOGS.map((name) => (
        <button onClick={() => setDialog(name)}>{name}</button>
      ))}
      {dialog === "Open" && <OpenDialog close={close} />}
      {dialog === "Share" && <ShareDialog work={work} close={close} />}
      {dialog === "Download" && <DownloadDialog request={request} close={close} />}
    </div>
  );
}
