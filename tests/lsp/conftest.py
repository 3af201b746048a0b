"""Starts the server that IRLANG names, with pytest-lsp as its client."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any

import pytest_lsp
from lsprotocol import types
from pygls.workspace import TextDocument
from pytest_lsp import ClientServerConfig, LanguageClient

IRLANG = os.path.abspath(os.environ.get("IRLANG", "target/debug/irlang"))


@pytest_lsp.fixture(config=ClientServerConfig(server_command=[IRLANG, "lsp"]))
async def client(lsp_client: LanguageClient) -> AsyncIterator[None]:
    yield
    await lsp_client.shutdown_session()


@dataclass
class Editor:
    """One open file. Its text is kept by pygls, so that the arithmetic of positions is not the server's own."""

    client: LanguageClient
    document: TextDocument
    version: int = 1

    @classmethod
    async def open(cls, client: LanguageClient, text: str, name: str = "a.hir", like: str = "neovim") -> "Editor":
        if client.capabilities is None:
            capabilities = pytest_lsp.client_capabilities(like) if like else types.ClientCapabilities()
            await client.initialize_session(types.InitializeParams(capabilities=capabilities))
        editor = cls(client, TextDocument(f"file:///nowhere/{name}", text))
        item = types.TextDocumentItem(editor.document.uri, "hir", editor.version, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await editor.diagnostics()
        return editor

    @property
    def text(self) -> str:
        return self.document.source

    @property
    def id(self) -> types.TextDocumentIdentifier:
        return types.TextDocumentIdentifier(self.document.uri)

    def position(self, before: str, after: str = "") -> types.Position:
        """The place between the two, where the text first has them together."""
        lines = self.text[: self.text.index(before + after) + len(before)].split("\n")
        return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)

    def at(self, before: str, after: str = "") -> dict[str, Any]:
        return {"text_document": self.id, "position": self.position(before, after)}

    def slice(self, part: types.Range) -> str:
        line = self.text.split("\n")[part.start.line].encode("utf-16-le")
        return line[2 * part.start.character : 2 * part.end.character].decode("utf-16-le")

    async def diagnostics(self) -> Sequence[types.Diagnostic]:
        await asyncio.wait_for(self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS), 60)
        return self.client.diagnostics[self.document.uri]

    async def edit(self, edits: Sequence[types.TextEdit]) -> Sequence[types.Diagnostic]:
        changes = [types.TextDocumentContentChangePartial(edit.range, edit.new_text) for edit in reversed(edits)]
        for change in changes:
            self.document.apply_change(change)
        self.version += 1
        versioned = types.VersionedTextDocumentIdentifier(self.version, self.document.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(versioned, changes))
        return await self.diagnostics()

    async def apply(self, edit: types.WorkspaceEdit | None) -> Sequence[types.Diagnostic]:
        assert edit and edit.changes
        return await self.edit(edit.changes[self.document.uri])

    async def hover(self, before: str, after: str) -> str:
        found = await self.client.text_document_hover_async(types.HoverParams(**self.at(before, after)))
        assert found and isinstance(found.contents, types.MarkupContent)
        return found.contents.value

    async def actions(self, before: str, after: str = "", **context: Any) -> dict[str, types.CodeAction]:
        at = self.position(before, after)
        params = types.CodeActionParams(self.id, types.Range(at, at), types.CodeActionContext([], **context))
        found = await self.client.text_document_code_action_async(params)
        return {
            it.title: it if isinstance(it, types.CodeAction) else types.CodeAction(it.title, command=it)
            for it in found or []
        }

    async def run(self, command: types.Command | None) -> None:
        assert command
        await self.client.workspace_execute_command_async(
            types.ExecuteCommandParams(command.command, command.arguments)
        )
