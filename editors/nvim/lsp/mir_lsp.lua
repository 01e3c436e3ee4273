local commands = require("mir.commands")
local server = require("mir.server")

---@type vim.lsp.Config
return {
  cmd = { "mir-lsp" },
  filetypes = { "mir" },
  get_language_id = function()
    return "llvm-mir"
  end,
  root_dir = function(buffer, start)
    server.name_if_unnamed(buffer)
    start(vim.fs.root(buffer, { "mir-lsp.toml", ".git" }))
  end,
  commands = commands.for_lenses(),
  on_exit = server.restart_if_crashed,
}
