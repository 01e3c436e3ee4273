//! Decides what belongs at a place in a body.

use mir_machine::{Function, Register, VirtualId};
use mir_syntax::body::{FloatPredicate, IntegerPredicate, MemoryFlags, ReferenceKind, RegisterFlags};
use mir_syntax::ir::{LocalKind, Name};
use mir_target::{InstrFlags, OperandInfo, OperandType, Standard};
use rustc_hash::FxHashSet;

use super::{Completion, CompletionKind, Offers, Snippet, opcodes, registers};
use crate::cursor::{Cursor, Zone, is_in_word};
use crate::immediates::Place;

const COMMON_TYPES: [&str; 11] =
    ["s32", "s64", "s1", "s8", "s16", "s128", "p0", "<2 x s16>", "<2 x s32>", "<4 x s32>", "<2 x s64>"];

pub(super) fn complete<'f>(cursor: &Cursor<'f>) -> Offers<'f> {
    let (function, before) = (cursor.function, cursor.before());
    let head = before.trim_end_matches(is_in_word);
    let word = &before[head.len()..];
    let mut offers = Offers::new(word);
    let info = match cursor.zone {
        Zone::Definition(position) | Zone::Operand(position) => {
            cursor.desc.and_then(|desc| desc.operand(position))
        }
        _ => None,
    };
    let is_implicit = head.rsplit(',').next().is_some_and(|operand| operand.contains("implicit"));
    let info = info.filter(|_| !is_implicit);
    let previous_word = &head[head.trim_end_matches([':', '(']).trim_end_matches(is_in_word).len()..];
    match (head.split_whitespace().next().unwrap_or(""), cursor.zone) {
        (_, Zone::Comment) => {}
        ("successors:", _) => blocks(cursor, &mut offers),
        ("liveins:", _) => registers::physical(function, None, &FxHashSet::default(), &mut offers),
        (first, _) if first.starts_with("bb.") => {}
        (_, Zone::Memory) => memory(cursor, head, &mut offers),
        _ if previous_word.starts_with('%') && previous_word.ends_with(':') => {
            let is_generic =
                info.is_some_and(|info| matches!(info.operand_type(), OperandType::GenericType(_)));
            let wanted = info.and_then(OperandInfo::class).filter(|_| !previous_word.contains('.'));
            registers::classes(function, wanted, is_generic, copied_register(cursor), &mut offers);
        }
        _ if head.matches('(').count() > head.matches(')').count() => {
            within_parentheses(function, head, &mut offers)
        }
        _ if reference(cursor, &mut offers) => {}
        _ if word.starts_with('%') && word.contains('.') => {
            let (name, index) = word.split_once('.').unwrap_or_default();
            offers = Offers::new(index);
            let class = virtual_named(function, name).and_then(|id| function.class(id));
            registers::indices(function, class, info.and_then(OperandInfo::class), "", &mut offers);
        }
        (_, Zone::Definition(_)) => definition(function, info, &mut offers),
        (first, Zone::Opcode) => {
            if first.is_empty() {
                line_starts(cursor, &mut offers);
            }
            opcodes::complete(cursor, &mut offers);
        }
        (_, Zone::Operand(position)) => operand(cursor, position, info, &mut offers),
    }
    offers
}

/// The source, if the line is a COPY of a whole register.
fn copied_register(cursor: &Cursor) -> Option<Register> {
    let function = cursor.function;
    let (_, source) = function.text[cursor.line].split_once("COPY ")?;
    let name = source.split_whitespace().find(|word| word.starts_with(['%', '$']))?;
    match name.strip_prefix('$') {
        Some(name) => function.subtarget.register(name).map(Register::Physical),
        None => virtual_named(function, name).map(Register::Virtual),
    }
}

fn line_starts(cursor: &Cursor, offers: &mut Offers) {
    let function = cursor.function;
    let block = function.block_at(cursor.offset);
    if block
        .is_some_and(|block| block.instructions().next().is_none_or(|it| it.span().end >= cursor.line.start))
    {
        for list in ["liveins: ", "successors: "] {
            snippet(offers, list.trim_end(), list, 0);
        }
    }
    let last = function
        .body
        .blocks
        .iter()
        .filter(|it| !cursor.line.touches(it.label.start))
        .filter_map(|it| it.number)
        .max();
    let label = format!("bb.{}:", last.map_or(0, |last| u64::from(last) + 1));
    let penalty = if block.is_none() || offers.typed.starts_with("bb") { 0 } else { u32::MAX };
    offers.offer(&label, penalty, || Completion::new(&label, CompletionKind::Block, "new block"));
}

