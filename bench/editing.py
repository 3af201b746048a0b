"""Times the language server on files of 10,000 lines: python3 bench/editing.py target/release/irlang

Each time is the median, from sending an edit to having its answer, of the server's CPU time and of the clock's. It reads
the CPU time from /proc, and so needs Linux.
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

LINES = 10_000
ROUNDS = 5
BURST = 200
DOCUMENT = {"uri": "file:///editing"}


def loop_nests(count: int) -> list[str]:
    lines = []
    for n in range(count):
        lines += ["  for (y, 0, h) {", "    for (x, 0, w) {", f"      let t{n} = a[x, y]*{n} + w*h"]
        lines += [f"      b[x, y] = min(t{n}, b[x, y]) + y", "    }", "  }"]
    return lines


def files() -> dict[str, list[str]]:
    signature = "(a: int32[w, h], b: out int32[w, h]) {"
    blocks, dump = [], []
    for n in range(LINES // 4):
        blocks += [f"b{n}:", f"  let t{n} = a[{n}, 0]*w + h", f"  b[0, 0] = t{n}", f"  if (t{n} > w) goto b{n // 2}"]
        dump += ["for (x, 0, w) {", f" let t{n} = min((x*{n}) + w, h + -4)", f" b[t{n}] = uint8(t{n}/8)/(uint8)3", "}"]
    head = ["module name=f", "external func f (w, h) {", "allocate b[uint8 * w]"]
    return {
        "many functions": [line for n in range(LINES // 20) for line in [f"func f{n}{signature}", *loop_nests(3), "}"]],
        "one function": [f"func f{signature}", *loop_nests(LINES // 6), "}"],
        "block form": [f"func f{signature}", *blocks, "}"],
        "Halide dump": [*head, *dump, "}"],
    }


class Server:
    def __init__(self, irlang: str, lines: list[str]) -> None:
        self.process = subprocess.Popen([irlang, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.version = 0
        self.ask("initialize", {"capabilities": {}})
        item = {**DOCUMENT, "languageId": "", "version": 0, "text": "\n".join(lines)}
        self.send("textDocument/didOpen", {"textDocument": item})
        assert self.diagnostics() == []

    def send(self, method: str, params: object, **more: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split()[1])
        return json.loads(self.process.stdout.read(length + 2))

    def ask(self, method: str, params: object) -> Any:
        self.send(method, params, id=1)
        while "id" not in (reply := self.receive()):
            pass
        return reply["result"]

    def diagnostics(self) -> Any:
        while (params := self.receive()["params"])["version"] != self.version:
            pass
        return params["diagnostics"]

    def replace_line(self, line: int, text: str) -> None:
        self.version += 1
        whole = {"start": {"line": line, "character": 0}, "end": {"line": line, "character": 999}}
        document = {**DOCUMENT, "version": self.version}
        self.send(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [{"range": whole, "text": text}]}
        )

    def cpu_seconds(self) -> float:
        tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
        return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def measure(server: Server, line: int, text: str, edits: int, request: str | None) -> str:
    times = []
    for _ in range(ROUNDS):
        cpu, clock = server.cpu_seconds(), time.perf_counter()
        for _ in range(edits):
            server.replace_line(line, text)
        if request:
            at = {"line": line, "character": text.rindex(" t") + 2}
            assert server.ask(f"textDocument/{request}", {"textDocument": DOCUMENT, "position": at})
        else:
            server.diagnostics()
        times.append((server.cpu_seconds() - cpu, time.perf_counter() - clock))
    return " / ".join(f"{1000 * statistics.median(column):.0f}" for column in zip(*times, strict=True))


def main() -> None:
    print(f"| ms, CPU / clock | Edit | One that breaks it | and hover | and completion | {BURST} edits |")
    print("|" + " --- |" * 6)
    for name, lines in files().items():
        server = Server(sys.argv[1], lines)
        line = max(at for at, text in enumerate(lines) if text.lstrip().startswith("let t"))
        whole, broken = lines[line], f"{lines[line + 1].split('=')[0]}= 1 + {lines[line].split()[1]} +"
        cells = [measure(server, line, whole, 1, None), measure(server, line + 1, broken, 1, None)]
        cells += [measure(server, line + 1, broken, 1, request) for request in ("hover", "completion")]
        cells.append(measure(server, line + 1, broken, BURST, None))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        server.ask("shutdown", None)
        server.send("exit", None)
        server.process.wait()


if __name__ == "__main__":
    main()
