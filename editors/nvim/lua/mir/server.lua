--- The life of the language server, and questions to it.
local M = {}

M.NAME = "mir_lsp"

local SIGTERM = 15
local MOST_RESTARTS = 4
local RESTART_PERIOD_SECONDS = 180

--- The times of the recent crashes.
---@type integer[]
local crashes = {}

--- The buffers of each client, which Neovim has forgotten by the time that it reports an exit.
---@type table<integer, { config: vim.lsp.ClientConfig, buffers: table<integer, true> }>
local served = {}

---@param message string
---@param level? integer
function M.tell(message, level)
  vim.notify("mir-lsp: " .. message, level)
end

--- The client of the current buffer.
---@return vim.lsp.Client?
function M.client()
  return vim.lsp.get_clients({ bufnr = 0, name = M.NAME })[1]
end

--- The server's binary, as configured.
---@return string
function M.program()
  local command = vim.lsp.config[M.NAME].cmd
  return type(command) == "table" and command[1] or "mir-lsp"
end

--- Asks about the current buffer. An error is shown, and `on_answer` gets only an answer that is not null.
---@param method string
---@param parameters table
---@param on_answer fun(answer: any)
function M.ask(method, parameters, on_answer)
  local client = M.client()
  if not client then
    return M.tell("no server is attached to this buffer; see :checkhealth mir", vim.log.levels.ERROR)
  end
  client:request(method, parameters, function(failure, answer)
    if failure then
      M.tell(failure.message, vim.log.levels.ERROR)
    elseif answer and answer ~= vim.NIL then
      on_answer(answer)
    end
  end, vim.api.nvim_get_current_buf())
end

---@param client vim.lsp.Client
---@param buffer integer
function M.attached(client, buffer)
  served[client.id] = served[client.id] or { config = client.config, buffers = {} }
  served[client.id].buffers[buffer] = true
  if vim.g.mir_inlay_hints ~= false then
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
end

--- LSP knows a buffer by its name, so edits and diagnostics cannot reach one that has none.
---@param buffer integer
function M.name_if_unnamed(buffer)
  local number = buffer
  while vim.api.nvim_buf_get_name(buffer) == "" do
    local name = ("untitled-%d.mir"):format(number)
    if not vim.uv.fs_stat(name) and vim.fn.bufexists(name) == 0 then
      vim.api.nvim_buf_set_name(buffer, name)
    end
    number = number + 1
  end
end

---@param id integer
local function start_again(id)
  local old = served[id]
  served[id] = nil
  for buffer in pairs(old and old.buffers or {}) do
    if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].filetype == "mir" then
      vim.lsp.start(old.config, { bufnr = buffer })
    end
  end
end

function M.restart()
  crashes = {}
  for _, client in ipairs(vim.lsp.get_clients({ name = M.NAME })) do
    client:stop(true)
  end
  for _, id in ipairs(vim.tbl_keys(served)) do
    start_again(id)
  end
end

---@param status integer
---@param signal integer
---@param id integer
function M.restart_if_crashed(status, signal, id)
  if signal == SIGTERM or (status == 0 and signal == 0) then
    return
  end
  crashes = vim.tbl_filter(function(time)
    return os.time() - time < RESTART_PERIOD_SECONDS
  end, crashes)
  table.insert(crashes, os.time())
  -- Neovim detaches the old client in a callback that it schedules after this one.
  vim.defer_fn(function()
    if #crashes > MOST_RESTARTS then
      M.tell("the server keeps crashing; see :Mir log, then try :Mir restart", vim.log.levels.ERROR)
    elseif vim.v.exiting == vim.NIL then
      start_again(id)
    end
  end, 100)
end

--- Makes every server read its settings and imported targets again.
function M.send_settings()
  for _, client in ipairs(vim.lsp.get_clients({ name = M.NAME })) do
    client:notify("workspace/didChangeConfiguration", { settings = client.settings })
  end
end

return M
