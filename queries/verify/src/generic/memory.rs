//! Generic opcodes that access memory.

use mir_machine::Instruction;
use mir_syntax::body::{AtomicOrdering, Element, MemoryFlags, MemoryOperand, Type};
use mir_target::Standard::{self, *};

use super::{Typed, immediate, typed_at, types};
use crate::verdict::Verdict;

pub(super) fn check(instruction: Instruction, opcode: Standard) -> Verdict {
    match opcode {
        G_LOAD | G_SEXTLOAD | G_ZEXTLOAD | G_STORE => access(instruction, opcode),
        G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE => {
            let [store, load] = memory_operands(instruction, "two memory operands, a store and a load")?;
            let [to, from] = types(instruction)?;
            block_access(store, MemoryFlags::STORE, to)?;
            block_access(load, MemoryFlags::LOAD, from)?;
            let size =
                |operand: &MemoryOperand| operand.ty.map(|ty| instruction.function.type_size(ty).div_ceil(8));
            ensure!(
                size(store) == size(load),
                MEMORY_OPERAND,
                load.span,
                "the load and the store must have the same size"
            );
            if opcode == G_MEMCPY_INLINE { Ok(()) } else { immediate(instruction, 3, 0..=1).map(drop) }
        }
        G_MEMSET | G_BZERO => {
            let [store] = memory_operands(instruction, "one memory operand, a store")?;
            block_access(store, MemoryFlags::STORE, typed_at(instruction, 0)?)?;
            immediate(instruction, instruction.operand_count() - 1, 0..=1).map(drop)
        }
        G_PREFETCH => {
            typed_at(instruction, 0)?.must_be_pointer()?;
            [(1, 1), (2, 3), (3, 1)]
                .into_iter()
                .try_for_each(|(at, most)| immediate(instruction, at, 0..=most).map(drop))
        }
        G_DYN_STACKALLOC => {
            let [address, size] = types(instruction)?;
            address.must_be_pointer()?;
            size.must(size.ty.is_scalar(), "a scalar")?;
            immediate(instruction, 2, i64::MIN..=i64::MAX).map(drop)
        }
        G_PTRAUTH_GLOBAL_VALUE => typed_at(instruction, 1)?.must_be_pointer(),
        _ => Ok(()),
    }
}

fn memory_operands<'f, const N: usize>(
    instruction: Instruction<'f>,
    wanted: &str,
) -> Verdict<&'f [MemoryOperand; N]> {
    let wrong_count = |_| finding!(MEMORY_OPERAND, instruction, "`{}` needs {wanted}", instruction.name());
    instruction.memory_operands().try_into().map_err(wrong_count)
}

fn access(instruction: Instruction, opcode: Standard) -> Verdict {
    let [value, address] = types(instruction)?;
    address.must_be_pointer()?;
    let example = if opcode == G_STORE {
        "one memory operand, as in `:: (store (s32))`"
    } else {
        "one memory operand, as in `:: (load (s32))`"
    };
    let [memory] = memory_operands(instruction, example)?;
    let (name, span) = (instruction.name(), memory.span);
    let forbidden = if opcode == G_STORE { AtomicOrdering::Acquire } else { AtomicOrdering::Release };
    let is_misordered = [Some(forbidden), Some(AtomicOrdering::AcquireRelease)].contains(&memory.ordering);
    ensure!(!is_misordered, MEMORY_OPERAND, span, "`{name}` cannot have this ordering");

    let is_comparable = |ty: &Type| {
        (value.ty.is_scalable() == ty.is_scalable())
            && value.is_size_known()
            && Typed { ty: *ty, ..value }.is_size_known()
    };
    let Some(ty) = memory.ty.filter(is_comparable) else { return Ok(()) };
    let bits = instruction.function.type_size(ty);
    if matches!(opcode, G_SEXTLOAD | G_ZEXTLOAD) {
        ensure!(
            bits < value.size(),
            MEMORY_OPERAND,
            span,
            "`{name}` must extend, but it loads `{ty}` and {value}"
        );
    } else {
        ensure!(
            bits.div_ceil(8) <= value.size().div_ceil(8),
            MEMORY_OPERAND,
            span,
            "`{ty}` is more than the register holds: {value}"
        );
    }
    if let Some(width) = range_width(instruction, memory).filter(|_| opcode == G_LOAD) {
        let fits = width == instruction.function.element_size(ty) && ty.is_vector() == value.ty.is_vector();
        ensure!(
            fits,
            MEMORY_OPERAND,
            span,
            "a `!range` of `i{width}` does not fit a load of `{ty}` where {value}"
        );
    }
    Ok(())
}

/// The width of the integers in the `!range` node.
fn range_width(instruction: Instruction, memory: &MemoryOperand) -> Option<u32> {
    let function = instruction.function;
    let node = function.context.module.as_ref()?.metadata(function.body.references[memory.range?].number?)?;
    node.operands().next()?.strip_prefix('i')?.split(' ').next()?.parse().ok()
}

fn block_access(memory: &MemoryOperand, access: MemoryFlags, pointer: Typed) -> Verdict {
    let verb = if access == MemoryFlags::LOAD { "load" } else { "store" };
    let is_that_only = memory.flags & (MemoryFlags::LOAD | MemoryFlags::STORE) == access;
    ensure!(is_that_only, MEMORY_OPERAND, memory.span, "this memory operand must be a {verb}");
    pointer.must_be_pointer()?;
    // Without `addrspace`, the address space is that of the base, which we do not always know.
    if let Some(address_space) = memory.address_space.or(memory.base.is_none().then_some(0)) {
        let agrees = pointer.ty.element() == Element::Pointer { address_space };
        ensure!(
            agrees,
            MEMORY_OPERAND,
            memory.span,
            "the {verb} is in address space {address_space}, but {pointer}"
        );
    }
    Ok(())
}
