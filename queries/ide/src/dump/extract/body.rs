//! The body in the syntax of a file, without what only the IR and its metadata could explain.

use mir_machine::{Block, Function, Instruction, Operand, Referent};
use mir_syntax::body::{OperandKind, Reference, ReferenceKind, RegisterOperand};
use mir_syntax::{Span, TextEdit, apply_edits};
use mir_target::{Family, InstrFlags};

use super::{Notes, module};

const IR_NOTE: &str = "links to IR blocks, values and metadata are left out";

pub(super) fn write(function: &Function, notes: &mut Notes) -> String {
    let blocks: Vec<_> = function.blocks().map(|block| write_block(block, notes)).collect();
    format!("body: |\n{}", blocks.join("\n"))
}

fn write_block(block: Block, notes: &mut Notes) -> String {
    let (function, syntax) = (block.function, block.syntax());
    let header = &function.text[Span { start: syntax.label.end, end: syntax.header_end }];
    let attributes =
        header.trim_matches([' ', '(', ')', ':']).split(", ").filter_map(|attribute| match attribute {
            _ if attribute.starts_with("ir-block-address-taken") => Some("machine-block-address-taken"),
            _ => Some(attribute).filter(|it| !it.is_empty() && !it.starts_with(['%', '<'])),
        });
    let attributes = Some(attributes.collect::<Vec<_>>().join(", ")).filter(|all| !all.is_empty());
    let mut text =
        format!("  {}{}:\n", block.name(), attributes.map(|all| format!(" ({all})")).unwrap_or_default());
    let ends_in_barrier = block.instructions().next_back().is_some_and(|last| last.is(InstrFlags::BARRIER));
    match syntax.successor_list.filter(|list| !list.is_empty()) {
        Some(list) => text += &format!("    {}\n", &function.text[list]),
        // Without a list, llc would take the next block for a successor.
        None if block.next().is_some() && !ends_in_barrier => text += "    successors:\n",
        None => {}
    }
    text.extend(syntax.live_in_list.map(|list| format!("    {}\n", &function.text[list])));
    let mut is_in_bundle = false;
    for instruction in block.instructions() {
        if instruction.is_debug() {
            notes.insert("debug instructions are left out".into());
            continue;
        }
        match (is_in_bundle, instruction.is_inside_bundle()) {
            (false, true) => text.insert_str(text.len() - 1, " {"),
            (true, false) => text += "    }\n",
            _ => {}
        }
        is_in_bundle = instruction.is_inside_bundle();
        text += &format!(
            "    {}{}\n",
            if is_in_bundle { "  " } else { "" },
            write_instruction(instruction, notes)
        );
    }
    if is_in_bundle { text + "    }\n" } else { text }
}

fn write_instruction(instruction: Instruction, notes: &mut Notes) -> String {
    let (function, span) = (instruction.function, instruction.span());
    let mut edits: Vec<TextEdit> = Vec::new();
    for operand in instruction.operands() {
        match operand.kind() {
            OperandKind::Register(register) => edits.extend(register_edits(operand, register)),
            OperandKind::Immediate(value) if instruction.is_inline_asm() => {
                edits.extend(assembly_word(operand, *value))
            }
            OperandKind::Cfi => edits.extend(cfi_label(operand)),
            _ => {}
        }
    }
    edits.extend(custom_addresses(instruction));
    let mut done = span.start;
    for id in instruction.syntax().references.iter() {
        // The references inside a `!DILocation` go with it.
        let reference = function.body.references[id];
        if reference.span.start >= done {
            done = reference.span.end;
            edits.extend(reference_edit(instruction, reference, function.referents[id], notes));
        }
    }
    let own = |edit: TextEdit| TextEdit {
        span: Span { start: edit.span.start - span.start, end: edit.span.end - span.start },
        ..edit
    };
    apply_edits(instruction.text(), &edits.into_iter().map(own).collect::<Vec<_>>())
}

