// A modal dialog. The browser keeps the focus inside it, closes it on Escape, and then gives the focus back.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface DialogProps {
  title: string;
  close: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, close, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-label={title}
      onClose={close}
      onMouseDown={({ target }) => target === dialog.current && close()}
    >
      <header class="bar">
        <h2>{title}</h2>
        <button onClick={close}>Close</button>
      </header>
      <div class="contents">{children}</div>
    </dialog>
  );
}
