--- `:Mir`, and the server's commands that code lenses and code actions name.
local server = require("mir.server")
local views = require("mir.views")

local M = {}

local COMPLETION_WAIT_MILLISECONDS = 2000

---@param command string
---@param argument? table
---@return lsp.ExecuteCommandParams
local function call(command, argument)
  local defaults = { uri = vim.uri_from_bufnr(0) }
  return { command = command, arguments = { vim.tbl_extend("force", defaults, argument or {}) } }
end

--- Runs a command of the server and shows its result.
---@param command string
---@param argument table
local function execute(command, argument)
  server.ask(
    "workspace/executeCommand",
    call(command, vim.tbl_extend("force", argument, { show = false })),
    function(result)
      local title = type(result.title) == "string" and result.title or argument.pass or "llc"
      if result.text then
        views.show_text(result.text)
      elseif #result.functions > 0 then
        views.show_diff(title, result)
      else
        server.tell(title .. " changes nothing")
      end
      if type(result.messages) == "string" and result.messages ~= "" then
        server.tell(result.messages, vim.log.levels.WARN)
      end
    end
  )
end

---@class mir.Subcommand
---@field run fun(...: string)
---@field passes? string The server's command that lists what its argument may be.

---@param list string
---@param command string
---@return mir.Subcommand
local function with_pass(list, command)
  local function label(pass)
    return ("%s: %s"):format(pass.name, pass.title)
  end
  local function run(name)
    if name then
      return execute(command, { pass = name })
    end
    local uri = vim.uri_from_bufnr(0)
    server.ask("workspace/executeCommand", call(list), function(passes)
      vim.ui.select(passes, { prompt = "Pass", format_item = label }, function(pass)
        if pass then
          execute(command, { uri = uri, pass = pass.name })
        end
      end)
    end)
  end
  return { run = run, passes = list }
end

---@param command string
---@return mir.Subcommand
local function at_cursor(command)
  return {
    run = function()
      execute(command, { line = vim.fn.line(".") - 1 })
    end,
  }
end

local function show_status()
  server.ask("mir-lsp/status", { textDocument = vim.lsp.util.make_text_document_params() }, function(status)
    local target = status.target
    local words = type(target) == "table" and { target.triple, target.cpu, target.attrs }
    local name = words and ("%s, from %s"):format(vim.trim(table.concat(words, " ")), target.origin)
    server.tell(("%s; LLVM %s"):format(name or "no target", status.llvm))
  end)
end

---@param config? string
---@param source? string
local function import(config, source)
  local command =
    { server.program(), "target", "import", "--llvm-config=" .. vim.fs.normalize(config or "llvm-config") }
  if source then
    table.insert(command, "--source=" .. vim.fs.normalize(source))
  end
  vim.cmd("botright 12new")
  vim.fn.jobstart(command, { term = true, on_exit = server.send_settings })
end

---@type table<string, mir.Subcommand>
local SUBCOMMANDS = {
  preview = with_pass("mir-lsp.listRewrites", "mir-lsp.previewRewrite"),
  apply = with_pass("mir-lsp.listRewrites", "mir-lsp.applyRewrite"),
  llc = {
    run = function(pass)
      execute("mir-lsp.runPass", { pass = pass })
    end,
    passes = "mir-lsp.listPasses",
  },
  checks = {
    run = function()
      execute("mir-lsp.updateChecks", {})
    end,
  },
  diff = at_cursor("mir-lsp.dumpDiff"),
  extract = at_cursor("mir-lsp.dumpExtract"),
  status = { run = show_status },
  import = { run = import },
  restart = { run = server.restart },
  log = {
    run = function()
      vim.cmd.split(vim.fn.fnameescape(vim.lsp.log.get_filename()))
    end,
  },
}

---@return string[]
local function subcommand_names()
  local names = vim.tbl_keys(SUBCOMMANDS)
  table.sort(names)
  return names
end

---@param words string[]
function M.run(words)
  local subcommand = SUBCOMMANDS[words[1]]
  if subcommand then
    subcommand.run(unpack(words, 2))
  else
    local known = table.concat(subcommand_names(), ", ")
    server.tell(("no command `%s`; there are %s"):format(words[1], known), vim.log.levels.ERROR)
  end
end

---@param list? string
---@return string[]
local function pass_names(list)
  local client = server.client()
  if not (list and client) then
    return {}
  end
  local buffer = vim.api.nvim_get_current_buf()
  local answer =
    client:request_sync("workspace/executeCommand", call(list), COMPLETION_WAIT_MILLISECONDS, buffer)
  return vim.tbl_map(function(pass)
    return pass.name
  end, answer and answer.result or {})
end

---@param word string
---@param line string
---@return string[]
function M.complete(word, line)
  local name = line:match("Mir%s+(%S+)%s")
  if name == "import" then
    return vim.fn.getcompletion(word, "file")
  end
  local choices = name and pass_names(vim.tbl_get(SUBCOMMANDS, name, "passes")) or subcommand_names()
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, word)
  end, choices)
end

--- Handlers that show results in Neovim's diff mode, where the server would open a temporary file.
---@return table<string, fun(command: lsp.Command)>
function M.for_lenses()
  local handlers = {}
  for _, name in ipairs({ "runPass", "previewRewrite", "dumpDiff", "dumpExtract" }) do
    handlers["mir-lsp." .. name] = function(command)
      execute(command.command, command.arguments[1])
    end
  end
  return handlers
end

return M
