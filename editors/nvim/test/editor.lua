-- Drives the plug-in and a real server in a real Neovim. `editors/test` runs it:
--   MIR_LSP=BINARY LLC=LLC nvim --clean --headless -l editor.lua [WORDS OF A TEST'S NAME]

local PATIENCE = 1000 * (vim.env.PATIENCE_SECONDS or 60)

local plugin = vim.fn.fnamemodify(arg[0], ":p:h:h")
local samples = vim.fs.joinpath(vim.fs.dirname(plugin), "samples")
local program = assert(vim.env.MIR_LSP, "MIR_LSP must name the server")
local folder = vim.fs.joinpath(vim.fn.tempname(), "dossier d'été")
vim.fn.mkdir(folder, "p")
vim.fn.chdir(folder)

vim.opt.runtimepath:append(plugin)
vim.cmd.runtime("plugin/mir.lua")
vim.cmd.syntax("enable")
vim.o.swapfile = false
vim.o.showmode = false
vim.o.shortmess = vim.o.shortmess .. "cC"
vim.o.report = 10000
local tools = { llc = vim.env.LLC, updateMirTestChecks = vim.fs.joinpath(samples, "update-checks") }
vim.lsp.config("mir_lsp", { cmd = { program }, settings = { ["mir-lsp"] = { tools = tools } } })
vim.lsp.enable("mir_lsp")

local messages = ""
vim.notify = function(message)
  messages = messages .. message .. "\n"
end

local function eventually(what, condition)
  assert(vim.wait(PATIENCE, condition, 20), ("never saw %s; messages: %s"):format(what, messages))
end

local function equal(actual, expected)
  assert(
    vim.deep_equal(actual, expected),
    ("%s is not %s"):format(vim.inspect(actual), vim.inspect(expected))
  )
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true), "\n")
end

local function has(whole, part)
  return whole:find(part, 1, true) ~= nil
end

local function contains(whole, part)
  assert(has(whole, part), ("no %q in:\n%s"):format(part, whole))
end

local function client()
  return vim.lsp.get_clients({ bufnr = 0 })[1]
end

local function open(sample, name)
  name = name or ("copie é " .. sample)
  vim.fn.writefile(vim.fn.readfile(vim.fs.joinpath(samples, sample)), name)
  vim.cmd.edit(vim.fn.fnameescape(name))
  eventually("the server", client)
end

local function go_to(words)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. words, "c") > 0, "no " .. words)
end

