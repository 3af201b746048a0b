"""The manual's lines for Neovim, in a real one."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import IRLANG

HERE = Path(__file__).parent


@pytest.mark.skipif(not shutil.which("nvim") and "CI" not in os.environ, reason="Neovim is not installed")
def test_the_manual_sets_neovim_up(tmp_path: Path) -> None:
    manual = (HERE / "../../docs/editors.md").read_text()
    (tmp_path / "init.lua").write_text(manual.split("```lua\n")[1].split("```")[0])
    (tmp_path / "my café.hir").write_bytes('let total=1\r\nprint("😀", totl)\r\n'.encode())
    (tmp_path / "irlang").symlink_to(IRLANG)
    environment = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "HOME": str(tmp_path)}
    command = ["nvim", "--headless", "-u", "init.lua", "-l", str(HERE / "neovim.lua")]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, timeout=60, check=False)
    assert done.returncode == 0, done.stderr.decode()
    assert (tmp_path / "my café.hir").read_bytes().decode() == 'let sum = 1\r\nprint("😀", sum)\r\n'
