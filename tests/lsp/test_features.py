"""Each feature, through pytest-lsp, which also checks the answers against what the client said that it can take."""

from pathlib import Path

import pytest
from conftest import Editor
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import LanguageClient

pytestmark = pytest.mark.asyncio

EXAMPLES = Path(__file__).parents[2] / "examples"
BROKEN = """\
func scale(image: uint8[w, h], by: int32) -> int32 {\r
  var total = 0\r
  for (x, 0, 8) {\r
    print("😀é", x, totl)\r
    let half = min(x, \r
    total = total + x*by\r
  }\r
  return total\r
}\r
"""
LOOPS = """\
func sums(a: int32[64], b: out int32[64], k: int32) {
  for (i, 0, 64) {
    b[i] = a[i]*(k*k)
  }
  for (i, 1, 63) {
    b[i] = b[i - 1]
  }
}
"""


async def test_diagnostics_follow_the_typing_and_have_fixes(client: LanguageClient) -> None:
    editor = await Editor.open(client, BROKEN, like="visual-studio-code")
    unknown, unclosed = client.diagnostics[editor.document.uri]
    assert (unknown.code, editor.slice(unknown.range)) == ("E0101", "totl")
    assert "help: did you mean `total`?" in unknown.message
    assert (unclosed.code, editor.slice(unclosed.range)) == ("E0003", "(")
    assert unclosed.related_information and "expected `)`" in unclosed.related_information[-1].message

    fixes = await editor.actions("to", "tl", trigger_kind=types.CodeActionTriggerKind.Automatic)
    assert list(fixes) == ["Change `totl` to `total`"]
    assert len(await editor.apply(fixes["Change `totl` to `total`"].edit)) == 1
    end = editor.position("min(x, ")
    assert not await editor.edit([types.TextEdit(types.Range(end, end), "4)")])

    client.text_document_did_close(types.DidCloseTextDocumentParams(editor.id))
    assert not await editor.diagnostics()


async def test_hover_beside_errors(client: LanguageClient) -> None:
    editor = await Editor.open(client, BROKEN)
    loop = await editor.hover('é", ', "x")
    assert "x: int32" in loop and "0 to 7" in loop
    assert "image: uint8[w, h]" in await editor.hover("(", "image")
    assert "min(a, b)" in await editor.hover("= ", "min")


async def test_a_comment_cannot_end_the_fence(client: LanguageClient) -> None:
    editor = await Editor.open(client, "/*\n```\n# big\n*/\nlet n = 1\n")
    assert (await editor.hover("let ", "n")).startswith("````hir\n")


async def test_navigation(client: LanguageClient) -> None:
    editor = await Editor.open(client, BROKEN)
    found = await client.text_document_definition_async(types.DefinitionParams(**editor.at("min(", "x")))
    assert isinstance(found, types.Location) and found.range.start == editor.position("for (")
    params = types.ReferenceParams(types.ReferenceContext(include_declaration=False), **editor.at("for (", "x"))
    uses = await client.text_document_references_async(params) or []
    assert [(use.range.start.line, editor.slice(use.range)) for use in uses] == [(3, "x"), (4, "x"), (5, "x")]
    marks = await client.text_document_document_highlight_async(types.DocumentHighlightParams(**editor.at("var t")))
    assert [mark.kind == types.DocumentHighlightKind.Write for mark in marks or []] == [True, True, False, False]


async def test_symbols_are_nested(client: LanguageClient) -> None:
    editor = await Editor.open(client, BROKEN)
    [function] = await client.text_document_document_symbol_async(types.DocumentSymbolParams(editor.id)) or []
    assert isinstance(function, types.DocumentSymbol) and function.children
    assert [child.name for child in function.children] == ["image", "w", "h", "by", "total", "x"]
    assert [child.name for child in function.children[-1].children or []] == ["half"]


async def test_a_client_that_claims_nothing_gets_plain_answers(client: LanguageClient) -> None:
    editor = await Editor.open(client, BROKEN, like="")
    assert "```" not in await editor.hover("for (", "x")
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(editor.id)) or []
    assert isinstance(symbols[-1], types.SymbolInformation) and symbols[-1].container_name == "x"


async def test_completion_and_signature_help(client: LanguageClient) -> None:
    editor = await Editor.open(client, BROKEN)
    found = await client.text_document_completion_async(types.CompletionParams(**editor.at("min(x, ")))
    assert isinstance(found, types.CompletionList)
    details = {item.label: item.detail for item in found.items}
    assert (details["x"], details["image"], details["max"]) == ("int32", "image: uint8[w, h]", "max(a, b)")
    assert "half" not in details

    shown = await client.text_document_signature_help_async(types.SignatureHelpParams(**editor.at("min(x, ")))
    assert shown and (shown.signatures[0].label, shown.active_parameter) == ("min(a, b)", 1)


async def test_rename_beside_errors_and_a_capture(client: LanguageClient) -> None:
    editor = await Editor.open(client, BROKEN)
    ready = await client.text_document_prepare_rename_async(types.PrepareRenameParams(**editor.at("for (x")))
    assert isinstance(ready, types.Range) and editor.slice(ready) == "x"
    with pytest.raises(JsonRpcException, match="would capture the `by` on line 6"):
        await client.text_document_rename_async(types.RenameParams(new_name="by", **editor.at("for (x")))
    await editor.apply(await client.text_document_rename_async(types.RenameParams(new_name="π", **editor.at("for (x"))))
    assert editor.text == BROKEN.replace("x", "π")


