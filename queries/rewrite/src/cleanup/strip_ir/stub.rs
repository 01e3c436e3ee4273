//! The least IR module with which the stripped functions still load, for the same target.

use std::collections::{BTreeMap, BTreeSet};

use mir_machine::{Function, Occurrence, Role, Symbol, Target};
use mir_syntax::body::BlockFlags;
use mir_syntax::ir::{self, Global, Module};
use mir_syntax::{Span, TextEdit, run};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cleanup::File;

pub(super) const EMPTY_BODY: &str = "{ unreachable }";

const TARGET_ATTRIBUTES: [&str; 2] = ["target-cpu", "target-features"];

/// The other attributes that select a subtarget or reserve registers.
const KEPT_ATTRIBUTES: [&str; 15] = [
    "use-soft-float",
    "mips16",
    "micromips",
    "vscale_range",
    "aarch64_pstate_sm_enabled",
    "aarch64_pstate_sm_compatible",
    "aarch64_pstate_sm_body",
    "amdgpu-flat-work-group-size",
    "amdgpu-waves-per-eu",
    "amdgpu-num-sgpr",
    "amdgpu-num-vgpr",
    "amdgpu-agpr-alloc",
    "frame-pointer",
    "stackrealign",
    "speculative_load_hardening",
];

/// What the stripped bodies and fields still name.
#[derive(Default)]
pub(super) struct Needs {
    /// By the offset of their definition in the module.
    definitions: BTreeSet<u32>,
    /// The blocks whose address is taken, as the stub names them, by the offset of their definition.
    blocks: BTreeMap<u32, String>,
    /// Something that no stub can stand for.
    pub obstacle: Option<String>,
}

impl Needs {
    /// Returns the edit, if any, that makes the occurrence name what the stub will have.
    pub(super) fn add(&mut self, function: &Function, occurrence: Occurrence) -> Option<TextEdit> {
        let written = &function.text[occurrence.span];
        let Symbol::Ir(definition) = occurrence.symbol else {
            self.obstacle =
                Some(format!("an operand of `{}` is the machine metadata `{written}`", function.name));
            return None;
        };
        if let Some(name) = written.strip_prefix("%ir-block.") {
            // The number of an unnamed block depends on all that comes before it.
            let is_numbered = name.starts_with(|first: char| first.is_ascii_digit());
            let name = if is_numbered { format!("block.{name}") } else { name.into() };
            let edit = is_numbered.then(|| TextEdit::replace(occurrence.span, format!("%ir-block.{name}")));
            self.blocks.insert(definition, name);
            return edit;
        }
        if occurrence.role != Role::Declaration {
            self.definitions.insert(definition);
        }
        None
    }

    pub(super) fn add_constants(&mut self, function: &Function) {
        let values = function.root().list("constants").filter_map(|constant| constant.get("value"));
        let mut mentions = values.flat_map(|value| ir::mentions(&function.text, value.value_span()));
        if let Some(local) = mentions.find(|mention| mention.sigil == b'%') {
            let (function, written) = (&function.name, &function.text[local.span]);
            self.obstacle = Some(format!("a constant of `{function}` names the type or block `{written}`"));
        }
    }
}

/// The text that takes the place of the module's document.
pub(super) fn write(file: &File, module: &Module, mut needs: Needs) -> Result<String, String> {
    let functions: FxHashMap<_, _> = file
        .functions
        .iter()
        .filter_map(|&(_, function)| Some((function.ir()?.name_span().start, function)))
        .collect();
    let personalities = functions.values().filter_map(|function| personality(module, function));
    needs.definitions.extend(personalities.map(|global| global.name_span().start));
    let metadata = metadata_lines(module, &mut needs);
    if let Some(obstacle) = needs.obstacle {
        return Err(format!("the IR module cannot go: {obstacle}"));
    }

    let mut lines = Vec::new();
    let has_own_triple =
        |target: &Target| target.triple.contains('-') || Some(&*target.triple) == module.triple();
    if let Some(triple) = module.triple().filter(|_| !file.targets.iter().all(has_own_triple)) {
        lines.push(format!("target triple = \"{triple}\""));
    }
    let mut is_needed = !lines.is_empty() || !metadata.is_empty() || !needs.blocks.is_empty();
    for global in module.globals() {
        let start = global.name_span().start;
        is_needed |= needs.definitions.contains(&start);
        let own_blocks = needs.blocks.range(global.full_span().start..global.full_span().end);
        let blocks: Vec<_> = own_blocks.map(|(_, name)| &**name).collect();
        if functions.contains_key(&start) || !blocks.is_empty() {
            let before = qualifiers(module, global);
            let after =
                functions.get(&start).map_or_else(Vec::new, |it| attributes(file, module, it, global));
            is_needed |= before.iter().any(|word| is_convention(word)) || !after.is_empty();
            let header = [&["define".into()], &before[..], &[signature(module, global)], &after[..]].concat();
            lines.extend(definition(&header.join(" "), &module.text()[global.name_span()], global, &blocks));
        } else if needs.definitions.contains(&start) {
            lines.push(declaration(module, global));
        }
    }
    lines.extend(metadata);

    let newline = if module.text().contains("\r\n") { "\r\n" } else { "\n" };
    let mut text: Vec<_> = test_comments(module).collect();
    if is_needed {
        text.extend(
            ["--- |".into()]
                .into_iter()
                .chain(lines.iter().map(|line| format!("  {line}")))
                .chain(["...".into()]),
        );
    }
    Ok(text.iter().map(|line| format!("{line}{newline}")).collect())
}

