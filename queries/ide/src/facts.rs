//! The facts of a whole file, for the `facts` command: as data, and as a listing.

mod wording;

use mir_analysis::values::{Cell, Value, Values};
use mir_machine::{Function, Instruction, Operand};
use mir_syntax::Diagnostic;
use mir_syntax::lines::{line_end, line_start};
use serde::Serialize;

pub(crate) use self::wording::*;
use crate::analysis::contain;
use crate::batch::File;
use crate::{Analysis, Encoding, Lines};

/// A listing's facts start at this column, or just after a line that is longer.
const WIDEST_CODE: usize = 72;

#[derive(Serialize)]
pub struct FunctionFacts {
    pub function: String,
    /// Of a pass dump.
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<usize>,
    values: Vec<Definition>,
}

#[derive(Serialize)]
struct Definition {
    name: String,
    line: u32,
    column: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    lanes: Option<LaneFields>,
    #[serde(flatten)]
    value: Fields,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    elements: Vec<Fields>,
}

#[derive(Serialize)]
struct LaneFields {
    all: String,
    used: String,
    defined: String,
}

/// A field that is left out claims nothing.
#[derive(Default, Serialize)]
struct Fields {
    #[serde(skip_serializing_if = "Option::is_none")]
    bits: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sign_bits: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nonzero: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<CellFields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unsigned: Option<[String; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signed: Option<[String; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fp_classes: Option<Vec<&'static str>>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum CellFields {
    Top,
    Constants { values: Vec<String> },
    Properties { properties: Vec<&'static str> },
    Bottom,
}

pub struct PerFunction<T> {
    pub results: Vec<T>,
    /// A sentence for each function on which mir-lsp failed.
    pub faults: Vec<String>,
    /// And for each that could not be read whole.
    pub notes: Vec<String>,
}

/// The facts of each function, or of the one with this name.
pub fn data(file: &File, name: Option<&str>) -> PerFunction<FunctionFacts> {
    let lines = Lines::new(file.text);
    each(file, name, |start, analysis| {
        let function = &analysis.function;
        let listed = function.instructions().flat_map(listed_definitions);
        let values = listed.map(|def| {
            let at = lines.line_column(start + def.name_span().start, Encoding::Characters);
            let values = analysis.values(&|| {});
            Definition {
                name: def.name().into(),
                line: at.line + 1,
                column: at.column + 1,
                lanes: def.class().and(def.virtual_register()).map(|register| {
                    let (all, masks) = (function.lanes(register), analysis.lanes().of(register));
                    LaneFields {
                        all: all.to_string(),
                        used: masks.used.to_string(),
                        defined: masks.defined.to_string(),
                    }
                }),
                value: of_register(values, def).unwrap_or_default(),
                elements: values.elements(def).iter().map(Fields::new).collect(),
            }
        });
        let section = file.section_at(start).map(|(number, _)| number);
        FunctionFacts { function: function.name.clone(), section, values: values.collect() }
    })
}

/// The body of each function, or of the one with this name, with the facts as comments.
pub fn listing(file: &File, name: Option<&str>) -> PerFunction<String> {
    each(file, name, |start, analysis| {
        let (function, values) = (&analysis.function, analysis.values(&|| {}));
        let mut lines = Vec::new();
        for block in function.blocks() {
            let runs = values.may_run(block.id);
            lines.push((
                format!("  {}:", &function.text[block.syntax().label]),
                if runs { "" } else { "never runs" }.into(),
            ));
            lines.extend(block.instructions().map(|instruction| {
                let notes = if runs { notes(analysis, values, instruction) } else { Vec::new() };
                (code(function, instruction), notes.join("; "))
            }));
        }
        let noted = lines.iter().filter(|(_, notes): &&(_, String)| !notes.is_empty());
        let column =
            noted.map(|(code, _)| code.chars().count()).filter(|&it| it <= WIDEST_CODE).max().unwrap_or(0);
        let section = file.section_name(start).map(|name| format!(", {name}"));
        lines.iter().fold(
            format!("{}{}:\n", function.name, section.unwrap_or_default()),
            |text, (code, notes)| {
                text + &if notes.is_empty() {
                    format!("{code}\n")
                } else {
                    format!("{code:column$}  ; {notes}\n")
                }
            },
        )
    })
}

fn each<T: Send>(
    file: &File,
    name: Option<&str>,
    work: impl Fn(u32, &Analysis) -> T + Sync,
) -> PerFunction<T> {
    let outcomes = file.each_function(|start, analysis| {
        let own = &analysis.function.name;
        name.is_none_or(|name| name == own).then(|| {
            let fault = |cause| format!("internal error in {own}: {cause}");
            let note = |error: &Diagnostic| {
                format!("`{own}` has an error, so facts may be missing: {}", error.message)
            };
            (contain(|| work(start, analysis)).map_err(fault), analysis.function.first_error().map(note))
        })
    });
    let mut all = PerFunction { results: Vec::new(), faults: Vec::new(), notes: Vec::new() };
    for (result, note) in outcomes.into_iter().flatten() {
        result.map_or_else(|fault| all.faults.push(fault), |result| all.results.push(result));
        all.notes.extend(note);
    }
    all
}

/// Every virtual register and every explicit physical one.
fn listed_definitions(instruction: Instruction<'_>) -> impl Iterator<Item = Operand<'_>> {
    instruction
        .defs()
        .filter(|def| def.name().starts_with('%') || !def.is_implicit() && def.register().is_some())
}

/// A write of a subregister says nothing of the register's other bits.
fn of_register(values: &Values, def: Operand) -> Option<Fields> {
    let value = values.of(def)?;
    if def.subregister().is_none() {
        return Some(Fields::new(&value));
    }
    let (range, width) = (
        def.function.subtarget.index_range(def.subregister())?,
        def.function.register_size(def.register()?)?,
    );
    let [above, below] = [width.checked_sub(range.offset + value.width)?, range.offset]
        .map(|count| "?".repeat(count as usize));
    let cell = value.is_never().then_some(CellFields::Top);
    Some(Fields { bits: Some([above, value.bits(), below].concat()), cell, ..Fields::default() })
}

impl Fields {
    fn new(value: &Value) -> Fields {
        let cell = match value.cell() {
            Cell::Top => return Fields { cell: Some(CellFields::Top), ..Fields::default() },
            Cell::Constants(values) => {
                CellFields::Constants { values: values.iter().map(ToString::to_string).collect() }
            }
            Cell::Properties(properties) => {
                CellFields::Properties { properties: properties.names().collect() }
            }
            Cell::Bottom => CellFields::Bottom,
        };
        let (has_range, Value { unsigned, signed, classes, .. }) = (value.has_range(), value);
        Fields {
            bits: Some(value.bits()),
            sign_bits: Some(value.sign_bits()),
            nonzero: Some(value.is_nonzero()),
            cell: Some(cell),
            unsigned: has_range.then(|| [unsigned.0.to_string(), unsigned.1.to_string()]),
            signed: has_range.then(|| [signed.0.to_string(), signed.1.to_string()]),
            fp_classes: (!classes.is_all()).then(|| classes.names().collect()),
        }
    }
}

/// An instruction without its comment, indented further inside a bundle.
fn code(function: &Function, instruction: Instruction) -> String {
    let span = instruction.span();
    let line = &function.text
        [line_start(&function.text, span.start as usize)..line_end(&function.text, span.start as usize)];
    let indent = if instruction.is_inside_bundle() { 6 } else { 4 };
    format!("{:indent$}{}", "", if instruction.is_broken() { line.trim() } else { instruction.text() })
}

pub(crate) fn notes(analysis: &Analysis, values: &Values, instruction: Instruction) -> Vec<String> {
    let several = listed_definitions(instruction).count() > 1;
    let of_definitions = listed_definitions(instruction).filter_map(|def| {
        let lanes = def.class().and(def.virtual_register()).and_then(|register| {
            let (all, masks) = (def.function.lanes(register), analysis.lanes().of(register));
            let is_partial = |lanes: mir_target::LaneMask| lanes != all && !lanes.is_empty();
            (is_partial(masks.defined) || is_partial(masks.used))
                .then(|| format!("lanes defined {}, used {} of {all}", masks.defined, masks.used))
        });
        let text = summary(values, def).into_iter().chain(lanes).collect::<Vec<_>>().join(", ");
        (!text.is_empty()).then(|| if several { format!("{}: {text}", def.name()) } else { text })
    });
    of_definitions
        .chain(values.decision(instruction).map(|decision| verdict(instruction, decision.truth).into()))
        .collect()
}
