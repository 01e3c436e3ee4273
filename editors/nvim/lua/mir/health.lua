--- `:checkhealth mir`
local server = require("mir.server")

local M = {}

local function check_server()
  local program = server.program()
  if vim.fn.executable(program) == 0 then
    return vim.health.error(
      ("`%s` is not found"):format(program),
      "Put it on PATH, or set `cmd`: see :help mir-settings"
    )
  end
  local result = vim.system({ program, "--version" }, { text = true }):wait(20000)
  if vim.startswith(result.stdout or "", "mir-lsp ") then
    vim.health.ok(("%s: %s"):format(vim.fn.exepath(program), vim.trim(result.stdout)))
  else
    vim.health.error(("`%s --version` does not answer as mir-lsp does"):format(program), result.stderr or "")
  end
end

local function check_clients()
  local clients = vim.lsp.get_clients({ name = server.NAME })
  for _, client in ipairs(clients) do
    vim.health.ok(("Running for %s"):format(client.root_dir or "single files"))
  end
  if #clients == 0 then
    vim.health.info('Not running. It starts in a `mir` buffer after `vim.lsp.enable("mir_lsp")`.')
  end
end

---@param setting string
---@param default string
---@param command string
local function check_tool(setting, default, command)
  local program = vim.tbl_get(vim.lsp.config[server.NAME], "settings", "mir-lsp", "tools", setting) or default
  if vim.fn.executable(program) == 1 then
    vim.health.ok(vim.fn.exepath(program))
  else
    vim.health.info(
      ("`%s` is not found; only `%s` needs it. Set `tools.%s`."):format(program, command, setting)
    )
  end
end

function M.check()
  vim.health.start("Server")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  check_server()
  check_clients()
  vim.health.start("LLVM's programs (optional)")
  check_tool("llc", "llc", ":Mir llc")
  check_tool("updateMirTestChecks", "update_mir_test_checks.py", ":Mir checks")
end

return M
