//! Turns changes into the least text edits that leave a function that llc loads.

use std::collections::{BTreeMap, BTreeSet};

use mir_machine::{
    Block, BlockId, Function, Instruction, InstructionId, Operand, OperandId, Referent, Register, VirtualId,
};
use mir_syntax::body::{OperandKind, RegisterFlags};
use mir_syntax::{Span, TextEdit, prune_list};
use mir_target::RegClass;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Argument, Change, Name, NewInstruction, layout};

/// In the order of the text.
pub(crate) fn edits<'a>(
    function: &'a Function,
    changes: impl IntoIterator<Item = &'a Change>,
) -> Vec<TextEdit> {
    let mut plan = Plan::new(function);
    changes.into_iter().for_each(|change| plan.add(change));
    plan.drop_phi_inputs();
    plan.shorten_forwarding();
    plan.number_new_registers();
    plan.write_instructions();
    plan.write_operands();
    plan.keep_classes();
    plan.edits.sort_by_key(|edit| edit.span);
    plan.edits
}

struct Plan<'a> {
    function: &'a Function,
    places: BTreeMap<InstructionId, Place<'a>>,
    operands: BTreeMap<OperandId, OperandPlan<'a>>,
    /// The operands of erased instructions, and the inputs that PHIs lose.
    gone: FxHashSet<OperandId>,
    /// The predecessors that each block loses.
    lost_edges: FxHashMap<BlockId, FxHashSet<BlockId>>,
    forwarded: FxHashMap<VirtualId, Name>,
    kept_alive: FxHashSet<VirtualId>,
    /// The registers that new code defines, and so gives a class.
    redefined: FxHashSet<Name>,
    numbers: FxHashMap<Name, u32>,
    edits: Vec<TextEdit>,
}

#[derive(Default)]
struct Place<'a> {
    before: Vec<&'a NewInstruction>,
    after: Vec<&'a NewInstruction>,
    opcode: Option<&'static str>,
    is_erased: bool,
    loses_inputs: bool,
}

#[derive(Default)]
struct OperandPlan<'a> {
    added: RegisterFlags,
    removed: RegisterFlags,
    replacement: Option<&'a Argument>,
}