/// The module's own comments, but for those that the compiler wrote, as comments of the file.
fn test_comments(module: &Module) -> impl Iterator<Item = String> {
    const GENERATED: [&str; 4] = ["ModuleID", "Function Attrs:", "<label>", "Materializable"];
    module.text().lines().filter_map(|line| {
        // An indented `#` starts a debug record.
        let comment = line.strip_prefix('#').or(line.trim_start().strip_prefix(';')).or_else(|| {
            let (_, comment) = line.split_once(';')?;
            let comment_start = line.len() - comment.len() - 1;
            let is_directive =
                comment.contains("RUN:") || run::check_prefixes(&line[comment_start..]).next().is_some();
            is_directive.then_some(comment)
        })?;
        (!GENERATED.iter().any(|start| comment.trim_start().starts_with(start)))
            .then(|| format!("#{comment}"))
    })
}

/// The nodes that operands name, with all that those name, and the module flag that selects the ABI.
fn metadata_lines(module: &Module, needs: &mut Needs) -> Vec<String> {
    let nodes = || module.metadata_numbers().filter_map(|number| Some((number, module.metadata(number)?)));
    let abi =
        nodes().find(|(_, node)| node.operands().nth(1) == Some("!\"target-abi\"")).map(|(number, _)| number);
    let named =
        nodes().filter(|(_, node)| needs.definitions.contains(&node.span.start)).map(|(number, _)| number);
    let mut pending: Vec<_> = named.chain(abi).collect();
    let mut kept = BTreeMap::new();
    while let Some(number) = pending.pop() {
        let Some(node) = module.metadata(number).filter(|_| !kept.contains_key(&number)) else { continue };
        kept.insert(number, module.text()[node.span].to_owned());
        for mention in ir::mentions(module.text(), node.span) {
            match (mention.sigil, module.global(ir::Name::Named(&mention.name))) {
                (b'!', _) => pending.extend(mention.name.parse::<u32>()),
                (b'@', Some(global)) => drop(needs.definitions.insert(global.name_span().start)),
                (b'%', _) => needs.obstacle = Some(format!("`!{number}` names the type `%{}`", mention.name)),
                _ => {}
            }
        }
    }
    abi.map(|number| format!("!llvm.module.flags = !{{!{number}}}"))
        .into_iter()
        .chain(kept.into_values())
        .collect()
}

/// llc wants the IR itself to take the address of each block that a label says is taken.
fn definition(header: &str, name: &str, global: Global, blocks: &[&str]) -> Vec<String> {
    if blocks.is_empty() {
        return vec![format!("{header} {EMPTY_BODY}")];
    }
    let pointer = address_space(global).map_or("ptr".into(), |space| format!("ptr {space}"));
    let uses =
        blocks.iter().map(|block| format!("  store {pointer} blockaddress({name}, %{block}), ptr null"));
    let labels = blocks.iter().flat_map(|block| [format!("{block}:"), "  unreachable".into()]);
    [format!("{header} {{")]
        .into_iter()
        .chain(uses)
        .chain(["  unreachable".into()])
        .chain(labels)
        .chain(["}".into()])
        .collect()
}

fn declaration(module: &Module, global: Global) -> String {
    let (name, qualifiers) = (&module.text()[global.name_span()], qualifiers(module, global));
    if global.is_function() {
        return [&["declare".into()], &qualifiers[..], &[signature(module, global)]].concat().join(" ");
    }
    let linkage = if qualifiers.iter().any(|word| word == "extern_weak") { "" } else { " external" };
    let words = [format!("{name} ={linkage}")].into_iter().chain(qualifiers).chain(address_space(global));
    let alignment = global.alignment().map(|bytes| format!(", align {bytes}")).unwrap_or_default();
    format!(
        "{} global {}{alignment}",
        words.collect::<Vec<_>>().join(" "),
        value_type(module, global).unwrap_or("i8")
    )
}

