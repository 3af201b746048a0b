-- What a user does in test_neovim.py: take a quick fix, rename, format and save.

local function await(what, has_happened)
  assert(vim.wait(10000, has_happened, 10), what)
end

vim.cmd.edit(vim.fn.fnameescape("my café.hir"))
await("an error", function() return #vim.diagnostic.get(0) == 1 end)

vim.api.nvim_win_set_cursor(0, { 2, vim.diagnostic.get(0)[1].col })
vim.lsp.buf.code_action({ context = { only = { "quickfix" } }, apply = true })
await("the fix", function() return #vim.diagnostic.get(0) == 0 end)

vim.lsp.buf.rename("sum")
await("the new name", function() return vim.fn.getline(1):find("sum") ~= nil end)

vim.lsp.buf.format({ timeout_ms = 10000 })
vim.cmd.write()
