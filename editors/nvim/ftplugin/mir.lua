if vim.b.did_ftplugin then
  return
end
vim.b.did_ftplugin = 1

vim.opt_local.comments = ":#,:;"
vim.opt_local.commentstring = "# %s"
-- llc ends a body at a line that starts with a tab.
vim.opt_local.expandtab = true
vim.opt_local.shiftwidth = 2
vim.opt_local.softtabstop = 2

--- `#` is no comment inside a body or the IR module, which are the only long indented runs of a file.
local function choose_comment_mark()
  local line = vim.fn.line(".")
  local field = vim.fn.search([[^\S]], "bcnW", math.max(1, line - 1000))
  local is_code = field == 0 or (field < line and vim.fn.getline(field):find("^[^#]*|"))
  vim.bo.commentstring = is_code and "; %s" or "# %s"
end

vim.api.nvim_create_autocmd({ "CursorMoved", "InsertLeave" }, {
  group = vim.api.nvim_create_augroup("mir.comments", { clear = false }),
  buffer = 0,
  callback = choose_comment_mark,
})

vim.b.undo_ftplugin = "setlocal comments< commentstring< expandtab< shiftwidth< softtabstop<"
  .. " | execute 'autocmd! mir.comments * <buffer>'"