fn definition(function: &Function, info: Option<OperandInfo>, offers: &mut Offers) {
    if offers.typed.starts_with('$') {
        return registers::physical(function, info, &FxHashSet::default(), offers);
    }
    offers.add(&format!("%{}", opcodes::next_number(function)), CompletionKind::Register, "new register");
}

fn operand(cursor: &Cursor, position: usize, info: Option<OperandInfo>, offers: &mut Offers) {
    let function = cursor.function;
    let standard = cursor.desc.and_then(|desc| desc.standard());
    let is = |flags| cursor.desc.is_some_and(|desc| desc.is(flags));
    match (standard, position) {
        (Some(Standard::PHI | Standard::G_PHI), _) if position.is_multiple_of(2) => {
            return blocks(cursor, offers);
        }
        (Some(Standard::REG_SEQUENCE), _) if position.is_multiple_of(2) => {
            return subregister_operand(cursor, offers);
        }
        (Some(Standard::INSERT_SUBREG | Standard::SUBREG_TO_REG), 3)
        | (Some(Standard::EXTRACT_SUBREG), 2) => {
            return subregister_operand(cursor, offers);
        }
        (Some(Standard::G_ICMP), 1) => return wrapped(offers, "intpred", IntegerPredicate::KEYWORDS),
        (Some(Standard::G_FCMP), 1) => return wrapped(offers, "floatpred", FloatPredicate::KEYWORDS),
        _ if is(InstrFlags::BRANCH)
            && cursor.desc.is_some_and(|desc| opcodes::is_destination(desc, position)) =>
        {
            return blocks(cursor, offers);
        }
        _ => {}
    }
    if let Some(desc) = cursor.desc.filter(|_| info.is_some()) {
        for (value, meaning) in (Place { subtarget: function.subtarget, desc, position }).choices() {
            offers.offer(&meaning, 0, || Completion {
                snippet: Some(Snippet::of(&value.to_string())),
                ..Completion::new(&meaning, CompletionKind::Value, value.to_string())
            });
        }
    }
    let is_register = info.is_some_and(|info| {
        info.class().is_some()
            || matches!(info.operand_type(), OperandType::Register | OperandType::GenericType(_))
    });
    let is_open = info
        .is_none_or(|info| !is_register && info.operand_type() == OperandType::Unknown && standard.is_some());
    if is_register || is_open || offers.typed.starts_with('$') {
        registers::in_scope(cursor, info, offers);
    }
    if offers.typed.is_empty() && info.is_some() && !is(InstrFlags::CALL) {
        return;
    }
    // A stack object can stand for a register, as the base of an address.
    if offers.typed.starts_with('%') && offers.typed.len() > 1 || !is_register && info.is_some() {
        entries(function, offers);
    }
    if is(InstrFlags::CALL) && info.is_none() {
        let subtarget = function.subtarget;
        offers.add_all(
            subtarget.register_masks().map(|mask| subtarget.register_mask_name(mask)),
            CompletionKind::Value,
        );
    } else if is(InstrFlags::CALL) && !is_register {
        globals(function, offers);
    }
    let flags = RegisterFlags::KEYWORDS.iter().map(|(_, keyword)| *keyword).chain(["implicit-def"]);
    for flag in
        flags.filter(|flag| if info.is_some() { is_register && !flag.starts_with("implicit") } else { true })
    {
        offers.offer(flag, u32::MAX, || Completion::new(flag, CompletionKind::Keyword, "register flag"));
    }
    for keyword in ["intrinsic", "target-flags", "target-index"].into_iter().filter(|_| !is_register) {
        snippet(offers, keyword, &format!("{keyword}(«»)"), u32::MAX);
    }
}

