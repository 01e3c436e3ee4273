//! Generic opcodes that build vectors and take them apart.

use mir_machine::Instruction;
use mir_syntax::body::{OperandKind, shuffle_mask};
use mir_syntax::releases::Rule;
use mir_target::Standard::{self, *};

use super::{Typed, immediate, operand_at, typed, typed_at, types, wrong_kind};
use crate::targets::TargetRules;
use crate::verdict::Verdict;

pub(super) fn check(instruction: Instruction, opcode: Standard, rules: &dyn TargetRules) -> Verdict {
    match opcode {
        G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC | G_CONCAT_VECTORS => build(instruction, opcode),
        G_SHUFFLE_VECTOR => shuffle(instruction),
        G_SPLAT_VECTOR => {
            let [result, element] = types(instruction)?;
            result.must(result.ty.is_scalable(), "a scalable vector")?;
            element.must(!element.ty.is_vector(), "a scalar or a pointer")?;
            element.must_beside(
                result,
                element.size() >= u64::from(result.element_size()),
                "cannot widen the element",
            )
        }
        G_VSCALE | G_STEP_VECTOR => scale(instruction, opcode),
        G_EXTRACT_VECTOR_ELT => {
            let [element, vector, index] = types(instruction)?;
            one_element(vector, element, index, rules)
        }
        G_INSERT_VECTOR_ELT => {
            let [_, vector, element, index] = types(instruction)?;
            one_element(vector, element, index, rules)
        }
        G_EXTRACT_SUBVECTOR => {
            let [part, whole] = types(instruction)?;
            subvector(part, whole, immediate(instruction, 2, 0..=i64::MAX)?)
        }
        G_INSERT_SUBVECTOR => {
            let [_, whole, part] = types(instruction)?;
            subvector(part, whole, immediate(instruction, 3, 0..=i64::MAX)?)
        }
        _ if opcode.name().starts_with("G_VECREDUCE_") => {
            let [result, first] = types(instruction)?;
            result.must(result.ty.is_scalar(), "a scalar")?;
            if matches!(opcode, G_VECREDUCE_SEQ_FADD | G_VECREDUCE_SEQ_FMUL) {
                first.must(first.ty.is_scalar(), "a scalar")?;
                typed_at(instruction, 2)?.must_be_vector()?;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn build(instruction: Instruction, opcode: Standard) -> Verdict {
    let [result, first] = types(instruction)?;
    result.must_be_vector()?;
    let count = instruction.operand_count() - 1;
    match opcode {
        G_CONCAT_VECTORS => {
            first.must_be_vector()?;
            ensure!(count >= 2, OPERAND_COUNT, instruction, "G_CONCAT_VECTORS needs at least two vectors");
        }
        G_BUILD_VECTOR => {
            first.must_beside(
                result,
                first.ty == result.ty.element_type(),
                "takes inputs of the element type",
            )?;
        }
        _ => {
            first.must(!first.ty.is_vector(), "a scalar")?;
            first.must_beside(
                result,
                first.size() > u64::from(result.element_size()),
                "must narrow each input",
            )?;
        }
    }
    for input in instruction.operands().skip(2) {
        typed(input)?.must_match(first)?;
    }
    let elements = count * first.ty.element_count() as usize;
    let adds_up = elements == result.ty.element_count() as usize || opcode == G_BUILD_VECTOR_TRUNC;
    ensure!(adds_up, GENERIC_TYPE, result, "{result}, but the inputs have {elements} elements");
    Ok(())
}

fn shuffle(instruction: Instruction) -> Verdict {
    let ([result, source], mask) = (types(instruction)?, operand_at(instruction, 3)?);
    let &OperandKind::ShuffleMask(elements) = mask.kind() else {
        return Err(wrong_kind(mask, "a `shufflemask(..)`"));
    };
    source.must_beside(
        result,
        source.ty.element() == result.ty.element(),
        "cannot change the element type",
    )?;
    if !instruction.function.follows(Rule::ScalarShuffle) {
        source.must_be_vector()?;
        result.must_be_vector()?;
    }
    let elements = shuffle_mask(&instruction.function.text[elements]);
    let (count, available) = (elements.clone().count(), 2 * source.ty.element_count());
    ensure!(
        count == result.ty.element_count() as usize,
        GENERIC_TYPE,
        mask,
        "the mask has {count} elements, but {result}"
    );
    match elements.flatten().find(|&element| element >= available) {
        Some(element) => Err(finding!(
            GENERIC_TYPE,
            mask,
            "the inputs have {available} elements, so there is no element {element}"
        )),
        None => Ok(()),
    }
}

fn scale(instruction: Instruction, opcode: Standard) -> Verdict {
    let ([result], factor) = (types(instruction)?, operand_at(instruction, 1)?);
    let &OperandKind::TypedImmediate { width, value } = factor.kind() else {
        return Err(wrong_kind(factor, "a typed integer such as `i32 1`"));
    };
    let value = &instruction.function.text[value];
    ensure!(value != "0", IMMEDIATE_RANGE, factor, "`{}` cannot take 0", instruction.name());
    if opcode == G_STEP_VECTOR {
        ensure!(!value.starts_with('-'), IMMEDIATE_RANGE, factor, "the step must be positive");
        result.must(result.ty.is_scalable(), "a scalable vector")?;
        result.must_be_integer()?;
        ensure!(
            width == result.element_size(),
            GENERIC_TYPE,
            factor,
            "the step has {width} bits, but {result}"
        );
    }
    Ok(())
}

fn one_element(vector: Typed, element: Typed, index: Typed, rules: &dyn TargetRules) -> Verdict {
    vector.must_be_vector()?;
    element.must(!element.ty.is_vector(), "a scalar or a pointer")?;
    match rules.vector_index_size(vector.operand.function.subtarget) {
        Some(bits) if index.size() != u64::from(bits) => {
            index.must(false, &format!("`s{bits}` on this target"))
        }
        _ => Ok(()),
    }
}

fn subvector(part: Typed, whole: Typed, start: i64) -> Verdict {
    part.must_be_vector()?;
    whole.must_be_vector()?;
    part.must_beside(whole, part.ty.element() == whole.ty.element(), "cannot change the element type")?;
    part.must_beside(
        whole,
        part.ty.is_scalable() == whole.ty.is_scalable(),
        "cannot mix fixed and scalable vectors",
    )?;
    let (length, room) = (i64::from(part.ty.element_count()), i64::from(whole.ty.element_count()));
    ensure!(start % length == 0, GENERIC_TYPE, part, "{part}, so its index must be a multiple of {length}");
    ensure!(
        start <= room - length,
        GENERIC_TYPE,
        part,
        "{part} and does not fit at index {start}, since {whole}"
    );
    Ok(())
}
