"""What no well-behaved client sends, written straight to the server's input."""

import json
import subprocess
from typing import Any

import pytest
from conftest import IRLANG

URI = "file:///nowhere/a.hir"
Message = dict[str, Any]


def framed(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def message(method: str, params: object = None, **more: object) -> bytes:
    return framed(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode())


def opening(text: str, uri: str = URI) -> bytes:
    return message("textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": "", "version": 0, "text": text}})


def insertion(version: int, text: str, line: int = 0, character: int = 0) -> bytes:
    at = {"line": line, "character": character}
    change = {"range": {"start": at, "end": at}, "text": text}
    params = {"textDocument": {"uri": URI, "version": version}, "contentChanges": [change]}
    return message("textDocument/didChange", params)


def hover(number: object, line: int = 0, character: int = 4, uri: str = URI) -> bytes:
    params = {"textDocument": {"uri": uri}, "position": {"line": line, "character": character}}
    return message("textDocument/hover", params, id=number)


START = message("initialize", {"capabilities": {}}, id="start")
END = message("shutdown", id="end") + message("exit")


def exchange(sent: bytes, status: int = 0) -> list[Message]:
    done = subprocess.run([IRLANG, "lsp"], input=sent, capture_output=True, timeout=120, check=False)
    assert (done.returncode, done.stderr) == (status, b"")
    replies, rest = [], done.stdout
    while rest:
        header, rest = rest.split(b"\r\n\r\n", 1)
        length = int(header.removeprefix(b"Content-Length: "))
        replies.append(json.loads(rest[:length]))
        rest = rest[length:]
    return replies


def reply(replies: list[Message], number: object) -> Message:
    return next(it for it in replies if "method" not in it and it["id"] == number)


@pytest.mark.parametrize(
    ("bad", "number", "code"),
    [
        (framed(b"{not json"), None, -32700),
        (framed(b"\xff\xfe"), None, -32700),
        (framed(b""), None, -32700),
        (framed(b"[" * 100_000), None, -32700),
        (b"Content-Length: 3\r\n\r\n" + b'{"id": 1}', None, -32700),
        (b"Content-Length: many\r\n\r\n{}", None, -32700),
        (b"Content-Length: 99999999999999\r\n\r\n{}", None, -32700),
        (b"Content-Type: text\r\n\r\n{}", None, -32700),
        (b'{"id": 1, "method": "shutdown"}\n', None, -32700),
        (framed(b"[]"), None, -32600),
        (framed(b'{"id": 7}'), 7, -32600),
        (framed(b'{"id": 7, "method": 3}'), 7, -32600),
        (hover(1.5), 1.5, -32600),
        (hover([]), None, -32600),
        (message("initialize", {}, id=7), 7, -32600),
        (message("no/such", id=7), 7, -32601),
        (message("textDocument/hover", id=7), 7, -32602),
        (hover(7, line=-1), 7, -32602),
        (hover(7, uri="file:///not/open.hir"), 7, -32602),
        (message("workspace/executeCommand", {"command": "irlang.apply"}, id=7), 7, -32602),
    ],
    ids=lambda value: repr(value[:50]) if isinstance(value, bytes) else None,
)
def test_a_bad_message_gets_an_error_and_the_server_goes_on(bad: bytes, number: object, code: int) -> None:
    replies = exchange(START + opening("let n = 1") + bad + hover("after") + END)
    assert reply(replies, number)["error"]["code"] == code
    assert "n: int32" in reply(replies, "after")["result"]["contents"]["value"]


def test_a_bad_notification_is_logged() -> None:
    replies = exchange(START + insertion(1, "x") + message("textDocument/didOpen", 3) + message("$/unknown") + END)
    logged = [it["params"]["message"] for it in replies if it.get("method") == "window/logMessage"]
    assert len(logged) == 2 and "is not open" in logged[0]


def test_requests_come_between_the_start_and_the_shutdown() -> None:
    replies = exchange(hover(1) + START + message("shutdown", id=2) + hover(3) + message("exit"))
    assert [reply(replies, number)["error"]["code"] for number in (1, 3)] == [-32002, -32600]
    exchange(START + message("exit"), status=1)
    exchange(START + b"Content-Length: 50\r\n\r\n{", status=1)


def test_odd_names_texts_and_places() -> None:
    uri = "file:///nowhere/[my] café 100%.hir"
    sent = opening('print("\ud83d\\\\ud83d"); let n = 1', uri) + hover(1, 0, 23, uri) + hover(2, 99, 99, uri)
    replies = exchange(START + sent + END)
    assert reply(replies, 1)["result"]["range"]["start"] == {"line": 0, "character": 23}
    assert reply(replies, 2)["result"] is None


def test_a_burst_of_edits_is_not_checked_edit_by_edit() -> None:
    burst = b"".join(insertion(version, " ") + hover(version, 1) for version in range(1, 201))
    replies = exchange(START + opening("let n = 1\n" * 10_000) + burst + END)
    versions = [it["params"]["version"] for it in replies if it.get("method") == "textDocument/publishDiagnostics"]
    assert len(versions) < 10 and versions[-1] == 200
    assert reply(replies, 100)["error"]["code"] == -32801
    assert "n: int32" in reply(replies, 200)["result"]["contents"]["value"]


def test_a_waiting_request_can_be_cancelled() -> None:
    slow = opening("let n = 1\n" * 50_000) + hover(1)
    replies = exchange(START + slow + hover(2) + message("$/cancelRequest", {"id": 2}) + END)
    assert reply(replies, 2)["error"]["code"] == -32800


def test_a_script_that_sends_everything_at_once_gets_every_answer() -> None:
    start = message("initialize", {"capabilities": {}, "initializationOptions": {"remarks": True}}, id="start")
    lines = {"start": {"line": 0, "character": 0}, "end": {"line": 9, "character": 0}}
    hints = message("textDocument/inlayHint", {"textDocument": {"uri": URI}, "range": lines}, id=1)
    replies = exchange(start + opening("let unused = 1") + hints + insertion(1, "(") + END)
    assert "`unused`" in reply(replies, 1)["result"][0]["label"]
    assert any(it.get("params", {}).get("version") == 1 and it["params"]["diagnostics"] for it in replies)