async def test_labels_are_names(client: LanguageClient) -> None:
    text = "entry:\n  goto head\nhead:\n  let n: int32 = phi(entry: 0, head: m)\n  let m = n + 1\n  goto head\n"
    editor = await Editor.open(client, text)
    found = await client.text_document_definition_async(types.DefinitionParams(**editor.at("goto h")))
    assert isinstance(found, types.Location) and found.range.start.line == 2
    params = types.RenameParams(new_name="top", **editor.at("0, h"))
    assert not await editor.apply(await client.text_document_rename_async(params))
    assert editor.text == text.replace("head", "top")


async def test_formatting_keeps_the_line_ends(client: LanguageClient) -> None:
    editor = await Editor.open(client, "let a=1\r\nif(a>0){print(a)}")
    params = types.DocumentFormattingParams(editor.id, types.FormattingOptions(tab_size=8, insert_spaces=False))
    await editor.edit(await client.text_document_formatting_async(params) or [])
    assert editor.text == "let a = 1\r\nif (a > 0) {\r\n  print(a)\r\n}\r\n"


async def test_passes_and_refusals_as_disabled_actions(client: LanguageClient) -> None:
    editor = await Editor.open(client, LOOPS, like="visual-studio-code")
    actions = await editor.actions("b[i - 1]")
    refused, idle = actions["Apply `parallelize(i#2)`"].disabled, actions["Apply `inline` to `sums`"].disabled
    assert refused and "flow dependence" in refused.reason and "line 6" in refused.reason
    assert idle and "changes nothing in `sums`" in idle.reason
    assert not any("exec" in title or "rules" in title for title in actions)

    assert not await editor.apply(actions["Apply `licm` to `sums`"].edit)
    assert "  let t0 = k*k\n  for (i, 0, 64) {" in editor.text
    assert not await editor.apply((await editor.actions("a[i]"))["Apply `vectorize(i#1, 8)`"].edit)
    assert "ramp(" in editor.text


async def test_a_refusal_as_a_message(client: LanguageClient) -> None:
    editor = await Editor.open(client, LOOPS, like="emacs")
    actions = await editor.actions("b[i - 1]")
    await editor.run(next(it for it in actions.values() if "cannot apply `parallelize(i#2)`" in it.title).command)
    assert "reads the same place" in client.messages[-1].message


async def test_a_large_file_runs_only_the_chosen_pass(client: LanguageClient) -> None:
    asked = []

    @client.feature(types.WORKSPACE_APPLY_EDIT)
    def apply_edit(params: types.ApplyWorkspaceEditParams) -> types.ApplyWorkspaceEditResult:
        asked.append(params.edit)
        return types.ApplyWorkspaceEditResult(applied=True)

    editor = await Editor.open(client, LOOPS + "// and so on\n" * 2000)
    action = (await editor.actions("a[i]"))["Apply `parallelize(i#1)`"]
    assert action.edit is None
    await editor.run(action.command)
    await editor.apply(asked[0])
    assert "parallel (i, 0, 64)" in editor.text
    with pytest.raises(JsonRpcException, match="has changed"):
        await editor.run(action.command)


async def test_no_command_starts_a_process(client: LanguageClient, tmp_path: Path) -> None:
    editor = await Editor.open(client, LOOPS)
    passes = f"exec(touch {tmp_path}/ran)"
    argument = {"uri": editor.document.uri, "version": 1, "position": {"line": 1, "character": 0}, "passes": passes}
    await editor.run(types.Command("", "irlang.apply", arguments=[argument]))
    assert "not one of the actions" in client.messages[-1].message and not list(tmp_path.iterdir())


async def test_remarks_are_hints_on_request(client: LanguageClient) -> None:
    @client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)
    def refresh(_: None) -> None:
        pass

    editor = await Editor.open(client, LOOPS)
    params = types.InlayHintParams(editor.id, types.Range(types.Position(0, 0), types.Position(99, 0)))
    assert not await client.text_document_inlay_hint_async(params)
    await editor.run((await editor.actions("func"))["Show the optimiser's remarks"].command)
    hints = {hint.position.line: hint for hint in await client.text_document_inlay_hint_async(params) or []}
    assert hints[2].position == editor.position("(k*k)") and "licm" in str(hints[2].label)
    await editor.run((await editor.actions("func"))["Hide the optimiser's remarks"].command)
    assert not await client.text_document_inlay_hint_async(params)


async def test_a_halide_dump(client: LanguageClient) -> None:
    editor = await Editor.open(client, (EXAMPLES / "blur.stmt").read_text(), name="blur.stmt")
    assert not client.diagnostics[editor.document.uri]
    shown = await editor.hover("(blur_x.s0.x.x, 0, ", "t24")
    assert "t24: int32" in shown and "let t24 = blur_y.extent.0/8" in shown
    assert "`input.extent.0` by `input.extent.1`" in await editor.hover("widening_add(", "input[")
    found = await client.text_document_definition_async(types.DefinitionParams(**editor.at("*8) + ", "t34")))
    assert isinstance(found, types.Location) and found.range.start == editor.position("let ", "t34")

    name = types.Range(editor.position("*8) + ", "t34"), editor.position("*8) + t34"))
    [error] = await editor.edit([types.TextEdit(name, "t99")])
    assert (error.code, editor.slice(error.range)) == ("E0305", "t99")
    assert "t35: int32" in await editor.hover("*8) + ", "t35")
