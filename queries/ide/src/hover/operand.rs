//! Operands that pack much into little: memory operands and the flag words of inline assembly.

use mir_machine::{AsmEffects, Function, Referent};
use mir_syntax::Span;
use mir_syntax::body::{AtomicOrdering, MemoryFlags, MemoryOperand, ReferenceKind};

use crate::{Located, Markdown, immediates};

/// A condition code or the like, in words.
pub(super) fn meaning(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let operand = at.function.operand_at(offset).filter(|operand| !operand.instruction().is_inline_asm())?;
    let meaning = immediates::meaning(operand)?;
    out.text("Means ").code(meaning);
    Some(operand.span())
}

pub(super) fn memory(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let function = &at.function;
    let operand =
        function.instruction_at(offset)?.memory_operands().iter().find(|it| it.span.touches(offset))?;
    let has = |flag| operand.flags.contains(flag);
    let (verb, preposition) = match (has(MemoryFlags::LOAD), has(MemoryFlags::STORE)) {
        (true, true) => ("Loads and stores", "at"),
        (true, false) => ("Loads", "from"),
        _ => ("Stores", "to"),
    };
    out.text(format!("{verb} {}", size(function, operand)));
    if let Some(base) = operand.base {
        out.text(format!(" {preposition} ")).code(&function.text[function.body.references[base].span]);
        if operand.offset != 0 {
            out.text(format!(
                " {} {}",
                if operand.offset < 0 { '-' } else { '+' },
                operand.offset.unsigned_abs()
            ));
        }
    }
    if let Some(space) = operand.address_space {
        out.text(format!(" · address space {space}"));
    }
    if let Some(alignment) = alignment(function, operand) {
        out.text(format!(" · aligned to {alignment}"));
    }
    let ordering = operand.ordering.map(|ordering| match ordering {
        AtomicOrdering::Unordered => "Atomic, but unordered.",
        AtomicOrdering::Monotonic => "Atomic, and ordered only with accesses to the same address.",
        AtomicOrdering::Acquire => "Atomic; no later access moves before it.",
        AtomicOrdering::Release => "Atomic; no earlier access moves after it.",
        AtomicOrdering::AcquireRelease => "Atomic; no access moves across it.",
        AtomicOrdering::SequentiallyConsistent => {
            "Atomic, and in one order with all other `seq_cst` accesses."
        }
    });
    let flags = [
        (MemoryFlags::VOLATILE, "Volatile: it may not be removed, repeated or merged."),
        (MemoryFlags::NON_TEMPORAL, "Non-temporal: the data is not worth caching."),
        (MemoryFlags::DEREFERENCEABLE, "Dereferenceable: it cannot trap, so it may be speculated."),
        (MemoryFlags::INVARIANT, "Invariant: the memory never changes."),
    ];
    for sentence in ordering.into_iter().chain(flags.iter().filter(|(flag, _)| has(*flag)).map(|(_, it)| *it))
    {
        out.line_break().message(sentence);
    }
    Some(operand.span)
}

fn size(function: &Function, operand: &MemoryOperand) -> String {
    let Some(ty) = operand.ty else { return "an unknown number of bytes".into() };
    let scale = if ty.is_scalable() { "vscale × " } else { "" };
    match function.type_size(ty) {
        _ if ty.has_pointers() && function.subtarget.is_generic() => format!("a {ty}"),
        8 if !ty.is_scalable() => "1 byte".into(),
        1 if !ty.is_scalable() => "1 bit".into(),
        bits if bits.is_multiple_of(8) => format!("{scale}{} bytes", bits / 8),
        bits => format!("{scale}{bits} bits"),
    }
}

/// Of the access itself. Unless it is written, llc aligns the base to the size.
fn alignment(function: &Function, operand: &MemoryOperand) -> Option<u64> {
    let ty = operand.ty.filter(|ty| !ty.has_pointers() || !function.subtarget.is_generic());
    let base =
        operand.alignment.or_else(|| function.type_size(ty?).div_ceil(8).checked_next_power_of_two())?;
    Some(1 << base.trailing_zeros().min(operand.offset.trailing_zeros()).min(63))
}

pub(super) fn inline_assembly(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let operand = at.function.operand_at(offset).filter(|operand| operand.instruction().is_inline_asm())?;
    let instruction = operand.instruction();
    if operand.position() == 1 {
        let effects = instruction.asm_effects()?;
        let dialect =
            if effects.contains(AsmEffects::INTEL_DIALECT) { "Intel dialect" } else { "default dialect" };
        let words = [
            (AsmEffects::SIDE_EFFECT, "has side effects"),
            (AsmEffects::MAY_LOAD, "may load"),
            (AsmEffects::MAY_STORE, "may store"),
            (AsmEffects::CONVERGENT, "convergent"),
            (AsmEffects::ALIGN_STACK, "aligns the stack"),
        ];
        let words = words.into_iter().filter(|(flag, _)| effects.contains(*flag)).map(|(_, words)| words);
        out.text(
            ["Inline assembly"].into_iter().chain(words).chain([dialect]).collect::<Vec<_>>().join(" · "),
        );
        return Some(operand.span());
    }
    let (number, (_, flag)) = instruction.asm_groups().enumerate().find(|(_, (word, _))| *word == operand)?;
    let meaning = match flag.kind()? {
        "reguse" => "an input",
        "regdef" => "an output",
        "regdef-ec" => "an output that is written before the inputs are read",
        "clobber" => "a clobbered register",
        "imm" => "an immediate",
        "mem" => "a memory address",
        _ => "a function's address",
    };
    out.code(format!("${number}")).text(format!(" · {} · {meaning}", flag.kind()?));
    if let Some(class) = flag.class(at.function.subtarget) {
        out.text(format!(" · {}", at.function.subtarget.class_name(class)));
    }
    if let Some(group) = flag.tied_group() {
        out.text(" · tied to ").code(format!("${group}"));
    }
    if flag.operand_count() != 1 {
        out.text(format!(" · {} operands", flag.operand_count()));
    }
    Some(operand.span())
}

/// What a stack object, constant, jump table, IR value or metadata node is defined as.
pub(super) fn definition(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    const LONGEST: usize = 400;
    let function = &at.function;
    let id = function.reference_at(offset)?;
    let reference = function.body.references[id];
    let (language, text) = match function.referents[id] {
        Referent::Entry(position) => {
            ("yaml", &function.text[function.table(reference.kind)[position as usize].span])
        }
        Referent::MachineMetadata(span) => ("llvm", &function.text[span]),
        Referent::Ir(span)
            if reference.kind != ReferenceKind::IrBlock || reference.span != reference.name =>
        {
            let module = function.context.module.as_ref()?.text();
            let [start, end] = [mir_syntax::lines::line_start, mir_syntax::lines::line_end]
                .map(|it| it(module, span.start as usize));
            ("llvm", module[start..end].trim_end_matches('{'))
        }
        _ => return None,
    };
    let text = &text[..text.floor_char_boundary(LONGEST)].split_whitespace().collect::<Vec<_>>().join(" ");
    out.block(language, text);
    Some(reference.span)
}