/// A dump repeats the class at each use, writes every tie, and may leave out a definition's type.
fn register_edits(operand: Operand, register: &RegisterOperand) -> Vec<TextEdit> {
    let (function, span) = (operand.function, operand.span());
    let is_defined = operand.virtual_register().is_some_and(|id| function.virtuals[id].definition_count > 0);
    let mut edits = Vec::new();
    if operand.is_use() && is_defined && !register.class.is_empty() {
        edits.push(TextEdit::delete(Span { start: register.class.start - 1, ..register.class }));
    }
    if register.tied_def.is_some() && operand.info().is_some_and(|info| info.tied_to().is_some()) {
        let tie = operand.text().rfind('(').map_or(span.end, |at| span.start + at as u32);
        edits.push(TextEdit::delete(Span { start: tie, ..span }));
    }
    if let Some(ty) = operand.ty().filter(|_| operand.is_def() && register.ty.is_none()) {
        edits.push(TextEdit::insert(span.end, format!("({ty})")));
    }
    edits
}

fn assembly_word(operand: Operand, word: i64) -> Option<TextEdit> {
    let (span, written) = (operand.span(), operand.text());
    if written.starts_with('[') {
        return Some(TextEdit::replace(Span { start: span.start - 1, ..span }, format!(", {word}")));
    }
    let (_, description) = written.strip_prefix('$')?.split_once('[')?;
    let class = description.strip_prefix("reg").and_then(|it| it.split([' ', ']']).next()?.split_once(':'));
    let class = class.and_then(|(_, name)| operand.function.subtarget.class(&name.to_lowercase()));
    Some(TextEdit::replace(
        span,
        (word | class.map_or(0, |class| (class.index() as i64 + 1) << 16)).to_string(),
    ))
}

/// llc reads `from custom "Name"` only for AMDGPU, and crashes on it elsewhere.
fn custom_addresses(instruction: Instruction) -> impl Iterator<Item = TextEdit> {
    const OPENING: &str = " custom \"";
    let is_readable = instruction.function.subtarget.family() == Family::Amdgpu;
    let text = if is_readable { "" } else { instruction.text() };
    text.match_indices(OPENING).filter_map(move |(start, _)| {
        let name = start + OPENING.len();
        let span = Span::new(start + 1, name + text[name..].find('"')? + 1);
        Some(TextEdit::replace(span.shifted(instruction.span().start), "unknown-address"))
    })
}

fn cfi_label(operand: Operand) -> Option<TextEdit> {
    let (start, end) = (operand.text().find('<')?, operand.text().find('>')? + 1);
    Some(TextEdit::delete(Span::new(start, end).shifted(operand.span().start)))
}

fn reference_edit(
    instruction: Instruction,
    reference: Reference,
    referent: Referent,
    notes: &mut Notes,
) -> Option<TextEdit> {
    let (function, span) = (instruction.function, reference.span);
    let before = function.text[Span { start: instruction.span().start, end: span.start }].trim_end();
    let (before_keyword, keyword) = before.rsplit_once(' ').unwrap_or(("", before));
    let from = |kept: &str| Span {
        start: instruction.span().start + kept.trim_end_matches(',').len() as u32,
        ..span
    };
    match (reference.kind, referent) {
        (ReferenceKind::Stack, _) if !reference.name.is_empty() => {
            Some(TextEdit::delete(Span { start: reference.name.start - 1, ..span }))
        }
        (ReferenceKind::AddressedIrBlock, _) => {
            Some(TextEdit::replace(span, format!("%ir-block.{}", module::block_name(function, reference))))
        }
        (ReferenceKind::RegisterMask, Referent::RegisterMask(mask)) => {
            Some(TextEdit::replace(span, function.subtarget.register_mask_name(mask)))
        }
        (ReferenceKind::RegisterMask, _) => {
            if function.text[span].contains("more...") {
                notes.insert("a register mask is cut short; dump with `-print-regmask-num-regs=-1`".into());
            }
            let registers: Vec<_> =
                function.text[span].split([' ', '>']).filter(|word| word.starts_with('$')).collect();
            Some(TextEdit::replace(span, format!("CustomRegMask({})", registers.join(","))))
        }
        (ReferenceKind::IrValue | ReferenceKind::IrConstant, _) => {
            notes.insert(IR_NOTE.into());
            let has_offset = function.text[span.end as usize..].starts_with(' ');
            Some(if has_offset {
                TextEdit::replace(span, "unknown-address")
            } else {
                TextEdit::delete(from(before_keyword))
            })
        }
        (ReferenceKind::Metadata | ReferenceKind::InlineLocation, _) => {
            notes.insert(IR_NOTE.into());
            let is_operand = keyword.ends_with(',') || keyword == instruction.name();
            Some(TextEdit::delete(from(if is_operand { before } else { before_keyword })))
        }
        _ => None,
    }
}