/// Completes a word whose start says what it refers to, and returns whether it does.
fn reference(cursor: &Cursor, offers: &mut Offers) -> bool {
    let function = cursor.function;
    match offers.typed.split_inclusive('.').next().unwrap_or("") {
        "%bb." => blocks(cursor, offers),
        "%subreg." => subregister_operand(cursor, offers),
        "%stack." | "%fixed-stack." | "%const." | "%jump-table." => entries(function, offers),
        "%ir." => locals(function, "%ir.", offers),
        "%ir-block." => locals(function, "%ir-block.", offers),
        word if word.starts_with('@') => globals(function, offers),
        _ => return false,
    }
    true
}

fn within_parentheses(function: &Function, head: &str, offers: &mut Offers) {
    let (subtarget, release) = (function.subtarget, function.context.release);
    let opener = head.rsplit_once('(').map_or("", |(before, _)| before);
    let mut values = |values: &[mir_target::NamedValue]| {
        offers.add_all(values.iter().map(|it| &*it.name), CompletionKind::Value)
    };
    match &opener[opener.trim_end_matches(is_in_word).len()..] {
        "target-flags" => [subtarget.direct_flags(), subtarget.bitmask_flags()].into_iter().for_each(values),
        "target-index" => values(subtarget.target_indices()),
        "intpred" => offers.add_all(IntegerPredicate::KEYWORDS.iter().copied(), CompletionKind::Value),
        "floatpred" => offers.add_all(FloatPredicate::KEYWORDS.iter().copied(), CompletionKind::Value),
        "intrinsic" => {
            let own =
                [subtarget.arch(), &subtarget.name().to_lowercase()].map(|prefix| format!("@llvm.{prefix}."));
            let mut label = String::from("@");
            for intrinsic in release.intrinsics() {
                label.replace_range(1.., release.intrinsic_name(intrinsic));
                let penalty = || {
                    u32::from(!own.iter().any(|prefix| label.starts_with(prefix))) * 256 + label.len() as u32
                };
                offers.offer_with(&label, penalty, || Completion::new(&label, CompletionKind::Value, ""));
            }
        }
        "blockaddress" if offers.typed.starts_with('%') => locals(function, "%ir-block.", offers),
        "blockaddress" => globals(function, offers),
        "CustomRegMask" | "liveout" => registers::physical(function, None, &FxHashSet::default(), offers),
        "shufflemask" | "dbg-instr-ref" | "lanemask" | "!DIExpression" | "!DILocation" => {}
        _ => types(function, offers),
    }
}

fn memory(cursor: &Cursor, head: &str, offers: &mut Offers) {
    let function = cursor.function;
    let operands = head.rsplit_once("::").map_or(head, |(_, operands)| operands);
    let depth = operands.matches('(').count().saturating_sub(operands.matches(')').count());
    match (depth, operands.split_whitespace().next_back().unwrap_or("")) {
        (0, _) => {
            let may = |flag| cursor.desc.is_none_or(|desc| desc.is(flag));
            for (access, flag) in [("load", InstrFlags::MAY_LOAD), ("store", InstrFlags::MAY_STORE)] {
                snippet(offers, access, &format!("({access} («s32»))"), u32::from(!may(flag)));
            }
        }
        (2.., _) => types(function, offers),
        (_, "from" | "into" | "on") => {
            locals(function, "%ir.", offers);
            entries(function, offers);
            globals(function, offers);
            offers.add_all(
                ["stack", "constant-pool", "got", "jump-table", "unknown-address"],
                CompletionKind::Keyword,
            );
        }
        (_, previous) if previous.ends_with(',') => {
            offers.add_all(["align", "basealign", "addrspace", "!range", "!tbaa"], CompletionKind::Keyword);
        }
        (_, previous) if previous.ends_with(')') => {
            offers.add_all(["from", "into", "on"], CompletionKind::Keyword)
        }
        _ => {
            offers.add_all(MemoryFlags::KEYWORDS.iter().map(|(_, keyword)| *keyword), CompletionKind::Keyword)
        }
    }
}

