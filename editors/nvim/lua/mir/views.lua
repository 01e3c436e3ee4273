--- Shows texts that exist in no file.
local M = {}

---@class mir.Diff
---@field functions { name: string, before: string, after: string }[]

---@param text string
local function fill(text)
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(text:gsub("\r?\n$", ""), "\r?\n"))
end

---@param title string
---@param diff mir.Diff
---@param side "before"|"after"
local function show_side(title, diff, side)
  local texts = vim.tbl_map(function(changed)
    return changed[side]
  end, diff.functions)
  vim.bo.buftype = "nofile"
  vim.bo.bufhidden = "wipe"
  vim.bo.buflisted = false
  vim.bo.modeline = false
  fill(table.concat(texts, "\n"))
  vim.bo.modifiable = false
  vim.bo.filetype = "mir"
  vim.wo[0][0].winbar = (" %s %s"):format(side, (title:gsub("%%", "%%%%")))
  vim.keymap.set("n", "q", "<Cmd>tabclose<CR>", { buffer = true, desc = "Close the diff" })
  vim.cmd.diffthis()
end

--- Side by side in a new tab page, so that the user's windows and their diff mode stay as they are.
---@param title string
---@param diff mir.Diff
function M.show_diff(title, diff)
  vim.cmd.tabnew()
  show_side(title, diff, "before")
  vim.cmd("rightbelow vnew")
  show_side(title, diff, "after")
end

---@param text string
function M.show_text(text)
  vim.cmd.new()
  fill(text)
  vim.bo.filetype = "mir"
end

return M