fn signature(module: &Module, global: Global) -> String {
    let name = &module.text()[global.name_span()];
    [format!("void {name}()")].into_iter().chain(address_space(global)).collect::<Vec<_>>().join(" ")
}

fn address_space(global: Global) -> Option<String> {
    (global.address_space() != 0).then(|| format!("addrspace({})", global.address_space()))
}

/// A variable's type, unless it has a name that the stub would have to define.
fn value_type<'m>(module: &'m Module, global: Global) -> Option<&'m str> {
    let after_name = &module.text()[Span { start: global.name_span().end, ..global.span() }];
    let (_, rest) = after_name.split_once(" global ").or_else(|| after_name.split_once(" constant "))?;
    let mut depth = 0;
    let end = rest.find(|letter| {
        depth += i32::from("[{<(".contains(letter)) - i32::from("]}>)".contains(letter));
        depth == 0 && " ,".contains(letter)
    });
    let ty = &rest[..end.unwrap_or(rest.len())];
    (!ty.contains(['%', '\n', '*']) && !ty.is_empty()).then_some(ty)
}

/// The words of a declaration that change how code reaches the global.
fn qualifiers(module: &Module, global: Global) -> Vec<String> {
    let (header, name) = (global.span(), global.name_span());
    let part = if global.is_function() {
        Span { end: name.start, ..header }
    } else {
        Span { start: name.end, ..header }
    };
    let words: Vec<_> = module.text()[part]
        .split_whitespace()
        .take_while(|it| !matches!(*it, "global" | "constant"))
        .collect();
    let mut kept = Vec::new();
    for (position, &word) in words.iter().enumerate() {
        match word {
            "cc" => kept.push(format!("cc {}", words.get(position + 1).unwrap_or(&"0"))),
            "internal" | "private" | "hidden" | "dso_local" if !kept.iter().any(|it| it == "dso_local") => {
                kept.push("dso_local".into())
            }
            "extern_weak" | "dllimport" => kept.push(word.into()),
            _ if word.starts_with("thread_local") || is_convention(word) => kept.push(word.into()),
            _ => {}
        }
    }
    kept
}

fn is_convention(word: &str) -> bool {
    const PREFIXES: [&str; 8] =
        ["cc ", "amdgpu_", "ptx_", "spir_", "aarch64_", "riscv_vls_cc", "x86_intr", "intel_ocl"];
    word.ends_with("cc") && word != "ccc" || PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

/// What must follow a function's parameters for it to have the subtarget that it had.
fn attributes(file: &File, module: &Module, function: &Function, global: Global) -> Vec<String> {
    let target: &[_] = if file.targets.iter().all(|it| says_the_same(it, function, global)) {
        &[]
    } else {
        &TARGET_ATTRIBUTES
    };
    let spell = |&name: &&str| {
        Some(match global.attribute(name)? {
            "none" if name == "frame-pointer" => return None,
            "false" => return None,
            "" if name == "speculative_load_hardening" => name.into(),
            "" => format!("\"{name}\""),
            range if name == "vscale_range" => format!("{name}({range})"),
            value => format!("\"{name}\"=\"{value}\""),
        })
    };
    let personality =
        personality(module, function).map(|it| format!("personality ptr {}", &module.text()[it.name_span()]));
    target.iter().chain(&KEPT_ATTRIBUTES).filter_map(spell).chain(personality).collect()
}

/// Whether an llc command gives the function the same CPU and features without its attributes.
fn says_the_same(target: &Target, function: &Function, global: Global) -> bool {
    let [cpu, features] = TARGET_ATTRIBUTES.map(|name| global.attribute(name));
    if cpu.is_none() && features.is_none() {
        return true;
    }
    let subtarget =
        |cpu, features: &str| function.subtarget.subtarget(function.subtarget.triple(), cpu, features);
    let enabled = |cpu, features| {
        subtarget(cpu, features).enabled_features().map(|it| &it.name).collect::<FxHashSet<_>>()
    };
    let both = format!("{},{}", features.unwrap_or(""), target.features);
    let cpu = cpu.unwrap_or(&target.cpu);
    let is_same_cpu = cpu == target.cpu || cpu == "generic" && target.cpu.is_empty();
    !function.subtarget.is_generic()
        && is_same_cpu
        && enabled(cpu, &both) == enabled(&target.cpu, &target.features)
}

/// It decides which edges to landing pads are legal.
fn personality<'m>(module: &'m Module, function: &Function) -> Option<Global<'m>> {
    function.blocks().find(|block| block.syntax().flags.contains(BlockFlags::LANDING_PAD))?;
    let header = function.ir()?.span();
    let start = header.start as usize + module.text()[header].find(" personality ")?;
    let mention =
        ir::mentions(module.text(), Span::new(start, header.end as usize)).find(|it| it.sigil == b'@')?;
    module.global(ir::Name::Named(&mention.name))
}