/// For a PHI its block's predecessors, and for a branch the successors, come first.
fn blocks(cursor: &Cursor, offers: &mut Offers) {
    let function = cursor.function;
    let Some(here) = function.block_at(cursor.offset) else { return };
    let is_phi =
        cursor.desc.is_some_and(|desc| matches!(desc.standard(), Some(Standard::PHI | Standard::G_PHI)));
    for block in function.blocks().filter(|block| block.syntax().number.is_some()) {
        let is_linked = if is_phi {
            function.cfg.has_edge(block.id, here.id)
        } else {
            function.cfg.has_edge(here.id, block.id)
        };
        if is_phi && !is_linked && here.predecessors().len() > 0 && !function.cfg.incomplete {
            continue;
        }
        let distance = block.id.raw().wrapping_sub(here.id.raw() + 1);
        let (label, penalty) =
            (format!("%{}", block.name()), if is_linked { 0 } else { distance.saturating_add(1) });
        offers.offer(&label, penalty, || {
            Completion::new(&label, CompletionKind::Block, &function.text[block.syntax().label])
        });
    }
}

/// An index into the result, or for EXTRACT_SUBREG into the source.
fn subregister_operand(cursor: &Cursor, offers: &mut Offers) {
    let function = cursor.function;
    let position =
        usize::from(cursor.desc.and_then(|desc| desc.standard()) == Some(Standard::EXTRACT_SUBREG));
    let class = function
        .instruction_at(cursor.line.start + first_column(cursor))
        .and_then(|it| it.operand(position)?.class());
    registers::indices(function, class, None, "%subreg.", offers);
}

fn first_column(cursor: &Cursor) -> u32 {
    (cursor.before().len() - cursor.before().trim_start().len()) as u32
}

fn entries(function: &Function, offers: &mut Offers) {
    for (kind, prefix) in ReferenceKind::TABLES {
        for entry in function.table(kind) {
            let label = format!("{prefix}.{}", entry.id);
            let size = entry.size.map(|size| format!(" {size} bytes")).unwrap_or_default();
            offers.offer(&label, 2, || {
                Completion::new(&label, CompletionKind::Value, format!("{}{size}", entry.name).trim())
            });
        }
    }
}

fn globals(function: &Function, offers: &mut Offers) {
    match &function.context.module {
        Some(module) => {
            offers.add_all(module.globals().map(|it| &module.text()[it.name_span()]), CompletionKind::Value)
        }
        None => {
            // llc knows only the functions that it has read so far.
            let functions = &function.context.functions;
            let mut known: Vec<_> =
                functions.iter().filter(|(_, at)| Some(*at) <= functions.get(&function.name)).collect();
            known.sort_unstable();
            known
                .into_iter()
                .for_each(|(name, _)| offers.add(&format!("@{name}"), CompletionKind::Value, ""));
        }
    }
}

fn locals(function: &Function, prefix: &str, offers: &mut Offers) {
    let wants_blocks = prefix == "%ir-block.";
    for (name, local) in function.ir().into_iter().flat_map(|function| function.locals()) {
        if (local.kind == LocalKind::Block) != wants_blocks || !wants_blocks && local.never_pointer {
            continue;
        }
        let label = match name {
            Name::Numbered(number) => format!("{prefix}{number}"),
            Name::Named(name) if name.chars().all(is_in_word) => format!("{prefix}{name}"),
            Name::Named(name) => format!("{prefix}\"{name}\""),
        };
        offers.offer(&label, local.span.start, || Completion::new(&label, CompletionKind::Value, ""));
    }
}

/// Those in use first.
fn types(function: &Function, offers: &mut Offers) {
    let mut seen = Vec::new();
    for ty in function.virtuals.iter().filter_map(|register| register.ty) {
        if seen.len() < super::MOST_ITEMS && !seen.contains(&ty) {
            seen.push(ty);
        }
    }
    let used: Vec<_> = seen.iter().map(ToString::to_string).collect();
    let others = COMMON_TYPES.into_iter().filter(|ty| !used.iter().any(|used| used == ty));
    offers.add_all(used.iter().map(String::as_str).chain(others), CompletionKind::Class);
}

fn wrapped(offers: &mut Offers, keyword: &str, values: &[&str]) {
    values.iter().for_each(|value| offers.add(&format!("{keyword}({value})"), CompletionKind::Value, ""));
}

fn snippet(offers: &mut Offers, label: &str, template: &str, penalty: u32) {
    let snippet = || Some(Snippet::of(template));
    offers.offer(label, penalty, || Completion {
        snippet: snippet(),
        ..Completion::new(label, CompletionKind::Keyword, "")
    });
}

fn virtual_named(function: &Function, name: &str) -> Option<VirtualId> {
    function.virtuals.position(|register| function.text[register.name].trim_start_matches('%') == &name[1..])
}
