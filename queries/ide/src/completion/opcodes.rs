//! Opcodes, each with a snippet of all its operands.

use mir_machine::{Function, Properties};
use mir_syntax::Span;
use mir_syntax::body::InstructionFlags;
use mir_target::{ClassFlags, Family, InstrDesc, InstrFlags, OperandInfo, OperandType, RegClass, Standard};
use rustc_hash::FxHashSet;

use super::{Completion, CompletionKind, Offers, Snippet, amdgpu};
use crate::cursor::{Cursor, word_length};
use crate::immediates::arm;
use crate::signature;

/// How far from the cursor an opcode counts as in use.
const NEIGHBOURS: usize = 2000;

pub(super) fn complete(cursor: &Cursor, offers: &mut Offers) {
    let function = cursor.function;
    let subtarget = function.subtarget;
    let instructions = &function.body.instructions.raw;
    let here = instructions.partition_point(|instruction| instruction.span.end < cursor.line.start);
    let near = here.saturating_sub(NEIGHBOURS)..instructions.len().min(here + NEIGHBOURS);
    let others =
        near.map(|id| function.instruction(id.into())).filter(|it| !it.span().touches(cursor.offset));
    let in_use: FxHashSet<_> = others.filter_map(|instruction| instruction.opcode()).collect();
    let result = function.instruction_at(cursor.offset).and_then(|it| it.operand(0)).filter(|it| it.is_def());
    let (class, is_generic) = (result.and_then(|it| it.class()), result.is_some_and(|it| it.ty().is_some()));
    let after = &function.text[Span { start: cursor.offset, ..cursor.line }];
    let is_bare = after[word_length(after)..].trim().is_empty();
    let line = &cursor.before()[..cursor.before().len() - offers.typed.len()];
    let mut fresh = None;
    let is_selected = function.has(Properties::SELECTED)
        || class.is_some()
        || !function.virtuals.is_empty() && function.virtuals.iter().all(|register| register.ty.is_none());

    for opcode in subtarget.opcodes() {
        let name = subtarget.opcode_name(opcode);
        let penalty = || {
            let desc = subtarget.desc(opcode);
            let wanted = desc.operand(0).and_then(OperandInfo::class);
            let misfits = cursor.definitions > 0 && desc.def_count() == 0 && !desc.is(InstrFlags::VARIADIC)
                || class.zip(wanted).is_some_and(|(class, wanted)| !subtarget.has_subclass_eq(wanted, class))
                || is_generic && wanted.is_some()
                || desc.is(InstrFlags::PRE_ISEL_OPCODE) && is_selected;
            let is_encoding = subtarget.family() == Family::Amdgpu && amdgpu::is_encoding(desc);
            let faults = [is_encoding, misfits, !in_use.contains(&opcode)];
            faults.iter().fold(0, |penalty, &fault| penalty * 2 + u32::from(fault)) * 256 + name.len() as u32
        };
        offers.offer_with(name, penalty, || {
            let desc = subtarget.desc(opcode);
            let fresh = *fresh.get_or_insert_with(|| next_number(function));
            let snippet = is_bare.then(|| snippet(function, desc, line.trim().is_empty().then_some(fresh)));
            Completion {
                snippet,
                ..Completion::new(name, CompletionKind::Opcode, signature::of(function, desc).text)
            }
        });
    }
    for (_, flag) in InstructionFlags::KEYWORDS {
        offers.offer(flag, u32::MAX, || Completion::new(*flag, CompletionKind::Keyword, "instruction flag"));
    }
}

/// A number above that of every register.
pub(super) fn next_number(function: &Function) -> u64 {
    function
        .virtuals
        .iter()
        .filter_map(|register| register.number)
        .max()
        .map_or(0, |last| u64::from(last) + 1)
}

/// With the definitions too, numbered from `fresh`, unless they are already written.
fn snippet(function: &Function, desc: InstrDesc, fresh: Option<u64>) -> Snippet {
    let subtarget = function.subtarget;
    let mut template = String::new();
    if let Some(fresh) = fresh.filter(|_| desc.def_count() > 0) {
        let definitions = (fresh..).zip(desc.operands().take(desc.def_count()));
        let definitions: Vec<_> =
            definitions.map(|(number, info)| definition(function, info, number)).collect();
        template = definitions.join(", ") + " = ";
    }
    let usual = desc.standard().and_then(usual_operands);
    let declared = (desc.def_count()..desc.operand_count()).filter(|_| usual.is_none());
    let explicit =
        declared.filter_map(|position| Some(operand(function, desc, position, desc.operand(position)?)));
    let implicit = |flag: &str, &register| format!("{flag} ${}", subtarget.register_name(register));
    let operands: Vec<_> = (usual.map(String::from).into_iter().chain(explicit))
        .chain(desc.implicit_defs().iter().map(|register| implicit("implicit-def", register)))
        .chain(desc.implicit_uses().iter().map(|register| implicit("implicit", register)))
        .collect();
    template += format!("{} {}", desc.name(), operands.join(", ")).trim_end();
    if desc.is(InstrFlags::PRE_ISEL_OPCODE) && desc.is(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE) {
        template += match desc.standard() {
            Some(Standard::G_LOAD | Standard::G_SEXTLOAD | Standard::G_ZEXTLOAD) => " :: (load («s32»))",
            Some(Standard::G_STORE) => " :: (store («s32»))",
            _ => "",
        };
    }
    Snippet::of(&template)
}

