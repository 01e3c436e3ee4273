//! `strip-ir`: removes the IR module and the references to it. What the bodies cannot do without stays, as
//! a stub.

mod address_space;
mod stub;

use mir_machine::{Function, Instruction, Referent, Symbol};
use mir_syntax::body::{MemoryOperand, Reference, ReferenceKind};
use mir_syntax::lines::{line_start, next_line};
use mir_syntax::yaml::Node;
use mir_syntax::{Span, TextEdit};
use rustc_hash::{FxHashMap, FxHashSet};

use self::stub::Needs;
use super::{File, remove_nodes};

/// The fields that hold nothing but IR, at whatever depth.
const IR_FIELDS: [&str; 5] = [
    "machineMetadataNodes",
    "entry_values",
    "debug-info-variable",
    "debug-info-expression",
    "debug-info-location",
];

/// Not to a function of which only a stub is left.
pub(super) fn applies_to(function: &Function) -> bool {
    let Some(module) = &function.context.module else { return false };
    function.ir().is_none_or(|ir| !module.text()[ir.full_span()].trim_end().ends_with(stub::EMPTY_BODY))
}

pub(super) fn edits(file: &File) -> Result<Vec<TextEdit>, String> {
    let Some((start, module)) = file.module else { return Ok(Vec::new()) };
    if file.functions.is_empty() {
        return Err("the file has no machine function, so nothing would be left".into());
    }
    let mut needs = Needs::default();
    let mut edits = file.edit_each(|function| strip_function(function, &mut needs));
    let stub = stub::write(file, module, needs)?;
    if stub != module.text() {
        edits.push(TextEdit::replace(Span::new(0, module.text().len()).shifted(start), stub));
    }
    Ok(edits)
}

fn strip_function(function: &Function, needs: &mut Needs) -> Vec<TextEdit> {
    let mut edits = strip_fields(function);
    for block in function.blocks() {
        let syntax = block.syntax();
        if let Some(reference) =
            syntax.ir_block.map(|id| function.body.references[id]).filter(|it| it.span != it.name)
        {
            edits.push(TextEdit::delete(with_delimiters(&function.text, reference.span)));
        }
        for instruction in block.instructions() {
            strip_instruction(instruction, &mut edits, needs);
        }
    }
    edits.sort_by_key(|edit| edit.span);
    let is_removed = |span: Span| {
        let before = edits[..edits.partition_point(|edit| edit.span.start <= span.start)].last();
        before.is_some_and(|edit| span.end <= edit.span.end)
    };
    let mut renamings = Vec::new();
    for occurrence in function.occurrences() {
        match occurrence.symbol {
            Symbol::Block(_) | Symbol::Entry(..) => {
                let name = Span { start: occurrence.digits(&function.text).end, ..occurrence.span };
                renamings.extend((!name.is_empty() && !is_removed(name)).then(|| TextEdit::delete(name)));
            }
            Symbol::Ir(_)
                if function
                    .block_at(occurrence.span.start)
                    .is_some_and(|it| it.syntax().label.touches(occurrence.span.start)) => {}
            Symbol::Ir(_) | Symbol::MachineMetadata(_) if !is_removed(occurrence.span) => {
                renamings.extend(needs.add(function, occurrence));
            }
            _ => {}
        }
    }
    needs.add_constants(function);
    edits.extend(renamings);
    edits
}

fn strip_fields(function: &Function) -> Vec<TextEdit> {
    let root = function.root();
    let names: FxHashSet<_> =
        root.list("stack").filter_map(|object| Some(object.get("name")?.key_span())).collect();
    let is_ir = |node: Node| IR_FIELDS.contains(&node.key()) || names.contains(&node.key_span());
    let mut edits = remove_nodes(&function.text, root, &is_ir);
    edits.extend(move_call_sites(function));
    edits
}

/// A call is named by its position in its block, which the removal of debug instructions changes.
fn move_call_sites(function: &Function) -> Vec<TextEdit> {
    let mut removed_before = FxHashMap::default();
    for block in function.blocks() {
        let mut removed = 0;
        for (position, instruction) in (0..).zip(block.instructions()) {
            if is_debug_information(instruction) {
                removed += 1;
            } else if removed > 0 {
                removed_before.insert((i64::from(block.id.raw()), position), removed);
            }
        }
    }
    let sites = function.root().list("callSites").chain(function.root().list("calledGlobals"));
    let moved = sites.filter_map(|site| {
        let (block, offset) = (site.get("bb")?.as_int()?, site.get("offset")?);
        let position = offset.as_int()?;
        Some(TextEdit::replace(
            offset.span(),
            (position - removed_before.get(&(block, position))?).to_string(),
        ))
    });
    moved.collect()
}

