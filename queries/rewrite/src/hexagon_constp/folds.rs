//! Puts a constant, a simpler instruction or one of its own operands in place of an instruction's result. The
//! uses move, and the old instruction stays.

use mir_machine::{Instruction, LiveRange, Operand, Register};
use mir_syntax::body::RegisterFlags;
use mir_target::RegClass;
use rustc_hash::FxHashMap;

use super::cell::{Cell, Traits};
use super::evaluate::is_predicate;
use super::solver::Solution;
use crate::change::{Argument, Name, NewInstruction, keep_alive};
use crate::{Change, Refusal, Rewrite};

pub(super) struct Folder<'a, 'f> {
    solution: &'a Solution<'f>,
    ranges: FxHashMap<Register, LiveRange<'f>>,
}

/// What the uses of a result are to read.
enum Stand<'f> {
    New { class: RegClass, opcode: &'static str, arguments: Vec<Argument> },
    Operand(Operand<'f>),
}

type Found<'f> = Option<Result<(Stand<'f>, String), Refusal>>;

impl<'a, 'f> Folder<'a, 'f> {
    pub fn new(solution: &'a Solution<'f>) -> Self {
        Folder { solution, ranges: FxHashMap::default() }
    }

    pub fn fold(&mut self, instruction: Instruction<'f>) -> Option<Result<Rewrite, Refusal>> {
        let is_final = matches!(
            instruction.name(),
            "COPY" | "A2_tfrsi" | "A2_tfrpi" | "CONST32" | "CONST64" | "PS_true" | "PS_false"
        );
        let result = instruction
            .operand(0)
            .filter(|result| result.is_def() && !is_final && !instruction.is_inside_bundle())?;
        let class = result.class()?;
        if instruction.name() == "A2_orir" && self.solution.cell(instruction.operand(1)?) == Cell::TOP {
            return Some(Err(Refusal::miscompile(
                instruction.span(),
                "it crashes on a source that has no definition",
            )));
        }
        let found = self.constant(result, class).or_else(|| match instruction.name() {
            "M2_maci" => self.multiply_accumulate(instruction, class),
            "A2_and" => self.identity(instruction, class, "all ones", |cell| cell.single() == Some(-1)),
            "A2_or" => self.identity(instruction, class, "zero", |cell| cell.truth() == Some(false)),
            _ => None,
        })?;
        Some(found.and_then(|(stand, reason)| self.rewrite(result, stand, reason)))
    }

