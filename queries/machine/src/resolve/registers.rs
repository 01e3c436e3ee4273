//! Registers: their names, and the classes, banks and types of the virtual ones.

use index_vec::IndexVec;
use mir_syntax::body::{ReferenceKind, RegisterFlags, RegisterOperand, Type};
use mir_syntax::codes::SYNTAX;
use mir_syntax::yaml::Node;
use mir_syntax::{Diagnostic, Span, TextEdit};
use mir_target::{ClassFlags, Family, PhysReg};
use rustc_hash::FxHashMap;

use super::Resolver;
use super::tables::id_of;
use crate::codes::{CONFLICTING_CLASS, MISSING_CLASS, UNKNOWN_CLASS, UNKNOWN_NAME, UNKNOWN_REGISTER};
use crate::{Constraint, Referent, VirtualId, VirtualRegister};

pub(super) struct Virtuals<'a> {
    pub registers: IndexVec<VirtualId, VirtualRegister>,
    notes: IndexVec<VirtualId, Notes>,
    /// Most functions count from 0 with few gaps, but `%4000000000` must cost nothing.
    by_low_number: Vec<Option<VirtualId>>,
    by_high_number: FxHashMap<u32, Option<VirtualId>>,
    by_name: FxHashMap<&'a str, VirtualId>,
}

impl Virtuals<'_> {
    pub fn new(instruction_count: usize) -> Self {
        Virtuals {
            registers: IndexVec::with_capacity(instruction_count),
            notes: IndexVec::with_capacity(instruction_count),
            by_low_number: vec![None; instruction_count * 2],
            by_high_number: FxHashMap::default(),
            by_name: FxHashMap::default(),
        }
    }
}

/// What only the resolver needs to know of a virtual register.
#[derive(Clone, Copy, Default)]
struct Notes {
    /// An error about its class or type has been reported; one is enough.
    excused: bool,
    /// The operand that first gave its type.
    typed_at: Span,
}

impl<'a> Resolver<'a> {
    pub(super) fn declare_virtuals(&mut self, root: Node) {
        for (position, item) in root.list("registers").enumerate() {
            let Some((number, id_span)) = id_of(item) else { continue };
            let id = self.numbered_virtual(number, id_span);
            let register = &mut self.virtuals.registers[id];
            if register.entry.is_some() {
                let first = register.name;
                self.report_redefinition(&format!("%{number}"), id_span, first);
                continue;
            }
            (register.entry, register.name) = (Some(position as u32), id_span);
            match item.get("class").filter(|class| class.is_verbatim()) {
                Some(class) => self.constrain(id, class.value_span()),
                None => self.virtuals.notes[id].excused = true,
            }
            // Most entries have only those two.
            if item.entries().nth(2).is_none() {
                continue;
            }
            if let Some(hint) = item.get("preferred-register").filter(|hint| !hint.value_span().is_empty()) {
                self.field(
                    hint,
                    &[ReferenceKind::PhysicalRegister, ReferenceKind::VirtualRegister],
                    "a register",
                );
                if matches!(self.virtuals.registers[id].constraint, Constraint::Bank(_) | Constraint::Generic)
                {
                    let message = "only a register with a class can have a preferred register";
                    self.diagnostics.push(Diagnostic::new(&CONFLICTING_CLASS, hint.span(), message));
                }
            }
            let known: &[_] =
                if self.subtarget.family() == Family::Amdgpu { &super::amdgpu::REGISTER_FLAGS } else { &[] };
            for flag in item.list("flags").filter(|flag| !known.contains(&&*flag.as_str())) {
                self.report_unknown(&UNKNOWN_NAME, "register flag", flag.value_span(), known.iter().copied());
            }
        }
    }

    pub(super) fn live_ins(&mut self, root: Node) -> Vec<(PhysReg, Option<VirtualId>)> {
        let live_in = |item: Node| {
            let receiver = item.get("virtual-reg").filter(|node| !node.value_span().is_empty());
            let receiver = receiver
                .map(|node| self.field(node, &[ReferenceKind::VirtualRegister], "a virtual register"));
            let receiver =
                if let Some(Referent::Register(register)) = receiver { register.as_virtual() } else { None };
            Some((self.physical_field(item.get("reg")?)?, receiver))
        };
        root.list("liveins").filter_map(live_in).collect()
    }

    pub(super) fn callee_saved(&mut self, root: Node) -> Option<Vec<PhysReg>> {
        Some(root.get("calleeSavedRegisters")?.items().filter_map(|item| self.physical_field(item)).collect())
    }

