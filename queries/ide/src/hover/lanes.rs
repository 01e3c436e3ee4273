//! A table of a virtual register's lanes. In SSA form: which are defined and which are used. Out of it, where
//! that says little: which the operand names, and which are live after its instruction.

use std::cmp::Reverse;

use mir_machine::{LiveRange, Register};
use mir_syntax::Span;
use mir_target::{LaneMask, RegClass, Subtarget};

use crate::{Located, Markdown};

const COLUMNS_IN_A_ROW: usize = 8;
/// Lanes are shown in parts of about this many bits, unless a mask tells smaller ones apart.
const WORD: u32 = 32;

type Column = (&'static str, LaneMask);

pub(super) fn table(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let (function, subtarget) = (&at.function, at.function.subtarget);
    let operand = function.operand_at(offset).filter(|operand| operand.name_span().touches(offset))?;
    let (register, class) = operand.virtual_register().zip(operand.class())?;
    let (all, masks) = (function.lanes(register), at.lanes().of(register));
    let is_ssa = function
        .definitions(register)
        .enumerate()
        .all(|(position, it)| position == 0 && it.subregister().is_none());
    let defined =
        if function.virtuals[register].definition_count == 0 { LaneMask::NONE } else { masks.defined };
    let rows = if is_ssa {
        [("defined", defined), ("used", masks.used)]
    } else if function.virtuals[register].in_broken_instruction || function.cfg.incomplete {
        return None;
    } else {
        let live = LiveRange::new(function, Register::Virtual(register)).after(operand.instruction());
        let named = if operand.is_use() && operand.is_undef() { LaneMask::NONE } else { operand.lanes() };
        [(if operand.is_def() { "written" } else { "read" }, named), ("live after", live)]
    };
    if !subtarget.tracks_sub_reg_liveness() && rows.iter().all(|&(_, lanes)| lanes == all) {
        return None;
    }
    let columns = columns(subtarget, class, rows.map(|(_, lanes)| lanes));
    if columns.len() > 1 {
        out.block("text", grid(&columns, &rows));
    } else if rows.iter().all(|&(_, lanes)| lanes == all) {
        return None;
    } else {
        let share = |lanes| {
            if lanes == all {
                "all"
            } else if lanes == LaneMask::NONE {
                "none"
            } else {
                "some"
            }
        };
        let [first, second] = rows.map(|(name, lanes)| format!("{name} {} ({lanes})", share(lanes)));
        out.text(format!("Lanes: {first}, {second}."));
    }
    let fates = [
        (masks.used & !defined, "read but never written"),
        (defined & !masks.used, "written but never used"),
    ];
    let sentences = fates.into_iter().filter(|_| is_ssa).filter_map(|(lanes, fate)| {
        let names: Vec<_> =
            columns.iter().filter(|(_, its)| lanes.contains(*its)).map(|(name, _)| *name).collect();
        match names[..] {
            _ if lanes == all => Some(format!("It is {fate}.")),
            [] => None,
            [name] => Some(format!("{name} is {fate}.")),
            _ => Some(format!("{} are {fate}.", names.join(", "))),
        }
    });
    let sentences: Vec<_> = sentences.collect();
    if !sentences.is_empty() {
        out.paragraph().text(sentences.join(" "));
    }
    Some(operand.name_span())
}

/// Subregisters of `class` that cover its lanes once each, and that none of `masks` cuts in two.
fn columns(subtarget: Subtarget, class: RegClass, masks: [LaneMask; 2]) -> Vec<Column> {
    let all = subtarget.class_lanes(class);
    let is_whole = |lanes| masks.iter().all(|mask| mask.contains(lanes) || !mask.intersects(lanes));
    if subtarget.class_size(class) <= WORD && is_whole(all) {
        return Vec::new();
    }
    let indices = subtarget
        .sub_reg_indices()
        .filter(|&index| subtarget.subclass_with_sub_reg(class, index) == Some(class));
    let mut indices: Vec<_> = indices.filter(|&index| is_whole(subtarget.index_lanes(index))).collect();
    indices.sort_by_key(|&index| {
        let size = subtarget.index_size(index).unwrap_or(WORD);
        (size < WORD, size.abs_diff(WORD), Reverse(subtarget.index_lanes(index).0.count_ones()))
    });
    let mut left = all;
    indices.retain(|&index| {
        let lanes = subtarget.index_lanes(index);
        let fits = left.contains(lanes) && lanes != all;
        left &= if fits { !lanes } else { all };
        fits
    });
    indices.sort_by_key(|&index| subtarget.index_range(index).map_or(u32::MAX, |range| range.offset));
    let columns =
        indices.into_iter().map(|index| (subtarget.sub_reg_index_name(index), subtarget.index_lanes(index)));
    if left.is_empty() { columns.collect() } else { Vec::new() }
}

fn grid(columns: &[Column], rows: &[(&str, LaneMask)]) -> String {
    let margin = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for (position, columns) in columns.chunks(COLUMNS_IN_A_ROW).enumerate() {
        lines.push(format!(
            "{:margin$}{}",
            "",
            columns.iter().map(|(name, _)| format!("  {name}")).collect::<String>()
        ));
        for &(name, mask) in rows {
            let cells = columns.iter().map(|&(column, lanes)| {
                format!("  {:^1$}", if mask.contains(lanes) { '●' } else { '·' }, column.len())
            });
            let total = if position == 0 { format!("  {mask}") } else { String::new() };
            lines.push(format!("{name:margin$}{}{total}", cells.collect::<String>()).trim_end().to_owned());
        }
    }
    lines.join("\n")
}
