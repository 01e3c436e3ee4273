//! Reads a long body on all cores.
//!
//! It is cut after lines that look like instructions, and each share is read as if it followed one. If that guess
//! turns out wrong, the shares are thrown away.

use rayon::prelude::*;

use super::lexer::Dialect;
use super::parser::Parser;
use super::{Body, InstructionId, OperandKind};
use crate::lines::{lines_from, next_line};
use crate::{Diagnostic, Span};

/// In bytes. Less is not worth waking a thread for.
const LEAST_SHARE: usize = 64 << 10;
/// How many lines are tried for each cut.
const MOST_TRIED: usize = 100;

/// `None` if the body is to be read in one piece.
pub(super) fn parse(text: &str, span: Span, diagnostics: &mut Vec<Diagnostic>) -> Option<Body> {
    let most = Some(span.len() / LEAST_SHARE).filter(|&most| most > 1)?;
    let count = most.min(rayon::current_num_threads());
    let cuts =
        (1..count).filter_map(|index| cut_after(text, span.start as usize + span.len() / count * index));
    let mut cuts: Vec<_> = cuts.filter(|&cut| cut < span.end).collect();
    cuts.sort_unstable();
    cuts.dedup();
    parse_cut(text, span, &cuts, diagnostics)
}

/// llc indents the members of a bundle by more than four spaces.
fn cut_after(text: &str, offset: usize) -> Option<u32> {
    let is_lone_instruction =
        |line: &str| line.contains(" = ") && !line.starts_with("     ") && !line.contains('{');
    let mut lines = lines_from(text, next_line(text, offset)).take(MOST_TRIED);
    lines.find(|&line| is_lone_instruction(&text[line])).map(|line| next_line(text, line.end as usize) as u32)
}

/// `cuts` are line starts inside `span`, in order.
pub(super) fn parse_cut(
    text: &str,
    span: Span,
    cuts: &[u32],
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Body> {
    let bounds = [&[span.start], cuts, &[span.end]].concat();
    let shares =
        bounds.par_windows(2).map(|pair| parse_share(text, Span { start: pair[0], end: pair[1] }, span));
    let (bodies, found): (Vec<_>, Vec<_>) = shares.collect::<Option<_>>()?;
    diagnostics.extend(found.into_iter().flatten());
    bodies.into_iter().reduce(Body::append)
}

fn parse_share(text: &str, share: Span, whole: Span) -> Option<(Body, Vec<Diagnostic>)> {
    let mut diagnostics = Vec::new();
    let mut parser = Parser::new(text, share, Dialect::File, &mut diagnostics);
    if share.start == whole.start {
        parser.body.reserve(whole.len());
    } else {
        parser.body.reserve(share.len());
        // This stands for the block that goes on here, which has instructions already.
        parser.open_block(Span::default());
        parser.block().instructions.start = InstructionId::from_raw(u32::MAX);
    }
    parser.lines();
    let may_be_followed = !parser.body.blocks.is_empty()
        && !parser.is_before_instructions()
        && parser.open_bundle.is_none()
        && !parser.lexer.no_comment_closes;
    let body = (may_be_followed || share.end == whole.end).then(|| parser.finish())?;
    Some((body, diagnostics))
}

impl Body {
    /// The first block of `share` is the rest of our last one.
    fn append(mut self, share: Body) -> Body {
        let (blocks, instructions, operands) =
            (self.blocks.len() - 1, self.instructions.len(), self.operands.len());
        let (memory_operands, references) = (self.memory_operands.len(), self.references.len());
        let mut later = share.blocks.into_iter();
        if let Some((last, rest)) = self.blocks.last_mut().zip(later.next()) {
            last.span.end = last.span.end.max(rest.span.end);
            last.instructions.end = rest.instructions.end + instructions;
            last.broken |= rest.broken;
        }
        self.blocks.extend(later.map(|mut block| {
            block.instructions.shift(instructions);
            let successors = block.successors.iter_mut().map(|successor| &mut successor.block);
            let live_ins = block.live_ins.iter_mut().map(|live_in| &mut live_in.register);
            successors.chain(live_ins).chain(&mut block.ir_block).for_each(|id| *id += references);
            block
        }));
        self.instructions.extend(share.instructions.into_iter().map(|mut instruction| {
            instruction.block += blocks;
            instruction.operands.shift(operands);
            instruction.memory_operands.shift(memory_operands);
            instruction.references.shift(references);
            instruction.debug_location.iter_mut().for_each(|id| *id += references);
            instruction
        }));
        self.operands.extend_from_slice(&share.operands);
        for operand in &mut self.operands.raw[operands..] {
            match &mut operand.kind {
                OperandKind::Reference { id, .. } => *id += references,
                OperandKind::CustomRegisterMask(ids) => ids.shift(references),
                _ => {}
            }
        }
        self.memory_operands.extend(share.memory_operands.into_iter().map(|mut operand| {
            operand.base.iter_mut().chain(&mut operand.range).for_each(|id| *id += references);
            operand
        }));
        self.references.extend(share.references);
        for (form, span) in share.forms {
            self.meet(form, span);
        }
        self
    }
}