    fn constant(&self, result: Operand, class: RegClass) -> Found<'f> {
        let (function, cell) = (result.function, self.solution.cell(result));
        let place = result.instruction().span();
        let Some(value) = cell.single() else {
            let holds = cell.truth().filter(|_| is_predicate(result))?;
            if holds && !cell.traits().contains(Traits::LOW_BYTE_SET) {
                return Some(Err(Refusal::miscompile(
                    place,
                    "it sets all 8 bits of a predicate that is only known to be non-zero",
                )));
            }
            let stand = Stand::New {
                class,
                opcode: if holds { "PS_true" } else { "PS_false" },
                arguments: Vec::new(),
            };
            return Some(Ok((stand, format!("`{}` is always {holds}", result.name()))));
        };
        let is_small = |value: i64| i8::try_from(value).is_ok();
        let (high, low) = (value >> 32, i64::from(value as i32));
        let saves_size =
            function.ir().is_some_and(|ir| ir.has_attribute("optsize") || ir.has_attribute("minsize"));
        let is_within = |name| {
            function.subtarget.class(name).filter(|&wide| function.subtarget.has_subclass_eq(wide, class))
        };
        let (wide, opcode, values) = match (is_within("intregs"), is_within("doubleregs")) {
            (Some(wide), _) => (wide, "A2_tfrsi", vec![value]),
            (_, Some(wide)) if is_small(value) => (wide, "A2_tfrpi", vec![value]),
            (_, Some(wide)) if is_small(high) && is_small(low) => (wide, "A2_combineii", vec![high, low]),
            (_, Some(wide)) if saves_size || !function.subtarget.has_feature("tinycore") => {
                (wide, "CONST64", vec![value])
            }
            (_, Some(_)) => {
                let reason = format!(
                    "not folded: {value} needs `CONST64`, which a tiny core gets only with `optsize`"
                );
                return Some(Err(Refusal::miss(place, reason)));
            }
            _ => {
                return Some(Err(Refusal::miscompile(
                    place,
                    format!("it puts a `doubleregs` constant in place of `{}`", result.name()),
                )));
            }
        };
        let class = if suits_uses(result, wide) { wide } else { class };
        let stand = Stand::New { class, opcode, arguments: values.into_iter().map(Argument::text).collect() };
        Some(Ok((stand, format!("`{}` is always {value}", result.name()))))
    }

    fn multiply_accumulate(&self, instruction: Instruction<'f>, class: RegClass) -> Found<'f> {
        let (sum, left, right) = (instruction.operand(1)?, instruction.operand(2)?, instruction.operand(3)?);
        if let Some(zero) =
            [left, right].into_iter().find(|&factor| self.solution.cell(factor).truth() == Some(false))
        {
            return Some(Ok((Stand::of(sum, class), format!("`{}` is always zero", zero.name()))));
        }
        let mut orders = [(right, left), (left, right)].into_iter();
        let (factor, value, other) =
            orders.find_map(|(factor, other)| Some((factor, self.solution.cell(factor).single()?, other)))?;
        let reason = format!("`{}` is always {value}", factor.name());
        if i8::try_from(value).is_err() {
            return Some(Err(Refusal::miss(
                instruction.span(),
                format!("not folded: {reason}, which is not in -128..127"),
            )));
        }
        let arguments = vec![Argument::like(sum), Argument::like(other), Argument::text(value.abs())];
        Some(Ok((
            Stand::New { class, opcode: if value < 0 { "M2_macsin" } else { "M2_macsip" }, arguments },
            reason,
        )))
    }

    fn identity(
        &self,
        instruction: Instruction<'f>,
        class: RegClass,
        name: &str,
        is_neutral: fn(&Cell) -> bool,
    ) -> Found<'f> {
        let (left, right) = instruction.operand(1).zip(instruction.operand(2))?;
        let (neutral, other) = [(left, right), (right, left)]
            .into_iter()
            .find(|&(side, _)| is_neutral(&self.solution.cell(side)))?;
        Some(Ok((Stand::of(other, class), format!("`{}` is always {name}", neutral.name()))))
    }

    fn rewrite(&mut self, result: Operand<'f>, stand: Stand<'f>, reason: String) -> Result<Rewrite, Refusal> {
        let (function, instruction) = (result.function, result.instruction());
        let register = result.virtual_register().expect("a register with a class is virtual");
        let is_read = function.uses(register).next().is_some();
        if let Some(other) = function.definitions(register).find(|&other| other != result && is_read) {
            let reason = format!("it moves all uses of `{}`, which has another definition", result.name());
            return Err(Refusal::miscompile(instruction.span(), reason).because_of(other.instruction()));
        }
        let (title, changes, is_same) = match stand {
            Stand::New { class, opcode, arguments } => {
                let name = Name::New(result.id, class);
                let insert = NewInstruction::new(instruction, Some(name), opcode, arguments).beside(function);
                (
                    format!("replace `{}` by `{opcode}`", result.name()),
                    vec![insert, Change::Forward(register, name)],
                    opcode == instruction.name(),
                )
            }
            Stand::Operand(source) => (
                format!("replace `{}` by `{}`", result.name(), source.name()),
                self.forward(result, source)?,
                false,
            ),
        };
        Ok(Rewrite {
            is_moot: !is_read || is_same,
            ..Rewrite::new(instruction.span(), title, reason, changes)
        })
    }

    fn forward(&mut self, result: Operand<'f>, source: Operand<'f>) -> Result<Vec<Change>, Refusal> {
        let (function, instruction, name) = (result.function, result.instruction(), source.name());
        let wrong = |reason: String| Refusal::miscompile(instruction.span(), reason);
        let (Some(old), Some(new)) = (result.virtual_register(), source.register()) else {
            return Ok(Vec::new());
        };
        if source.class().is_some_and(|class| !suits_uses(result, class)) {
            return Err(wrong(format!("it puts `{name}` in an operand of a narrower class")));
        }
        let mut changes = vec![Change::Forward(old, Name::Old(new)), Change::KeepAlive(old)];
        if source.is_undef() {
            changes.extend(function.uses(old).map(|read| Change::AddFlag(read.id, RegisterFlags::UNDEF)));
            return Ok(changes);
        }
        if let Some(register) = new
            .as_virtual()
            .filter(|&it| function.only_definition(it).is_some() && source.reaching_definition().is_some())
        {
            changes.push(Change::KeepAlive(register));
            return Ok(changes);
        }
        let range = self.ranges.entry(new).or_insert_with(|| LiveRange::new(function, new));
        for reader in function.uses(old).map(Operand::instruction) {
            if let Some(writer) = range.writer_between(instruction, reader) {
                return Err(wrong(format!(
                    "it reads `{name}` in place of `{}`, after it is written again",
                    result.name()
                ))
                .because_of(writer));
            }
            if new.as_physical().is_some()
                && (reader.is_phi()
                    || reader.block() != instruction.block() && range.before(reader).is_empty())
            {
                return Err(wrong(format!("it reads `{name}` where it is not live")).because_of(reader));
            }
            changes.extend(keep_alive(source, reader));
        }
        Ok(changes)
    }
}

impl<'f> Stand<'f> {
    /// A half goes through a copy, since uses may have indices of their own.
    fn of(source: Operand<'f>, class: RegClass) -> Stand<'f> {
        if source.subregister().is_none() {
            return Stand::Operand(source);
        }
        Stand::New { class, opcode: "COPY", arguments: vec![Argument::like(source)] }
    }
}

/// Whether a register of `class` can stand in all the uses of `result`.
fn suits_uses(result: Operand, class: RegClass) -> bool {
    let function = result.function;
    let uses = result.virtual_register().into_iter().flat_map(|register| function.uses(register));
    let mut needs = uses.filter(|read| read.subregister().is_none()).filter_map(|read| read.info()?.class());
    needs.all(|needed| function.subtarget.has_subclass_eq(needed, class))
}