impl<'a> Plan<'a> {
    fn new(function: &'a Function) -> Plan<'a> {
        let (places, operands, gone, lost_edges, forwarded, kept_alive, redefined, numbers, edits) =
            Default::default();
        Plan {
            function,
            places,
            operands,
            gone,
            lost_edges,
            forwarded,
            kept_alive,
            redefined,
            numbers,
            edits,
        }
    }

    fn add(&mut self, change: &'a Change) {
        let function = self.function;
        match change {
            Change::InsertBefore(_, code) | Change::InsertAfter(_, code) => {
                self.redefined.extend(code.result)
            }
            Change::SetOperand(id, Argument::Register(name, ..)) if function.operand(*id).is_def() => {
                self.redefined.insert(*name);
            }
            _ => {}
        }
        match change {
            Change::AddFlag(operand, flag) => self.operands.entry(*operand).or_default().added |= *flag,
            Change::RemoveFlag(operand, flag) => self.operands.entry(*operand).or_default().removed |= *flag,
            Change::KeepAlive(register) => drop(self.kept_alive.insert(*register)),
            Change::SetOpcode(id, opcode) => self.places.entry(*id).or_default().opcode = Some(opcode),
            Change::SetOperand(operand, new) => {
                self.operands.entry(*operand).or_default().replacement = Some(new)
            }
            Change::Forward(register, name) => drop(self.forwarded.insert(*register, *name)),
            Change::Erase(id) => {
                self.places.entry(*id).or_default().is_erased = true;
                self.gone.extend(
                    function.instruction(*id).bundle().flat_map(Instruction::operands).map(|it| it.id),
                );
            }
            Change::InsertBefore(id, code) => self.places.entry(*id).or_default().before.push(code),
            Change::InsertAfter(id, code) => self.places.entry(*id).or_default().after.push(code),
            Change::KeepSuccessors(block, kept) => self.keep_successors(function.block(*block), kept),
        }
    }

    fn keep_successors(&mut self, block: Block, kept: &[BlockId]) {
        let (function, text, syntax) = (self.function, &*self.function.text, block.syntax());
        for lost in block.successors().filter(|successor| !kept.contains(&successor.id)) {
            self.lost_edges.entry(lost.id).or_default().insert(block.id);
        }
        if syntax.successor_list.is_none() {
            let names: Vec<_> = kept.iter().map(|&id| format!(" %{}", function.block(id).name())).collect();
            let first = block.instructions().next().map_or(syntax.label.start, |first| first.span().start);
            let end = layout::line_end(text, syntax.header_end);
            let end = if (syntax.header_end..end).contains(&first) { syntax.header_end } else { end };
            let line = layout::line_break(text, first);
            let rest = if end < layout::line_end(text, end) { &line } else { "" };
            return self
                .edits
                .push(TextEdit::insert(end, format!("{line}successors:{}{rest}", names.join(","))));
        }
        let is_kept =
            |id| matches!(function.referents[id], Referent::Block(successor) if kept.contains(&successor));
        let items: Vec<_> = syntax.successors.iter().map(|it| (it.span, is_kept(it.block))).collect();
        // A block may have several lists.
        for list in items.chunk_by(|(first, _), (second, _)| !text[first.cover(*second)].contains(':')) {
            self.edits.extend(prune_list(text[..list[0].0.start as usize].trim_end().len() as u32, list));
        }
    }

    fn drop_phi_inputs(&mut self) {
        for (&block, sources) in &self.lost_edges {
            for phi in self.function.block(block).phis() {
                self.gone.extend(
                    phi.phi_inputs().filter(|(_, from)| sources.contains(from)).map(|(value, _)| value.id),
                );
                self.places.entry(phi.id).or_default().loses_inputs = true;
            }
        }
    }

    fn number_new_registers(&mut self) {
        let results = self.places.values().flat_map(|place| place.before.iter().chain(&place.after));
        let new: Vec<(Name, RegClass)> = (results.filter_map(|code| code.result))
            .filter_map(|name| if let Name::New(_, class) = name { Some((name, class)) } else { None })
            .collect();
        if new.is_empty() {
            return;
        }
        let function = self.function;
        let taken: FxHashSet<u32> = function.virtuals.iter().filter_map(|register| register.number).collect();
        let first =
            taken.iter().filter(|&&number| number < u32::MAX / 2).max().map_or(0, |highest| highest + 1);
        let free = (first..).filter(|number| !taken.contains(number));
        self.numbers = new.iter().map(|&(name, _)| name).zip(free).collect();

        let Some(last) = function.root().list("registers").last().map(|entry| entry.span()) else { return };
        let line = layout::line_break(&function.text, last.start);
        let is_own_line = function.text[..last.start as usize].trim_end().ends_with('-');
        let entries = new.iter().map(|(name, class)| {
            let entry =
                format!("{{ id: {}, class: {} }}", self.numbers[name], function.subtarget.class_name(*class));
            if is_own_line { format!("{line}- {entry}") } else { format!(", {entry}") }
        });
        let end = if is_own_line { layout::line_end(&function.text, last.end) } else { last.end };
        self.edits.push(TextEdit::insert(end, entries.collect::<String>()));
    }

    fn write_instructions(&mut self) {
        let text = &*self.function.text;
        for (id, place) in std::mem::take(&mut self.places) {
            let instruction = self.function.instruction(id);
            let line = layout::line_break(text, instruction.span().start);
            let spelled =
                |codes: &[&NewInstruction]| codes.iter().map(|code| self.code(code)).collect::<Vec<_>>();
            let (before, after) = (spelled(&place.before), spelled(&place.after));
            if place.is_erased {
                self.replace(instruction, &[before, after].concat().join(&line));
                continue;
            }
            let end = layout::line_end(text, instruction.span().end);
            self.edits.extend(
                before.iter().map(|code| TextEdit::insert(instruction.span().start, format!("{code}{line}"))),
            );
            self.edits.extend(after.iter().map(|code| TextEdit::insert(end, format!("{line}{code}"))));
            self.edits
                .extend(place.opcode.map(|opcode| TextEdit::replace(instruction.syntax().opcode, opcode)));
            if place.loses_inputs {
                self.prune_inputs(instruction);
            }
        }
    }

    fn replace(&mut self, instruction: Instruction, code: &str) {
        let text = &*self.function.text;
        if !code.is_empty() {
            return self.edits.push(TextEdit::replace(instruction.span(), code));
        }
        for member in instruction.bundle() {
            let brace = layout::brace_after(text, member.span().end);
            let spans = match brace {
                Some(brace) if brace.end <= layout::line_end(text, member.span().end) => {
                    [Some(member.span().cover(brace)), None]
                }
                _ => [Some(member.span()), brace],
            };
            self.edits.extend(spans.into_iter().flatten().map(|span| layout::erase(text, span)));
        }
    }

    fn prune_inputs(&mut self, phi: Instruction) {
        let inputs = phi.phi_inputs().map(|(value, _)| {
            (value.span().cover(self.function.operand(value.id + 1).span()), !self.gone.contains(&value.id))
        });
        let mut items: Vec<_> = inputs.collect();
        // What follows the operands, such as a debug location, must not be left with a comma in front.
        let end = items.last().map_or(phi.span().end, |(last, _)| last.end);
        let rest = self.function.text[Span { start: end, ..phi.span() }].trim_start_matches([',', ' ', '\t']);
        items.extend(
            (!rest.is_empty())
                .then(|| (Span { start: phi.span().end - rest.len() as u32, ..phi.span() }, true)),
        );
        self.edits.extend(prune_list(phi.syntax().opcode.end, &items));
    }

    fn write_operands(&mut self) {
        let function = self.function;
        for &register in self.forwarded.keys().chain(&self.kept_alive) {
            for operand in function.mentions(register).filter(|operand| operand.is_use()) {
                self.operands.entry(operand.id).or_default();
            }
        }
        let mut edits = Vec::new();
        for (&id, plan) in self.operands.iter().filter(|(id, _)| !self.gone.contains(id)) {
            let operand = function.operand(id);
            if let Some(argument) = plan.replacement {
                let text = self.argument(argument, operand.is_def());
                edits.extend((text != operand.text()).then(|| TextEdit::replace(operand.span(), text)));
                continue;
            }
            let OperandKind::Register(syntax) = operand.kind() else { continue };
            let old = operand.register().filter(|_| operand.is_use()).map(Name::Old);
            let new = old.map(|name| self.resolve(name));
            let is_kept_alive = old.is_some_and(|name| self.is_kept_alive(name));
            let removed =
                plan.removed | if is_kept_alive { RegisterFlags::KILLED } else { RegisterFlags::empty() };
            edits.extend(
                (removed & operand.flags())
                    .iter()
                    .filter_map(|flag| operand.flag_span(flag))
                    .map(TextEdit::delete),
            );
            edits.extend((plan.added - operand.flags()).iter().map(|flag| operand.add_flag(flag)));
            if let Some(new) = new.filter(|_| new != old) {
                edits.push(TextEdit::replace(syntax.name, self.name(new)));
                let class = Span { start: syntax.class_start(), end: syntax.class.end };
                edits.extend((!syntax.class.is_empty()).then(|| TextEdit::delete(class)));
            }
        }
        self.edits.append(&mut edits);
    }

    /// Points each forwarded register at the end of its chain.
    fn shorten_forwarding(&mut self) {
        for start in self.forwarded.keys().copied().collect::<Vec<_>>() {
            let (mut path, mut end) = (vec![start], self.forwarded[&start]);
            while let Name::Old(Register::Virtual(next)) = end
                && let Some(&further) = self.forwarded.get(&next)
                && path.len() <= self.forwarded.len()
            {
                path.push(next);
                end = further;
            }
            self.forwarded.extend(path.into_iter().map(|register| (register, end)));
        }
    }

    /// A register whose class was written only in text that goes gets it at its first remaining mention.
    fn keep_classes(&mut self) {
        let function = self.function;
        let replaced = self.operands.iter().filter(|(_, plan)| plan.replacement.is_some()).map(|(&id, _)| id);
        let gone: FxHashSet<_> = self.gone.iter().copied().chain(replaced).collect();
        let class_of = |operand: Operand| match operand.kind() {
            OperandKind::Register(syntax) => (syntax.class, syntax.class_start()),
            _ => (Span::default(), 0),
        };
        let with_class =
            gone.iter().map(|&id| function.operand(id)).filter(|&operand| !class_of(operand).0.is_empty());
        let registers: BTreeSet<_> = with_class.filter_map(Operand::virtual_register).collect();
        let is_declared = |id: VirtualId| {
            function.virtuals[id].entry.is_some()
                || self.redefined.contains(&Name::Old(Register::Virtual(id)))
        };
        for register in registers.into_iter().filter(|&id| !is_declared(id)) {
            let is_renamed = |operand: &Operand| operand.is_use() && self.forwarded.contains_key(&register);
            let left = function
                .mentions(register)
                .filter(|operand| !gone.contains(&operand.id) && !is_renamed(operand));
            if let Some(first) =
                left.clone().next().filter(|_| left.clone().all(|it| class_of(it).0.is_empty()))
            {
                let class = &function.text[function.virtuals[register].constraint_span];
                self.edits.push(TextEdit::insert(class_of(first).1, format!(":{class}")));
            }
        }
    }

    fn code(&self, code: &NewInstruction) -> String {
        let function = self.function;
        let result = code
            .result
            .map_or(String::new(), |name| format!("{}{} = ", self.name(name), self.constraint(name)));
        let location = function.instruction(code.origin).syntax().debug_location;
        let location = location
            .map(|id| format!("debug-location {}", &function.text[function.body.references[id].span]));
        let arguments: Vec<_> =
            code.arguments.iter().map(|argument| self.argument(argument, false)).chain(location).collect();
        format!("{result}{} {}", code.opcode, arguments.join(", ")).trim_end().to_owned()
    }

    fn argument(&self, argument: &Argument, is_def: bool) -> String {
        let (name, index, mut flags) = match argument {
            Argument::Text(text) => return text.clone(),
            Argument::Register(name, index, flags) => (*name, *index, *flags),
        };
        if self.is_kept_alive(name) {
            flags -= RegisterFlags::KILLED;
        }
        let name = if is_def { name } else { self.resolve(name) };
        let keywords = RegisterFlags::KEYWORDS.iter().filter(|(flag, _)| flags.contains(*flag));
        let mut text = keywords.map(|(_, keyword)| format!("{keyword} ")).collect::<String>();
        text += &self.name(name);
        if !index.is_none() {
            text = format!("{text}.{}", self.function.subtarget.sub_reg_index_name(index));
        }
        let is_never_defined = matches!(name, Name::Old(Register::Virtual(id)) if self.function.virtuals[id].definition_count == 0);
        if is_def || is_never_defined { text + &self.constraint(name) } else { text }
    }

    fn resolve(&self, name: Name) -> Name {
        if let Name::Old(Register::Virtual(id)) = name {
            self.forwarded.get(&id).copied().unwrap_or(name)
        } else {
            name
        }
    }

    fn is_kept_alive(&self, name: Name) -> bool {
        let is_listed =
            |name: Name| matches!(name, Name::Old(Register::Virtual(id)) if self.kept_alive.contains(&id));
        is_listed(name) || is_listed(self.resolve(name))
    }

    fn name(&self, name: Name) -> String {
        match name {
            Name::Old(register) => self.function.register_name(register),
            Name::New(..) => format!("%{}", self.numbers[&name]),
        }
    }

    /// What follows the name of a definition, such as `:gpr64` or `:_(s32)`.
    fn constraint(&self, name: Name) -> String {
        match name {
            Name::Old(Register::Physical(_)) => String::new(),
            Name::Old(Register::Virtual(id)) => {
                let register = &self.function.virtuals[id];
                let class =
                    Some(&self.function.text[register.constraint_span]).filter(|class| !class.is_empty());
                format!(
                    ":{}{}",
                    class.unwrap_or("_"),
                    register.ty.map_or(String::new(), |ty| format!("({ty})"))
                )
            }
            Name::New(_, class) => format!(":{}", self.function.subtarget.class_name(class)),
        }
    }
}
