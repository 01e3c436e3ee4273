//! A function's control-flow graph, ready to be drawn. A block or edge is marked as never running only
//! where that is proved.

mod dot;

use std::ops::Range;

use mir_analysis::values::Values;
use mir_machine::{Block, BlockId, Function, Instruction};
use mir_syntax::{Span, ir};
use mir_target::InstrFlags;
use serde::Serialize;

use crate::{Analysis, Snapshot, batch, probabilities};

/// An editor lays the graph out again on each edit, so it gets no more than this of a large function.
const MOST_BLOCKS: usize = 200;
const MOST_EDGES: usize = 600;
const MOST_TERMINATORS: usize = 3;
const LONGEST_LINE: usize = 36;

#[derive(Debug)]
pub struct Graph {
    pub function: String,
    /// In layout order.
    pub blocks: Vec<Node>,
    /// One for each pair of blocks, however often it is listed.
    pub edges: Vec<Edge>,
    /// What a reader must know to trust the picture.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub struct Node {
    /// `bb.3.loop`
    pub label: String,
    pub lines: Vec<String>,
    pub may_run: bool,
    pub span: Span,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Edge {
    /// Positions in [`Graph::blocks`].
    pub from: usize,
    pub to: usize,
    /// Its probability, if that is written and there is a choice; else empty.
    pub label: String,
    pub may_run: bool,
}

/// How much of each block's code the graph has.
#[derive(Clone, Copy)]
pub enum Detail {
    Terminators,
    Instructions,
}

impl Snapshot {
    /// Of the function at `offset`; of a large one, the blocks around it.
    pub fn graph(&self, offset: u32) -> Option<Graph> {
        let located = self.function_at(offset)?;
        let cursor = located.function.block_at(offset - located.start);
        let shown = window(&located, cursor.map_or(0, |block| block.id.index()));
        let mut graph = Graph::new(
            &located.function,
            located.values(),
            located.start,
            shown.clone(),
            Detail::Terminators,
        );
        let (shown, all) = (shown.len(), located.function.cfg.block_count());
        if shown < all {
            graph.notes.push(format!(
                "Only the {shown} of {all} blocks around the cursor are shown; `mir-lsp cfg` prints them all."
            ));
        }
        Some(graph)
    }
}

impl batch::File<'_> {
    /// Of every function, or of those called `name`.
    pub fn graphs(&self, name: Option<&str>, detail: Detail) -> Vec<Graph> {
        let graphs = self.each_function(|start, analysis| {
            let all = 0..analysis.function.cfg.block_count();
            let is_wanted = name.is_none_or(|name| name == analysis.function.name);
            is_wanted.then(|| {
                let mut graph = Graph::new(&analysis.function, analysis.values(&|| {}), start, all, detail);
                graph.notes.splice(..0, self.section_name(start));
                graph
            })
        });
        graphs.into_iter().flatten().collect()
    }
}

impl Graph {
    fn new(function: &Function, values: &Values, start: u32, shown: Range<usize>, detail: Detail) -> Graph {
        let blocks = shown.clone().map(|position| function.block(BlockId::new(position)));
        let node = |block: Block| Node {
            label: label(block),
            lines: lines(block, detail),
            may_run: function.cfg.incomplete || values.may_run(block.id),
            span: block.span().shifted(start),
        };
        let mut edges = Vec::new();
        for block in blocks.clone() {
            let targets = probabilities::successors(block)
                .into_iter()
                .filter(|(target, _)| shown.contains(&target.index()));
            edges.extend(targets.map(|(target, probability)| Edge {
                from: block.id.index() - shown.start,
                to: target.index() - shown.start,
                label: probability.unwrap_or_default(),
                may_run: function.cfg.incomplete || values.may_take(block.id, target),
            }));
        }
        let incomplete = function.cfg.incomplete.then(|| "Errors in the function may hide edges.".into());
        let notes = incomplete.into_iter().collect();
        Graph { function: function.name.clone(), blocks: blocks.map(node).collect(), edges, notes }
    }
}

/// The most blocks around `cursor` that are within the limits. It moves in steps, so that the picture
/// holds still while the cursor moves a little.
fn window(analysis: &Analysis, cursor: usize) -> Range<usize> {
    let cfg = &analysis.function.cfg;
    let mut size = MOST_BLOCKS;
    loop {
        let step = size.div_ceil(2);
        let centred = (cursor / step * step).saturating_sub(size / 4);
        let start = centred.min(cfg.block_count().saturating_sub(size));
        let shown = start..cfg.block_count().min(start + size);
        let targets = shown.clone().flat_map(|position| cfg.successors(BlockId::new(position)));
        if size == 1 || targets.filter(|target| shown.contains(&target.index())).count() <= MOST_EDGES {
            return shown;
        }
        size /= 2;
    }
}

fn label(block: Block) -> String {
    let function = block.function;
    match block.syntax().ir_block.map(|id| &function.text[function.body.references[id].name]) {
        None | Some("") => block.name(),
        Some(name) => format!("{}.{}", block.name(), ir::unescape(name)),
    }
}

fn lines(block: Block, detail: Detail) -> Vec<String> {
    let Detail::Terminators = detail else {
        return block.instructions().map(|instruction| instruction.text().to_owned()).collect();
    };
    let code = block.instructions().filter(|instruction| !instruction.is_debug());
    let terminators = code.clone().filter(|instruction| instruction.is(InstrFlags::TERMINATOR));
    let mut lines: Vec<_> = terminators.take(MOST_TERMINATORS).map(abridged).collect();
    match code.count() - lines.len() {
        0 => {}
        1 => lines.insert(0, "(1 instruction)".into()),
        others => lines.insert(0, format!("({others} instructions)")),
    }
    lines
}

/// The opcode and the explicit operands, which say where a branch goes.
fn abridged(instruction: Instruction) -> String {
    let operands: Vec<_> =
        instruction.explicit_operands().filter(|it| !it.is_def()).map(|it| it.name()).collect();
    let mut line = format!("{} {}", instruction.name(), operands.join(", ")).trim_end().to_owned();
    if line.len() > LONGEST_LINE {
        line.replace_range(line.floor_char_boundary(LONGEST_LINE - 1).., "…");
    }
    line
}
