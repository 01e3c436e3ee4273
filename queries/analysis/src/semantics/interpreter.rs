//! Applies a table's entry to one instruction, building its nodes.

use mir_machine::{Instruction, Operand};
use smallvec::SmallVec;

use super::flags::{promises, trusted_flags};
use super::parser::{Callee, Expr, Parameter, Program, Slot, Statement};
use super::{Effects, Fault, Semantics, Test};
use crate::domain::{Binary, Comparison, Promises};
use crate::graph::{Graph, NONE, Node};

#[derive(Clone, Copy, Debug)]
pub(super) enum Value {
    /// A whole number, which takes its width from what it meets.
    Number(i128),
    Bits(Node),
    /// An address or another number that is not known here, but for so many low bits, and those bits.
    Symbol(u32, i64),
    /// `$noreg`, or a definition that has no value yet.
    Absent,
}

pub(super) type Values = SmallVec<Value, 8>;

pub(super) struct Interpreter<'a, 'f> {
    pub semantics: &'a Semantics<'f>,
    pub graph: &'a mut Graph,
    pub instruction: Instruction<'f>,
    /// The width of what is being computed.
    pub width: u32,
    operands: SmallVec<Operand<'f>, 8>,
    nodes: &'a mut [Node],
    /// How many elements the entry is applied to, one at a time.
    elements: u32,
    /// Inside `each`, the number and the size of the element, and the width of the operands that are cut up.
    each: Option<(u32, u32, u32)>,
    /// How many calls deep it is in the table's functions.
    depth: u32,
    /// The latest comparison, and the node that it gave.
    compared: Option<(Node, (Comparison, Node, Node))>,
    effects: Effects,
}

impl<'a, 'f> Interpreter<'a, 'f> {
    pub fn new(
        semantics: &'a Semantics<'f>,
        graph: &'a mut Graph,
        instruction: Instruction<'f>,
        program: &Program,
        nodes: &'a mut [Node],
    ) -> Self {
        let named = instruction.explicit_operands().filter(|operand| operand.intrinsic().is_none());
        let operands: SmallVec<_, 8> = named.take(program.operands.len()).collect();
        let by_element = instruction.standard().is_some() && !program.reduces;
        let vector =
            operands.first().and_then(|first| first.ty()).filter(|ty| by_element && !ty.is_scalable());
        let elements = vector.map_or(1, |ty| ty.element_count());
        let effects = Effects::default();
        Self {
            semantics,
            graph,
            instruction,
            width: 0,
            operands,
            nodes,
            elements,
            each: None,
            depth: 0,
            compared: None,
            effects,
        }
    }

    pub fn run(mut self, program: &Program) -> Result<Effects, Fault> {
        let elements = self.elements;
        if program.statements.is_empty() || elements > super::MOST_ELEMENTS {
            return Err(Fault::Operand);
        }
        let mut results: SmallVec<(usize, Node), 4> = SmallVec::new();
        for element in 0..elements {
            self.element(program, element, &mut results)?;
        }
        let defined = results.len() / elements as usize;
        for (place, &(position, _)) in results[..defined].iter().enumerate() {
            let parts: SmallVec<Node, 4> =
                results[place..].iter().step_by(defined).map(|&(_, node)| node).collect();
            self.nodes[position] = self.graph.concat(&parts);
        }
        self.effects.test = self.effects.test.filter(|_| elements == 1);
        Ok(self.effects)
    }

