// Starts `irlang lsp` for .hir files and Halide dumps. Every feature is the server's.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;
// Two restarts at once would leave two servers, so each waits for the last.
let latestRestart: Promise<void> = Promise.resolve();

export function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("irlang.restart", restart),
    workspace.onDidChangeConfiguration((change) => (change.affectsConfiguration("irlang") ? restart() : undefined)),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return latestRestart.then(stop);
}

function restart(): Promise<void> {
  latestRestart = latestRestart.then(stop).then(start);
  return latestRestart;
}

async function stop(): Promise<void> {
  const running = client;
  client = undefined;
  // A server that never started, or has crashed, cannot be asked to stop.
  await running?.dispose().catch(() => undefined);
}

async function start(): Promise<void> {
  const settings = workspace.getConfiguration("irlang");
  const command = settings.get<string>("path") || "irlang";
  client = new LanguageClient(
    "irlang",
    { command, args: ["lsp", ...settings.get<string[]>("arguments", [])] },
    {
      documentSelector: [{ language: "hir" }, { language: "halide-stmt" }],
      initializationOptions: { remarks: settings.get<boolean>("remarks", false) },
    },
  );
  try {
    await client.start();
  } catch {
    void offerSettings(`Cannot start "${command} lsp". Install irlang, or set irlang.path to where it is.`);
  }
}

async function offerSettings(problem: string): Promise<void> {
  if (await window.showErrorMessage(problem, "Open Settings")) {
    await commands.executeCommand("workbench.action.openSettings", "irlang.path");
  }
}
