if vim.g.loaded_mir then
  return
end
vim.g.loaded_mir = true

---@param buffer integer
---@return string?
local function dump_by_content(_, buffer)
  local first = buffer and vim.api.nvim_buf_get_lines(buffer, 0, 1, false)[1] or ""
  if first:find("^[#; ]*%*%*%* IR Dump ") or first:find("^# Machine code for function ") then
    return "mir"
  end
end

vim.filetype.add({
  extension = { mir = "mir", mirlog = "mir" },
  -- The repeated `.*` keeps this from replacing another plug-in's catch-all.
  pattern = { [".*.*"] = { dump_by_content, { priority = -math.huge } } },
})

vim.api.nvim_create_user_command("Mir", function(call)
  require("mir.commands").run(call.fargs)
end, {
  nargs = "+",
  desc = "Passes, llc and pass dumps for LLVM Machine IR",
  complete = function(word, line)
    return require("mir.commands").complete(word, line)
  end,
})

vim.api.nvim_create_autocmd("LspAttach", {
  group = vim.api.nvim_create_augroup("mir", {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "mir_lsp" then
      require("mir.server").attached(client, event.buf)
    end
  end,
})