    /// Runs the statements for one element, noting each result with the position of its operand.
    fn element(
        &mut self,
        program: &Program,
        element: u32,
        results: &mut SmallVec<(usize, Node), 4>,
    ) -> Result<(), Fault> {
        let mut slots = Values::new();
        for (slot, parameter) in program.operands.iter().enumerate() {
            let value = self.operand(*self.operands.get(slot).ok_or(Fault::Operand)?, element)?;
            slots.push(self.argument(value, parameter)?);
        }
        let first_width = self.instruction.defs().next().map_or(0, |def| self.element_width(def));
        let mut is_poison = false;
        for (text, statement) in &program.statements {
            self.width = first_width;
            match statement {
                Statement::Let(value) => {
                    let value = self.evaluate(value, &slots)?;
                    slots.push(value);
                }
                Statement::Define(slot, value) => {
                    let def = self.operands[*slot];
                    if !def.is_def() {
                        return Err(Fault::Operand);
                    }
                    // `$noreg` takes a result that is not wanted.
                    if def.register().is_some() {
                        let node =
                            self.define(def, if is_poison { &Expr::Number(0) } else { value }, &slots)?;
                        slots[*slot] = Value::Bits(node);
                        results.push((def.position(), node));
                    }
                }
                Statement::DefineImplicit(name, value) => {
                    if let Some(def) = self.implicit(name, true).filter(|def| !def.is_dead()) {
                        let test = self.effects.test;
                        results.push((def.position(), self.define(def, value, &slots)?));
                        self.effects.test = test.or(self.effects.test.filter(|_| results.len() == 1));
                    }
                }
                Statement::Goto(slot, condition) => {
                    let condition =
                        condition.as_ref().map_or(Ok(Value::Number(1)), |it| self.evaluate(it, &slots))?;
                    self.note_test(condition);
                    let condition = self.condition(condition)?;
                    self.effects.jumps.push((self.operands[*slot].block().ok_or(Fault::Operand)?, condition));
                }
                Statement::Given(condition, named, flag)
                    if trusted_flags(self.instruction).contains(*flag) =>
                {
                    let condition = self.evaluate(condition, &slots)?;
                    let condition = self.condition(condition)?;
                    if self.graph.as_constant(condition) == Some(0) && flag.is_empty() {
                        self.instruction.standard().ok_or(Fault::Operand)?;
                        (is_poison, self.effects.broken) = (true, text.strip_prefix("given "));
                    }
                    for &slot in named {
                        if let Value::Bits(node) = slots[slot] {
                            slots[slot] = Value::Bits(self.graph.given(node, condition));
                        }
                    }
                }
                Statement::Given(..) => {}
            }
        }
        Ok(())
    }

    /// An operand at the width that the entry gives it.
    pub fn argument(&mut self, value: Value, parameter: &Parameter) -> Result<Value, Fault> {
        Ok(match (parameter.width, value) {
            (Some(width), Value::Bits(node)) if self.graph.width(node) >= width => {
                Value::Bits(self.graph.extract(node, 0, width))
            }
            (None, _) | (_, Value::Absent) => value,
            (Some(width), _) => Value::Bits(self.sized(value, width)?),
        })
    }

    fn define(&mut self, def: Operand, value: &Expr, slots: &[Value]) -> Result<Node, Fault> {
        self.width = self.element_width(def);
        let value = match value {
            Expr::Binary(operation, operands) if self.instruction.standard().is_some() => {
                let (a, b) = (self.evaluate(&operands[0], slots)?, self.evaluate(&operands[1], slots)?);
                self.binary(*operation, promises(self.instruction), a, b)?
            }
            _ => self.evaluate(value, slots)?,
        };
        if matches!(value, Value::Bits(node) if self.is_comparison(node)) {
            self.note_test(value);
        }
        self.sized(value, self.width)
    }

    fn operand(&mut self, operand: Operand<'f>, element: u32) -> Result<Value, Fault> {
        if !operand.is_register() {
            return Ok(self.semantics.literal(self.graph, operand));
        }
        let node = self.nodes[operand.position()];
        if operand.is_def() || operand.register().is_none() {
            return Ok(Value::Absent);
        }
        match operand.ty() {
            _ if node == NONE => Err(Fault::Operand),
            Some(ty) if self.elements > 1 && ty.is_vector() => {
                if ty.element_count() != self.elements || ty.is_scalable() {
                    return Err(Fault::Operand);
                }
                let size = self.graph.width(node) / self.elements;
                Ok(Value::Bits(self.graph.extract(node, element * size, size)))
            }
            _ => Ok(Value::Bits(node)),
        }
    }

    fn element_width(&self, operand: Operand) -> u32 {
        self.semantics.width(operand) / self.elements
    }