    pub(super) fn physical_field(&mut self, node: Node) -> Option<PhysReg> {
        match self.field(node, &[ReferenceKind::PhysicalRegister], "a physical register such as `$name`") {
            Referent::Register(register) => register.as_physical(),
            _ => None,
        }
    }

    /// `name` is without the `$`.
    pub(super) fn physical_register(&mut self, name: Span) -> Option<PhysReg> {
        let subtarget = self.subtarget;
        let register = self.recent_registers.find(self.text, name, |name| subtarget.register(name));
        if register.is_none() {
            let known = subtarget.registers().map(|register| subtarget.register_name(register));
            self.report_unknown(&UNKNOWN_REGISTER, "register", name, known.chain(["noreg"]));
        }
        register
    }

    /// `name` is with the `%`.
    #[inline]
    pub(super) fn virtual_register(&mut self, name: Span) -> VirtualId {
        match self.text[Span { start: name.start + 1, ..name }].parse() {
            Ok(number) => self.numbered_virtual(number, name),
            Err(_) => self.named_virtual(name),
        }
    }

    #[cold]
    fn named_virtual(&mut self, name: Span) -> VirtualId {
        let spelling = &self.text[name][1..];
        let next = self.virtuals.registers.next_idx();
        let id = *self.virtuals.by_name.entry(spelling).or_insert(next);
        if id == next {
            self.add_virtual(None, name);
            if spelling.starts_with(|first: char| first.is_ascii_digit()) {
                let message = format!("{spelling} is out of range for a 32-bit number");
                self.diagnostics.push(Diagnostic::new(&SYNTAX, name, message));
            }
        }
        id
    }

    #[inline]
    fn numbered_virtual(&mut self, number: u32, name: Span) -> VirtualId {
        let next = self.virtuals.registers.next_idx();
        let Virtuals { by_low_number, by_high_number, .. } = &mut self.virtuals;
        let slot = by_low_number.get_mut(number as usize);
        let id = *slot.unwrap_or_else(|| by_high_number.entry(number).or_default()).get_or_insert(next);
        if id == next {
            self.add_virtual(Some(number), name);
        }
        id
    }

    fn add_virtual(&mut self, number: Option<u32>, name: Span) {
        self.virtuals.notes.push(Notes::default());
        self.virtuals.registers.push(VirtualRegister {
            name,
            number,
            constraint: Constraint::Unknown,
            constraint_span: Span::default(),
            ty: None,
            entry: None,
            definition_count: 0,
            first_definition: None,
            in_broken_instruction: false,
        });
    }

    /// Takes in the class and the type that an operand writes.
    pub(super) fn annotate(&mut self, id: VirtualId, operand: &RegisterOperand, span: Span) {
        if !operand.class.is_empty() {
            self.constrain(id, operand.class);
        }
        let register = &self.virtuals.registers[id];
        if let Some(ty) = operand.ty {
            return self.set_type(id, ty, span);
        } else if !operand.flags.contains(RegisterFlags::DEF) {
            return;
        }
        if matches!(register.constraint, Constraint::Bank(_) | Constraint::Generic)
            && !register.in_broken_instruction
        {
            let message = format!(
                "`{}` is generic, so its definition needs a type such as `(s32)`",
                &self.text[operand.name]
            );
            self.report_once(id, Diagnostic::new(&MISSING_CLASS, span, message));
        }
    }

    fn constrain(&mut self, id: VirtualId, span: Span) {
        let (subtarget, name) = (self.subtarget, &self.text[span]);
        let register = &mut self.virtuals.registers[id];
        if register.constraint != Constraint::Unknown && &self.text[register.constraint_span] == name {
            return;
        }
        let class_or_bank = || {
            subtarget
                .class(name)
                .map(Constraint::Class)
                .or_else(|| subtarget.bank(name).map(Constraint::Bank))
        };
        let constraint =
            if name == "_" { Constraint::Generic } else { class_or_bank().unwrap_or(Constraint::Unknown) };
        if constraint == Constraint::Unknown {
            let classes = subtarget.classes().map(|class| subtarget.class_name(class));
            let known = classes.chain(subtarget.banks().map(|bank| subtarget.bank_name(bank)));
            self.virtuals.notes[id].excused = true;
            self.report_unknown(&UNKNOWN_CLASS, "register class or bank", span, known);
        } else if register.constraint == Constraint::Unknown {
            (register.constraint, register.constraint_span) = (constraint, span);
        } else if register.constraint != constraint {
            let first = register.constraint_span;
            let earlier = &self.text[first];
            let message =
                format!("`{}` is already `{earlier}`, so it cannot be `{name}`", self.virtual_name(id));
            let diagnostic = Diagnostic::new(&CONFLICTING_CLASS, span, message)
                .related(first, format!("made `{earlier}` here"))
                .possible_fix(format!("Change to `{earlier}`"), TextEdit::replace(span, earlier));
            self.report_once(id, diagnostic);
        }
    }