local function replace(old, new)
  go_to(old)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.api.nvim_buf_set_text(0, row - 1, column, row - 1, column + #old, { new })
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function hover(words)
  go_to(words)
  vim.lsp.buf.hover()
  eventually("a hover", function()
    return vim.b.lsp_floating_preview and vim.api.nvim_win_is_valid(vim.b.lsp_floating_preview)
  end)
  local window = vim.b.lsp_floating_preview
  local content = text(vim.api.nvim_win_get_buf(window))
  vim.api.nvim_win_close(window, true)
  return content
end

local function diff_sides()
  eventually("a diff", function()
    return vim.wo.diff
  end)
  local before, after = unpack(vim.fn.tabpagebuflist())
  return text(before), text(after)
end

local function wait_for_text(part)
  eventually(part, function()
    return has(text(), part)
  end)
end

local function wait_for_message(part)
  eventually(part, function()
    return has(messages, part)
  end)
end

local tests = {}
local function test(name, body)
  table.insert(tests, { name = name, body = body })
end

test("a slip gets a diagnostic, which goes when it is mended", function()
  open("lanes.mir")
  replace("V_AND_B32_e32", "V_ANDD_B32_e32")
  eventually("an error", function()
    return #errors() > 0
  end)
  equal({ errors()[1].code, errors()[1].lnum, errors()[1].col }, { "unknown-opcode", 14, 17 })
  replace("V_ANDD_B32_e32", "V_AND_B32_e32")
  eventually("no error", function()
    return #errors() == 0
  end)
end)

test("hovers show lanes and bits", function()
  open("lanes.mir")
  local lanes = hover("%5:")
  contains(lanes, "0xcf")
  contains(lanes, "0x3f")
  contains(hover("%4:"):gsub("[ _]", ""), ("0"):rep(24) .. ("?"):rep(8))
end)

test("an opcode completes", function()
  open("lanes.mir")
  replace("V_AND_B32_e32 255, %0, implicit $exec", "V_BFREV_B")
  vim.keymap.set("i", "<F2>", function()
    vim.wait(PATIENCE, function()
      return vim.fn.pumvisible() == 1
    end)
  end, { buffer = true })
  vim.api.nvim_feedkeys(vim.keycode("A<C-x><C-o><F2><C-y><Esc>"), "x", false)
  contains(vim.api.nvim_get_current_line(), "= V_BFREV_B32")
end)

test("a code action applies a rewrite", function()
  open("lanes.mir")
  go_to("REG_SEQUENCE")
  vim.ui.select = function(actions, _, choose)
    choose(actions[1])
  end
  vim.lsp.buf.code_action({ context = { only = { "refactor.rewrite" }, diagnostics = {} } })
  wait_for_text("undef %1, %subreg.sub3")
end)

test("a pass is previewed side by side, then applied", function()
  open("lanes.mir")
  equal(vim.fn.getcompletion("Mir preview detect-", "cmdline"), { "detect-dead-lanes" })
  vim.cmd("Mir preview detect-dead-lanes")
  local before, after = diff_sides()
  contains(before, "sub1, %1, %subreg.sub3")
  contains(after, "sub1, undef %1, %subreg.sub3")
  vim.cmd.normal("q")
  equal(vim.bo.modified, false)
  vim.cmd("Mir apply detect-dead-lanes")
  wait_for_text("undef %1, %subreg.sub3")
  vim.cmd("Mir preview detect-dead-lanes")
  wait_for_message("changes nothing")
end)

test("llc runs on the unsaved text, and its failure is shown", function()
  open("lanes.mir")
  replace("255", "127")
  vim.cmd("Mir llc")
  local _, after = diff_sides()
  contains(after, "V_AND_B32_e32 127")
  contains(after, "undef %1")
  vim.cmd.normal("q")
  vim.cmd("Mir llc no-such-pass")
  wait_for_message("no-such-pass")
end)

test("CHECK lines are updated", function()
  open("lanes.mir")
  vim.cmd("Mir checks")
  wait_for_text("# CHECK: updated")
end)

test("a dump is recognised, diffed and extracted", function()
  open("passes.mirlog", "stderr")
  contains(hover("%2:"):gsub("[ _]", ""), ("0"):rep(24) .. ("?"):rep(8))
  vim.fn.cursor(19, 1)
  vim.cmd("Mir diff")
  local before, after = diff_sides()
  equal({ has(before, "MOVi32imm"), has(after, "MOVi32imm") }, { true, false })
  vim.cmd.normal("q")
  vim.cmd("Mir extract")
  wait_for_text("# RUN: llc")
  contains(text(), "low_byte")
end)

test("a .mirlog opens, and its lens shows a diff", function()
  open("passes.mirlog")
  local document = { textDocument = vim.lsp.util.make_text_document_params() }
  local lenses = assert(client():request_sync("textDocument/codeLens", document, PATIENCE, 0)).result
  equal({ #lenses, #errors() }, { 1, 0 })
  client():exec_cmd(lenses[1].command, { bufnr = 0 })
  contains((diff_sides()), "MOVi32imm")
end)

test("a name like HTML or a link stays text in a hover", function()
  open("branches.mir")
  local outside_code = hover("bb.2 ("):gsub("`.-`", ""):gsub("\\.", "")
  equal({ has(outside_code, "<img"), has(outside_code, "[a](b)") }, { false, false })
end)

test("inlay hints are on", function()
  open("lanes.mir")
  eventually("hints", function()
    return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0
  end)
end)

test("the status names the target", function()
  open("lanes.mir")
  vim.cmd("Mir status")
  wait_for_message("amdgcn gfx1100, from a RUN line; LLVM 22")
end)

test("an import shows its output", function()
  vim.cmd([[Mir import no\ such\ llvm-config]])
  wait_for_text("no such llvm-config")
end)

test("a buffer with no name is checked", function()
  vim.fn.setline(1, { "name: f", "body: |", "  bb.0:", "    %0:_(s32) = COPY %bb.7" })
  vim.bo.filetype = "mir"
  eventually("an error", function()
    return #errors() > 0
  end)
  equal(errors()[1].lnum, 3)
end)

test("the server restarts after a crash, and on request", function()
  open("lanes.mir")
  local function wait_for_successor(id)
    eventually("a new server", function()
      return client() and client().id ~= id
    end)
    contains(hover("%5:"), "vreg_128")
  end
  local id = client().id
  for _, child in ipairs(vim.api.nvim_get_proc_children(vim.fn.getpid())) do
    vim.uv.kill(child, "sigkill")
  end
  wait_for_successor(id)
  id = client().id
  vim.cmd("Mir restart")
  wait_for_successor(id)
end)

test("syntax and comments follow the part of the file", function()
  open("branches.mir")
  local groups = {
    ["RUN"] = "mirDirective",
    ["define"] = "mirKeyword",
    ["tracksRegLiveness"] = "mirField",
    ["bb.1.loop"] = "mirBlock",
    ["G_LSHR"] = "mirOpcode",
    ["%2:"] = "mirVirtualRegister",
    ["$w0"] = "mirPhysicalRegister",
    ["s32"] = "mirType",
  }
  for words, group in pairs(groups) do
    go_to(words)
    equal(vim.fn.synIDattr(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1), "name"), group)
  end
  for words, mark in pairs({ G_LSHR = "; %s", unreachable = "; %s", tracksRegLiveness = "# %s" }) do
    go_to(words)
    vim.cmd.doautocmd("CursorMoved")
    equal(vim.bo.commentstring, mark)
  end
end)

test(":checkhealth finds the server, and :help its tags", function()
  vim.cmd.checkhealth("mir")
  wait_for_text("OK " .. program .. ": mir-lsp ")
  assert(not has(text(), "ERROR"), text())
  vim.fn.mkdir("doc")
  vim.uv.fs_copyfile(vim.fs.joinpath(plugin, "doc/mir.txt"), "doc/mir.txt")
  vim.cmd.helptags("doc")
  contains(table.concat(vim.fn.readfile("doc/tags"), "\n"), "mir-settings\tmir.txt")
end)

local failures, finished = 0, false
-- Neovim exits with status 0 if something waits for a key.
vim.api.nvim_create_autocmd("VimLeave", {
  callback = function()
    if not finished then
      io.write("FAILED  Neovim ended before the last test\n")
      os.exit(1)
    end
  end,
})
for _, case in ipairs(tests) do
  if has(case.name, arg[1] or "") then
    local passed, failure = xpcall(case.body, debug.traceback)
    io.write(passed and "ok      " or "FAILED  ", case.name, "\n", passed and "" or failure .. "\n")
    failures = failures + (passed and 0 or 1)
    vim.cmd("silent %bwipeout!")
    messages = ""
  end
end
finished = true
vim.cmd.cquit({ count = math.min(failures, 1) })