    /// The implicit operand that names this register, or its lower half as in a narrower mode.
    fn implicit(&self, name: &str, is_def: bool) -> Option<Operand<'f>> {
        self.instruction.operands().filter(|it| it.is_implicit() && it.is_def() == is_def).find(|operand| {
            let rest = operand.name().get(1..).and_then(|written| written.strip_prefix(name));
            matches!(rest, Some("" | "_lo"))
        })
    }

    pub fn evaluate(&mut self, expression: &Expr, slots: &[Value]) -> Result<Value, Fault> {
        Ok(match expression {
            Expr::Number(number) => Value::Number(*number),
            Expr::Slot(slot) => match (slots[*slot], self.each) {
                (Value::Bits(node), Some((index, size, whole)))
                    if self.depth == 0 && self.graph.width(node) == whole =>
                {
                    Value::Bits(self.graph.extract(node, index * size, size))
                }
                (value, _) => value,
            },
            Expr::Implicit(name) => {
                let node = self.implicit(name, false).map(|operand| self.nodes[operand.position()]);
                Value::Bits(node.filter(|&node| node != NONE).ok_or(Fault::Operand)?)
            }
            Expr::Index => Value::Number(self.each.ok_or(Fault::Entry("`index` outside `each`"))?.0.into()),
            Expr::Width(slot) => Value::Number(self.slot_width(*slot, slots)?.into()),
            Expr::Size(slot) => Value::Number(self.element_size(*slot)?.into()),
            Expr::Old(slot) => Value::Bits(
                Some(self.nodes[self.operands[*slot].position()])
                    .filter(|&it| it != NONE)
                    .ok_or(Fault::Operand)?,
            ),
            Expr::Not(inner) => match self.evaluate(inner, slots)? {
                Value::Number(number) => Value::Number((number == 0).into()),
                value => {
                    let condition = self.condition(value)?;
                    Value::Bits(self.graph.not(condition))
                }
            },
            Expr::Invert(inner) => {
                let value = self.evaluate(inner, slots)?;
                self.binary(Binary::Xor, Promises::empty(), value, Value::Number(-1))?
            }
            Expr::Negate(inner) => {
                let value = self.evaluate(inner, slots)?;
                self.binary(Binary::Sub, Promises::empty(), Value::Number(0), value)?
            }
            Expr::Binary(operation, operands) => {
                let (a, b) = (self.evaluate(&operands[0], slots)?, self.evaluate(&operands[1], slots)?);
                self.binary(*operation, Promises::empty(), a, b)?
            }
            Expr::Compare(comparison, operands) => {
                let (a, b) = (self.evaluate(&operands[0], slots)?, self.evaluate(&operands[1], slots)?);
                self.compare(*comparison, a, b)?
            }
            Expr::Choose(parts) => self.choose(parts, slots)?,
            Expr::Bit(parts) => {
                let (value, bit) = (self.evaluate(&parts[0], slots)?, self.evaluate(&parts[1], slots)?);
                let moved = if self.number(bit).is_ok() {
                    None
                } else {
                    Some(self.binary(Binary::LShr, Promises::empty(), value, bit)?)
                };
                let bit = if moved.is_some() { 0 } else { self.count(bit)? };
                self.slice(moved.unwrap_or(value), bit, 1)?
            }
            Expr::Slice(parts) => {
                let value = self.evaluate(&parts[0], slots)?;
                let (high, low) = (self.evaluate(&parts[1], slots)?, self.evaluate(&parts[2], slots)?);
                let (high, low) = (self.count(high)?, self.count(low)?);
                self.slice(value, low, high.checked_sub(low).ok_or(Fault::Operand)? + 1)?
            }
            Expr::Call(callee, arguments) => {
                let mut values = Values::new();
                for (place, argument) in arguments.iter().enumerate() {
                    values.push(match (callee, argument) {
                        (Callee::Builtin(builtin), Expr::Slot(slot))
                            if place == 0 && builtin.takes_whole() =>
                        {
                            slots[*slot]
                        }
                        _ => self.evaluate(argument, slots)?,
                    });
                }
                self.call(*callee, &values)?
            }
            Expr::Each(parts) => self.each(parts, slots)?,
            Expr::Reduce(callee, arguments) => self.reduce(*callee, arguments, slots)?,
        })
    }

    fn slot_width(&mut self, slot: Slot, slots: &[Value]) -> Result<u32, Fault> {
        match self.evaluate(&Expr::Slot(slot), slots)? {
            Value::Bits(node) => Ok(self.graph.width(node)),
            Value::Absent if self.depth == 0 && self.each.is_some() => Ok(self.width),
            Value::Absent if self.depth == 0 && slot < self.operands.len() => {
                Ok(self.element_width(self.operands[slot]))
            }
            _ => Err(Fault::Entry("a number has no width")),
        }
    }

    fn element_size(&self, slot: Slot) -> Result<u32, Fault> {
        let ty = self.operands.get(slot).and_then(|it| it.ty()).filter(|ty| !ty.is_scalable());
        Ok(self.semantics.function.element_size(ty.ok_or(Fault::Operand)?))
    }

    fn call(&mut self, callee: Callee, arguments: &[Value]) -> Result<Value, Fault> {
        match callee {
            Callee::Builtin(builtin) => self.builtin(builtin, arguments),
            Callee::Macro(function) => {
                self.depth += 1;
                let result = self.evaluate(&function.body, arguments);
                self.depth -= 1;
                result
            }
            Callee::Native(native) => {
                let numbers: SmallVec<_, 4> =
                    arguments.iter().map(|&it| self.number(it)).collect::<Result<_, _>>()?;
                native(self.semantics.function, &numbers).map(Value::Number).ok_or(Fault::Operand)
            }
        }
    }

    fn choose(&mut self, [condition, yes, no]: &[Expr; 3], slots: &[Value]) -> Result<Value, Fault> {
        let condition = self.evaluate(condition, slots)?;
        self.note_test(condition);
        if let Ok(number) = self.number(condition) {
            return self.evaluate(if number != 0 { yes } else { no }, slots);
        }
        let test = self.effects.test;
        let (condition, yes, no) =
            (self.condition(condition)?, self.evaluate(yes, slots)?, self.evaluate(no, slots)?);
        self.effects.test = test;
        let (yes, no) = self.alike(yes, no)?;
        Ok(Value::Bits(self.graph.select(condition, yes, no)))
    }

    fn each(&mut self, [size, body]: &[Expr; 2], slots: &[Value]) -> Result<Value, Fault> {
        let size = self.evaluate(size, slots)?;
        let (size, whole, test) = (self.count(size)?, self.width, self.effects.test);
        if size == 0 || whole % size != 0 || self.each.is_some() {
            return Err(Fault::Widths(whole, size));
        }
        let mut parts = Vec::new();
        for index in 0..whole / size {
            (self.each, self.width) = (Some((index, size, whole)), size);
            let value = self.evaluate(body, slots)?;
            parts.push(self.sized(value, size)?);
        }
        (self.each, self.width, self.effects.test) = (None, whole, test);
        Ok(Value::Bits(self.graph.concat(&parts)))
    }

    /// `reduce(f, vector)` for a typed vector, or `reduce(f, vector, size)`, or with the width to extend each to.
    fn reduce(&mut self, callee: Callee, arguments: &[Expr], slots: &[Value]) -> Result<Value, Fault> {
        let values: Values = arguments.iter().map(|it| self.evaluate(it, slots)).collect::<Result<_, _>>()?;
        let (vector, size) = match (arguments, &values[..]) {
            (&[Expr::Slot(slot)], &[Value::Bits(vector)]) => (vector, self.element_size(slot)?),
            (_, &[Value::Bits(vector), size, ..]) => (vector, self.count(size)?),
            _ => return Err(Fault::Entry("`reduce` takes a function, a vector and a size")),
        };
        let width = values.get(2).map_or(Ok(size), |&width| self.count(width))?;
        let mut total = None;
        for offset in (0..self.graph.width(vector)).step_by(size.max(1) as usize) {
            let element = self.slice(Value::Bits(vector), offset, size)?;
            let element = self.bits(element)?;
            let element = Value::Bits(self.graph.zero_extend(element, width));
            total = Some(total.map_or(Ok(element), |total| self.call(callee, &[total, element]))?);
        }
        total.ok_or(Fault::Operand)
    }

    pub fn binary(
        &mut self,
        operation: Binary,
        promises: Promises,
        a: Value,
        b: Value,
    ) -> Result<Value, Fault> {
        let (a, b) = match (a, b) {
            (Value::Number(a), Value::Number(b)) => {
                return on_numbers(operation, a, b).map(Value::Number).ok_or(Fault::Operand);
            }
            (Value::Symbol(known, low), Value::Number(added)) if operation == Binary::Add => {
                return Ok(Value::Symbol(known, low.wrapping_add(added as i64)));
            }
            (Value::Symbol(..), Value::Symbol(..) | Value::Number(_))
            | (Value::Number(_), Value::Symbol(..)) => {
                return Ok(Value::Symbol(0, 0));
            }
            _ if operation.shifts() => {
                let a = self.bits(a)?;
                (a, self.amount(b, self.graph.width(a))?)
            }
            _ => self.alike(a, b)?,
        };
        Ok(Value::Bits(self.graph.promised(operation, promises, a, b)))
    }

    /// A shift amount of any width as one of this width, which saturates.
    fn amount(&mut self, amount: Value, width: u32) -> Result<Node, Fault> {
        match (self.number(amount), amount) {
            (Ok(..0), _) => Err(Fault::Operand),
            (Ok(number), _) => Ok(self.graph.constant(number.min(width.into()), width)),
            (_, Value::Bits(mut node)) => {
                if self.graph.width(node) > width {
                    let limit = self.graph.constant(width.into(), self.graph.width(node));
                    node = self.graph.binary(Binary::UMin, node, limit);
                }
                Ok(self.graph.zero_extend(node, width))
            }
            _ => self.sized(amount, width),
        }
    }

    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Result<Value, Fault> {
        match (a, b) {
            (Value::Number(a), Value::Number(b))
                if a.min(b) >= 0 || comparison.signed || comparison.is_equality() =>
            {
                return Ok(Value::Number(comparison.apply(a as u128, b as u128, 128).into()));
            }
            (Value::Number(_), Value::Number(_)) => return Err(Fault::Operand),
            // No value reaches a bound that does not fit its width.
            (Value::Bits(node), Value::Number(bound))
                if !comparison.signed
                    && !comparison.is_equality()
                    && bound >> self.graph.width(node).min(127) > 0 =>
            {
                return Ok(Value::Bits(self.graph.truth(comparison.apply(0u64, 1, 64))));
            }
            _ => {}
        }
        let (a, b) = self.alike(a, b)?;
        let result = self.graph.compare(comparison, a, b);
        self.compared = Some((result, (comparison, a, b)));
        Ok(Value::Bits(result))
    }

    pub fn slice(&mut self, value: Value, offset: u32, width: u32) -> Result<Value, Fault> {
        let node = match value {
            Value::Number(number) => {
                return Ok(Value::Bits(self.graph.constant(number >> offset.min(127), width)));
            }
            Value::Bits(node) => node,
            _ => self.sized(value, offset + width)?,
        };
        if offset + width > self.graph.width(node) || width == 0 {
            return Err(Fault::Operand);
        }
        Ok(Value::Bits(self.graph.extract(node, offset, width)))
    }

    /// Notes a condition that the entry itself decides, for a hover to tell of.
    pub fn note_test(&mut self, value: Value) {
        if let (Value::Bits(condition), 0) = (value, self.depth)
            && self.graph.width(condition) == 1
        {
            let compared =
                self.compared.filter(|&(result, _)| result == condition).map(|(_, compared)| compared);
            self.effects.test = Some(Test { condition, compared });
        }
    }

    pub fn is_comparison(&self, node: Node) -> bool {
        self.compared.is_some_and(|(result, _)| result == node)
    }

    /// Two values of one width: that of either, or else of what is being computed.
    pub fn alike(&mut self, a: Value, b: Value) -> Result<(Node, Node), Fault> {
        let width = match (a, b) {
            (Value::Bits(node), _) | (_, Value::Bits(node)) => self.graph.width(node),
            _ => self.width,
        };
        Ok((self.sized(a, width)?, self.sized(b, width)?))
    }

    pub fn bits(&mut self, value: Value) -> Result<Node, Fault> {
        if let Value::Bits(node) = value { Ok(node) } else { self.sized(value, self.width) }
    }

    pub fn sized(&mut self, value: Value, width: u32) -> Result<Node, Fault> {
        match value {
            _ if width == 0 => Err(Fault::Operand),
            Value::Number(number) => Ok(self.graph.constant(number, width)),
            Value::Bits(node) if self.graph.width(node) == width => Ok(node),
            Value::Bits(node) => Err(Fault::Widths(self.graph.width(node), width)),
            Value::Symbol(known, low) => {
                let low = self.graph.constant(low.into(), known.min(width));
                Ok(self.graph.any_extend(low, width))
            }
            Value::Absent => Err(Fault::Operand),
        }
    }

    pub fn condition(&mut self, value: Value) -> Result<Node, Fault> {
        match value {
            Value::Number(number) => Ok(self.graph.truth(number != 0)),
            _ => self.sized(value, 1),
        }
    }

    /// A number, or a constant taken as unsigned.
    pub fn number(&self, value: Value) -> Result<i128, Fault> {
        match value {
            Value::Number(number) => Ok(number),
            Value::Bits(node) => self.graph.as_constant(node).map(i128::from).ok_or(Fault::Operand),
            _ => Err(Fault::Operand),
        }
    }

    /// A number of bits.
    pub fn count(&self, value: Value) -> Result<u32, Fault> {
        u32::try_from(self.number(value)?).ok().filter(|&count| count <= 1 << 20).ok_or(Fault::Operand)
    }
}

/// Arithmetic without a width. The unsigned operations refuse a negative number, whose width would matter.
fn on_numbers(operation: Binary, a: i128, b: i128) -> Option<i128> {
    use Binary::*;
    match operation {
        UDiv | URem | LShr | UMin | UMax if a < 0 || b < 0 => None,
        UMulHigh | SMulHigh => None,
        Shl | LShr | AShr if !(0..127).contains(&b) => None,
        _ => operation.apply(a as u128, b as u128, 128).map(|result| result as i128),
    }
}
