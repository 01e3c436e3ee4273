//! Generic opcodes that change a value's type, or cut and join its bits.

use std::ops::Range;

use mir_machine::Instruction;
use mir_syntax::body::Element;
use mir_target::Standard::{self, *};

use super::{Typed, immediate, typed, typed_at, types};
use crate::verdict::Verdict;

pub(super) fn check(instruction: Instruction, opcode: Standard) -> Verdict {
    match opcode {
        G_ANYEXT | G_SEXT | G_ZEXT | G_FPEXT => {
            let [result, source] = integer_cast(instruction)?;
            source.must_beside(result, result.element_size() > source.element_size(), "must widen")
        }
        G_TRUNC | G_FPTRUNC | G_TRUNC_SSAT_S | G_TRUNC_SSAT_U | G_TRUNC_USAT_U => {
            let [result, source] = integer_cast(instruction)?;
            source.must_beside(result, result.element_size() < source.element_size(), "must narrow")
        }
        G_LROUND | G_LLROUND => integer_cast(instruction).map(drop),
        G_BITCAST => {
            let [result, source] = types(instruction)?;
            let keeps_size =
                (result.size(), result.ty.is_scalable()) == (source.size(), source.ty.is_scalable());
            source.must_beside(
                result,
                result.ty.is_pointer() == source.ty.is_pointer(),
                "cannot make or unmake a pointer",
            )?;
            source.must_beside(
                result,
                keeps_size || !sizes_are_known(result, source),
                "must keep the size",
            )?;
            source.must_beside(result, !result.ty.is_spelled_like(source.ty), "must change the type")
        }
        G_INTTOPTR | G_PTRTOINT | G_ADDRSPACE_CAST => {
            let [result, source] = types(instruction)?;
            source.must_have_shape_of(result)?;
            for (side, is_integer) in [(result, opcode == G_PTRTOINT), (source, opcode == G_INTTOPTR)] {
                if is_integer {
                    side.must_be_integer()?
                } else {
                    side.must(side.ty.has_pointers(), "a pointer")?
                }
            }
            source.must_beside(result, result.ty != source.ty, "must change the address space")
        }
        G_PTR_ADD | G_PTRMASK => {
            let [_, pointer, offset] = types(instruction)?;
            let Element::Pointer { address_space } = pointer.ty.element() else {
                return pointer.must_be_pointer();
            };
            offset.must_be_integer()?;
            if opcode == G_PTRMASK {
                return offset.must_have_shape_of(pointer);
            }
            let bits =
                instruction.function.subtarget.data_layout().index_size(address_space).next_multiple_of(8);
            if offset.element_size() == bits || !pointer.is_size_known() {
                return Ok(());
            }
            offset.must_beside(pointer, false, &format!("needs an offset of {bits} bits"))
        }
        G_MERGE_VALUES => {
            let [result, part] = types(instruction)?;
            result.must(!result.ty.is_vector(), "no vector")?;
            part.must(!part.ty.is_vector(), "no vector")?;
            parts_make_whole(instruction, 1..instruction.operand_count(), result)
        }
        G_UNMERGE_VALUES => {
            let last = instruction.operand_count() - 1;
            let ([part], whole) = (types(instruction)?, typed_at(instruction, last)?);
            if part.ty.is_vector() {
                whole.must_be_vector()?;
                let keeps_elements = whole.ty.element() == part.ty.element() || whole.ty.has_pointers();
                let keeps_kind = whole.ty.is_scalable() == part.ty.is_scalable();
                whole.must_beside(part, keeps_elements && keeps_kind, "cannot change the kind of vector")?;
            }
            parts_make_whole(instruction, 0..last, whole)
        }
        G_EXTRACT => {
            let [part, whole] = types(instruction)?;
            part_lies_in_whole(instruction, part, whole, 2)
        }
        G_INSERT => {
            let [_, whole, part] = types(instruction)?;
            part_lies_in_whole(instruction, part, whole, 3)
        }
        _ => Ok(()),
    }
}

fn integer_cast(instruction: Instruction) -> Verdict<[Typed; 2]> {
    let [result, source] = types(instruction)?;
    result.must_be_integer()?;
    source.must_be_integer()?;
    source.must_have_shape_of(result)?;
    Ok([result, source])
}

fn sizes_are_known(first: Typed, second: Typed) -> bool {
    first.is_size_known() && second.is_size_known()
}

/// The operands at `positions` have one type, and together the size of `whole`.
fn parts_make_whole(instruction: Instruction, positions: Range<usize>, whole: Typed) -> Verdict {
    let (first, count) = (typed_at(instruction, positions.start)?, positions.len() as u64);
    for part in positions.filter_map(|position| instruction.operand(position)) {
        typed(part)?.must_match(first)?;
    }
    let (total, part) = (first.size() * count, first.ty);
    let adds_up = total == whole.size() || !sizes_are_known(first, whole);
    ensure!(adds_up, GENERIC_TYPE, whole, "{whole}, but {count} parts of `{part}` have {total} bits");
    Ok(())
}

fn part_lies_in_whole(
    instruction: Instruction,
    part: Typed,
    whole: Typed,
    offset_position: usize,
) -> Verdict {
    let offset = immediate(instruction, offset_position, i64::MIN..=i64::MAX)?;
    if !sizes_are_known(part, whole) {
        return Ok(());
    }
    part.must_beside(whole, part.size() < whole.size(), "needs the part to be smaller than the whole")?;
    let end = part.size().wrapping_add_signed(offset);
    ensure!(
        end <= whole.size(),
        GENERIC_TYPE,
        part,
        "at offset {offset} the part ends at bit {end}, but {whole}"
    );
    Ok(())
}