fn definition(function: &Function, info: OperandInfo, number: u64) -> String {
    match (info.class(), info.operand_type()) {
        _ if info.is_optional_def() => "«$noreg»".into(),
        (_, OperandType::GenericType(_)) => format!("«%{number}»:«_»(«s32»)"),
        (Some(class), _) => match allocatable(function, class) {
            Some(class) => format!("«%{number}»:«{}»", function.subtarget.class_name(class)),
            None => format!("«{}»", member(function, class)),
        },
        (None, _) => format!("«%{number}»:«class»"),
    }
}

/// The largest class within `class` that a virtual register can have.
fn allocatable(function: &Function, class: RegClass) -> Option<RegClass> {
    let subtarget = function.subtarget;
    let mut subclasses = subtarget.classes().filter(|&other| subtarget.has_subclass_eq(class, other));
    subclasses.find(|&other| subtarget.class_flags(other).contains(ClassFlags::ALLOCATABLE))
}

fn member(function: &Function, class: RegClass) -> String {
    let first = function.subtarget.class_members(class).next();
    format!("${}", first.map_or("noreg", |register| function.subtarget.register_name(register)))
}

/// What has a usual value holds it. A register holds the name of the operand or of its class.
fn operand(function: &Function, desc: InstrDesc, position: usize, info: OperandInfo) -> String {
    let text = match (info.class(), info.operand_type()) {
        _ if info.is_optional_def() => "$noreg",
        _ if info.is_predicate() && function.subtarget.family() == Family::Arm => {
            if desc.operand(position + 1).is_some_and(OperandInfo::is_predicate) {
                &arm::ALWAYS.to_string()
            } else {
                "$noreg"
            }
        }
        (Some(class), _) => {
            signature::operand_name(function, desc, position).unwrap_or(function.subtarget.class_name(class))
        }
        (None, OperandType::GenericType(_) | OperandType::Register) => {
            signature::operand_name(function, desc, position).unwrap_or("src")
        }
        (None, _) if desc.is(InstrFlags::BRANCH) && is_destination(desc, position) => "%bb.0",
        (None, _) => "0",
    };
    format!("«{text}»")
}

/// A branch's destination is its operand that is relative to the program counter, or else its last plain one.
pub(super) fn is_destination(desc: InstrDesc, position: usize) -> bool {
    let relative = desc.operands().position(|info| info.operand_type() == OperandType::PcRelative);
    let plain = || {
        (0..desc.operand_count())
            .rfind(|&at| desc.operand(at).is_some_and(|it| it.class().is_none() && !it.is_predicate()))
    };
    relative.or_else(plain) == Some(position) && !desc.is(InstrFlags::INDIRECT_BRANCH)
}

/// For the target-independent opcodes whose descriptors do not say what they take.
fn usual_operands(opcode: Standard) -> Option<&'static str> {
    use Standard::*;
    Some(match opcode {
        COPY => "«src»",
        PHI | G_PHI => "«value», «%bb.0», «value», «%bb.1»",
        REG_SEQUENCE => "«src», %subreg.«index», «src», %subreg.«index»",
        INSERT_SUBREG => "«src», «part», %subreg.«index»",
        EXTRACT_SUBREG => "«src», %subreg.«index»",
        SUBREG_TO_REG => "«0», «part», %subreg.«index»",
        INLINEASM => "&\"«text»\", «1»",
        G_CONSTANT => "«i32» «0»",
        G_FCONSTANT => "«float» «0.0»",
        G_ICMP => "intpred(«eq»), «lhs», «rhs»",
        G_FCMP => "floatpred(«oeq»), «lhs», «rhs»",
        G_FRAME_INDEX => "«%stack.0»",
        G_GLOBAL_VALUE => "@«name»",
        G_CONSTANT_POOL => "«%const.0»",
        G_JUMP_TABLE => "«%jump-table.0»",
        G_BRJT => "«table», «%jump-table.0», «index»",
        G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC | G_MERGE_VALUES | G_CONCAT_VECTORS => "«src», «src»",
        G_SHUFFLE_VECTOR => "«lhs», «rhs», shufflemask(«0, 1»)",
        G_INTRINSIC
        | G_INTRINSIC_W_SIDE_EFFECTS
        | G_INTRINSIC_CONVERGENT
        | G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS => "intrinsic(@«llvm.»)",
        _ => return None,
    })
}