fn is_debug_information(instruction: Instruction) -> bool {
    instruction.is_debug() && metadata_references(instruction).next().is_some()
}

fn metadata_references(instruction: Instruction<'_>) -> impl Iterator<Item = Reference> {
    let references = &instruction.function.body.references[instruction.syntax().references.range()];
    references.iter().copied().filter(|reference| reference.kind == ReferenceKind::Metadata)
}

fn strip_instruction(instruction: Instruction, edits: &mut Vec<TextEdit>, needs: &mut Needs) {
    let (function, syntax) = (instruction.function, instruction.syntax());
    let text = &*function.text;
    if is_debug_information(instruction) {
        let start = line_start(text, syntax.span.start as usize);
        let line = Span::new(start, next_line(text, syntax.span.end as usize));
        let is_alone = text[line].trim() == instruction.text();
        return edits.push(TextEdit::delete(if is_alone { line } else { syntax.span }));
    }
    let location = syntax.debug_location.map(|id| function.body.references[id].span);
    let operands_end = instruction.operands().map(|operand| operand.span().end).max().unwrap_or(0);
    let groups_end =
        instruction.asm_groups().last().map_or(0, |(word, flag)| word.position() + 1 + flag.operand_count());
    let after_groups = instruction.operands().skip(groups_end).filter(|_| instruction.is_inline_asm());
    let source_line =
        after_groups.filter(|operand| operand.reference_kind() == Some(ReferenceKind::Metadata));
    edits.extend(source_line.map(|operand| TextEdit::delete(with_comma(text, operand.span()))));
    // Each of these follows its keyword: `debug-location`, `pcsections`, `!tbaa` and so on.
    let attached = metadata_references(instruction).map(|reference| reference.span);
    let attached = attached
        .filter(|span| span.start > operands_end && !location.is_some_and(|it| it.touches(span.start)));
    let mut removed: Vec<_> =
        attached.chain(location).map(|span| with_comma(text, with_keyword(text, span))).collect();
    removed.sort_unstable();
    for span in removed {
        // What comes first after the opcode has its comma behind it.
        let takes_comma = span.start == syntax.opcode.end && text[span.end as usize..].starts_with(',');
        let start =
            span.start.max(edits.last().filter(|it| it.span.touches(span.start)).map_or(0, |it| it.span.end));
        edits.push(TextEdit::delete(Span { start, end: span.end + u32::from(takes_comma) }));
    }
    for operand in instruction.memory_operands() {
        strip_address(function, operand, edits, needs);
    }
}

/// Keeps what llc would take from the pointer: the offset, which limits the alignment, and the address space.
fn strip_address(function: &Function, operand: &MemoryOperand, edits: &mut Vec<TextEdit>, needs: &mut Needs) {
    let Some(id) = operand.base else { return };
    let (text, base) = (&*function.text, function.body.references[id]);
    if matches!(function.referents[id], Referent::Entry(_)) {
        return;
    }
    let has_offset = text[base.span.end as usize..].trim_start().starts_with(['+', '-']);
    edits.push(match has_offset {
        true => TextEdit::replace(base.span, "unknown-address"),
        false => TextEdit::delete(with_comma(text, with_keyword(text, base.span))),
    });
    match operand.address_space.is_none().then(|| address_space::of_pointer(function, id)) {
        None | Some(Some(0)) => {}
        Some(Some(space)) => {
            edits.push(TextEdit::insert(operand.span.end - 1, format!(", addrspace {space}")))
        }
        Some(None) => {
            let (name, pointer) = (&function.name, &text[base.span]);
            needs.obstacle =
                Some(format!("an access of `{name}` through `{pointer}` needs its `addrspace` written"));
        }
    }
}

/// An `%ir-block.0` among the attributes of a label, with what it would leave stranded.
fn with_delimiters(text: &str, span: Span) -> Span {
    let (before, after) = (text[..span.start as usize].trim_end(), text[span.end as usize..].trim_start());
    match (before.strip_suffix('('), after.strip_prefix(',')) {
        (None, _) => with_comma(text, span),
        (Some(_), Some(rest)) => Span::new(span.start as usize, text.len() - rest.trim_start().len()),
        (Some(label), None) => Span::new(label.trim_end().len(), text.len() - after.len() + 1),
    }
}

fn with_keyword(text: &str, span: Span) -> Span {
    let before = text[..span.start as usize].trim_end();
    let start =
        before.trim_end_matches(|letter: char| letter.is_ascii_alphabetic() || "!.-".contains(letter)).len();
    Span::new(start, span.end as usize)
}

/// With the blanks, and any comma, before it.
fn with_comma(text: &str, span: Span) -> Span {
    let before = text[..span.start as usize].trim_end();
    Span::new(before.strip_suffix(',').unwrap_or(before).len(), span.end as usize)
}