    fn set_type(&mut self, id: VirtualId, ty: Type, span: Span) {
        match self.virtuals.registers[id].ty {
            None => (self.virtuals.registers[id].ty, self.virtuals.notes[id].typed_at) = (Some(ty), span),
            Some(earlier) if earlier != ty => {
                let message = format!(
                    "`{}` already has type `{earlier}`, so it cannot be `{ty}`",
                    self.virtual_name(id)
                );
                let first = self.virtuals.notes[id].typed_at;
                let diagnostic = Diagnostic::new(&CONFLICTING_CLASS, span, message);
                self.report_once(id, diagnostic.related(first, format!("made `{earlier}` here")));
            }
            Some(_) => {}
        }
    }

    fn report_once(&mut self, id: VirtualId, diagnostic: Diagnostic) {
        if !std::mem::replace(&mut self.virtuals.notes[id].excused, true) {
            self.diagnostics.push(diagnostic);
        }
    }

    fn virtual_name(&self, id: VirtualId) -> String {
        format!("%{}", self.text[self.virtuals.registers[id].name].trim_start_matches('%'))
    }

    pub(super) fn finish_virtuals(&mut self) -> IndexVec<VirtualId, VirtualRegister> {
        for id in self.virtuals.registers.indices() {
            if let Some(diagnostic) = self.final_error(id) {
                self.report_once(id, diagnostic);
            }
            let register = &mut self.virtuals.registers[id];
            // With no back end a bank is as unknown as a class, but a type still holds.
            if self.virtuals.notes[id].excused && !self.subtarget.is_generic() {
                (register.constraint, register.ty) = (Constraint::Unknown, None);
            }
        }
        std::mem::take(&mut self.virtuals.registers)
    }

    fn final_error(&self, id: VirtualId) -> Option<Diagnostic> {
        let register = &self.virtuals.registers[id];
        match register.constraint {
            Constraint::Class(class)
                if !self.subtarget.class_flags(class).contains(ClassFlags::ALLOCATABLE) =>
            {
                let class = self.subtarget.class_name(class);
                let message = format!("`{class}` is not allocatable, so no virtual register can have it");
                Some(Diagnostic::new(&CONFLICTING_CLASS, register.constraint_span, message))
            }
            Constraint::Unknown if !register.in_broken_instruction => Some(self.missing_class(id)),
            _ => None,
        }
    }

    fn missing_class(&self, id: VirtualId) -> Diagnostic {
        let (register, name) = (&self.virtuals.registers[id], self.virtual_name(id));
        let Some(definition) = register.first_definition.map(|id| self.body.operands[id].span) else {
            let diagnostic =
                Diagnostic::new(&MISSING_CLASS, register.name, format!("`{name}` is never defined"));
            if register.number.is_some() || self.diagnostics.len() > super::MOST_SEARCHES {
                return diagnostic;
            }
            if self.subtarget.register(&name[1..]).is_some() {
                let physical = format!("${}", &name[1..]);
                let title = format!("Change to the physical register `{physical}`");
                return diagnostic.possible_fix(title, TextEdit::replace(register.name, physical));
            }
            let is_defined =
                |&(_, &other): &(_, &VirtualId)| self.virtuals.registers[other].definition_count > 0;
            let others = self.virtuals.by_name.iter().filter(is_defined).map(|(name, _)| *name);
            return diagnostic.suggest(
                Span { start: register.name.start + 1, ..register.name },
                &name[1..],
                others,
            );
        };
        let diagnostic =
            Diagnostic::new(&MISSING_CLASS, definition, format!("`{name}` has no register class or bank"));
        match self.text[definition].find('(').filter(|_| register.ty.is_some()) {
            Some(length) => {
                let fix = TextEdit::insert(definition.start + length as u32, ":_");
                let instructions = &self.body.instructions.raw;
                let writer = &instructions[instructions.partition_point(|it| it.span.end < definition.end)];
                let opcode = &self.text[writer.opcode];
                let is_selected =
                    self.subtarget.opcode(opcode).is_some_and(|it| self.subtarget.standard(it).is_none())
                        && !opcode.starts_with("G_");
                if is_selected { diagnostic } else { diagnostic.fix("Add `:_`", fix) }
            }
            None => diagnostic,
        }
    }
}
