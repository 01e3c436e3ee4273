//! What each reference names: in the function, in the IR module or in the back end.

use mir_syntax::body::{Reference, ReferenceKind};
use mir_syntax::ir::{Global, LocalKind, Name, unescape};
use mir_syntax::yaml::Node;
use mir_syntax::{Diagnostic, Span, TextEdit};
use mir_target::{NamedValue, SubRegIndex};

use super::{Referents, Resolver};
use crate::codes::{UNDEFINED_REFERENCE, UNKNOWN_NAME, UNKNOWN_REGISTER, UNKNOWN_SUBREGISTER};
use crate::{Referent, Register};

const MOST_SEARCHED_GLOBALS: usize = 1000;

impl<'a> Resolver<'a> {
    pub(super) fn check_function_name(&mut self, root: Node) {
        let (Some(module), Some(node), None) = (&self.context.module, root.get("name"), self.ir) else {
            return;
        };
        let message = format!("the IR module has no function `{}`", self.name);
        // Each function of a file may be missing, and each would search all the others.
        let searched = module.globals().take(MOST_SEARCHED_GLOBALS);
        let names: Vec<_> = searched.filter(|global| global.is_function()).map(Global::name).collect();
        let diagnostic = Diagnostic::new(&UNDEFINED_REFERENCE, node.value_span(), message);
        self.diagnostics.push(diagnostic.suggest(
            node.value_span(),
            self.name,
            names.iter().map(|name| &**name),
        ));
    }

    pub(super) fn references(&mut self) -> Referents {
        let references = &self.body.references;
        let previous = std::iter::once(None).chain(references.iter().copied().map(Some));
        references
            .iter()
            .zip(previous)
            .map(|(&reference, previous)| self.resolve(reference, previous))
            .collect()
    }

    pub(super) fn resolve(&mut self, reference: Reference, previous: Option<Reference>) -> Referent {
        use ReferenceKind as Of;
        if let Some(referent) = self.is_dump.then(|| self.resolve_in_dump(reference)).flatten() {
            return referent;
        }
        let subtarget = self.subtarget;
        let referent = match reference.kind {
            Of::Block => self.numbered(reference, "the function has no block"),
            Of::Stack => self.numbered(reference, "`stack:` has no entry for"),
            Of::FixedStack => self.numbered(reference, "`fixedStack:` has no entry for"),
            Of::Constant => self.numbered(reference, "`constants:` has no entry for"),
            Of::JumpTable => self.numbered(reference, "`jumpTable:` has no entry for"),
            Of::Global => self.global(reference),
            Of::IrValue | Of::IrBlock => self.local(reference, self.ir),
            Of::AddressedIrBlock => {
                self.local(reference, previous.and_then(|function| self.find_global(function)))
            }
            Of::Metadata => self.metadata(reference),
            Of::IrConstant | Of::InlineExpression | Of::InlineLocation => Some(Referent::Implied),
            Of::SubregisterIndex => self.subregister_index(reference.name).map(Referent::SubregisterIndex),
            Of::RegisterMask => self.register_mask(reference),
            Of::Intrinsic => self.intrinsic(reference),
            Of::TargetIndex => self.target_value(reference, "target index", subtarget.target_indices(), &[]),
            Of::MemoryFlag => self.target_value(reference, "memory flag", subtarget.memory_flags(), &[]),
            Of::TargetFlag => self.target_value(
                reference,
                "target flag",
                subtarget.direct_flags(),
                subtarget.bitmask_flags(),
            ),
            Of::PhysicalRegister | Of::CfiRegister => self.listed_register(reference),
            Of::VirtualRegister => {
                Some(Referent::Register(Register::Virtual(self.virtual_register(reference.span))))
            }
        };
        referent.unwrap_or(Referent::Unresolved)
    }

    fn numbered(&mut self, reference: Reference, lack: &str) -> Option<Referent> {
        let Some(&referent) = self.numbered.get(&(reference.kind, reference.number?)) else {
            // The block that is meant may be the one whose label cannot be read.
            let is_excused = reference.kind == ReferenceKind::Block && self.has_unnumbered_block;
            return if is_excused { None } else { self.report_undefined(reference, lack) };
        };
        if reference.name.is_empty() {
            return Some(referent);
        }
        let actual = match referent {
            Referent::Block(block) if self.body.blocks[block].broken => return Some(referent),
            Referent::Block(block) => {
                self.body.blocks[block].ir_block.map_or("", |id| &self.text[self.body.references[id].name])
            }
            Referent::Entry(position) => &self.tables.stack[position as usize].name,
            _ => "",
        };
        let written = &self.text[reference.name];
        if actual != written {
            let suffix = Span { start: reference.name.start - 1, ..reference.name };
            let numbered = &self.text[Span { end: suffix.start, ..reference.span }];
            let (message, right) = match actual {
                "" => (format!("`{numbered}` has no name, so it is not `{written}`"), String::new()),
                _ => (format!("`{numbered}` is named `{actual}`, not `{written}`"), format!(".{actual}")),
            };
            let diagnostic = Diagnostic::new(&UNDEFINED_REFERENCE, reference.span, message);
            let title = format!("Change to `{numbered}{right}`");
            self.diagnostics.push(diagnostic.possible_fix(title, TextEdit::replace(suffix, right)));
        }
        Some(referent)
    }

    fn find_global(&self, reference: Reference) -> Option<Global<'a>> {
        let name = unescape(&self.text[reference.name]);
        self.context.module.as_ref()?.global(Name::new(reference.number, &name))
    }

    fn global(&mut self, reference: Reference) -> Option<Referent> {
        if self.context.module.is_some() {
            let found = self.find_global(reference).map(|global| Referent::Ir(global.name_span()));
            // The IR reader declares and renames intrinsics by itself.
            let found = found.or(self.text[reference.name].starts_with("llvm.").then_some(Referent::Implied));
            return found.or_else(|| self.report_undefined(reference, "the IR module has no global"));
        }
        let name = unescape(&self.text[reference.name]);
        let position = |name: &str| self.context.functions.get(name);
        if name == self.name || position(&name).is_some_and(|used| Some(used) <= position(self.name)) {
            return Some(Referent::Implied);
        }
        self.report_undefined(reference, "the file has no IR module to declare")
    }

    fn local(&mut self, reference: Reference, function: Option<Global>) -> Option<Referent> {
        let name = unescape(&self.text[reference.name]);
        let wants_block = reference.kind != ReferenceKind::IrValue;
        if self.context.module.is_none() {
            // The function that llc makes up has one block.
            let found = (wants_block && name == "entry").then_some(Referent::Implied);
            return found.or_else(|| self.report_undefined(reference, "the file has no IR module to define"));
        }
        // Where the function is missing, that is the one error.
        let (function, name) = (function?, Name::new(reference.number, &name));
        if wants_block {
            let block = function.block(name).map(Referent::Ir);
            return block.or_else(|| self.report_undefined(reference, "the IR function has no block"));
        }
        match function.local(name).filter(|local| local.kind != LocalKind::Block) {
            Some(local) if local.never_pointer => self
                .report_undefined(reference, "a memory operand needs a pointer, and the IR has no pointer"),
            Some(local) => Some(Referent::Ir(local.span)),
            None => self.report_undefined(reference, "the IR function has no value"),
        }
    }

    fn metadata(&mut self, reference: Reference) -> Option<Referent> {
        let number = reference.number?;
        let in_module = self.context.module.as_ref().and_then(|module| module.metadata(number));
        (in_module.map(|node| Referent::Ir(node.span)))
            .or_else(|| self.tables.metadata.get(&number).copied().map(Referent::MachineMetadata))
            .or_else(|| self.report_undefined(reference, "there is no metadata node"))
    }

    #[cold]
    fn report_undefined(&mut self, reference: Reference, lack: &str) -> Option<Referent> {
        let written = &self.text[reference.span];
        match self.undefined.get(written) {
            Some(&first) => self.diagnostics[first].related.push((reference.span, "also used here".into())),
            None => {
                self.undefined.insert(written, self.diagnostics.len());
                let mut diagnostic =
                    Diagnostic::new(&UNDEFINED_REFERENCE, reference.span, format!("{lack} `{written}`"));
                if reference.span == reference.name {
                    let suffix = Span { start: reference.span.start - 1, ..reference.span };
                    diagnostic =
                        diagnostic.possible_fix("Remove the name from the label", TextEdit::delete(suffix));
                }
                self.diagnostics.push(diagnostic);
            }
        }
        None
    }

    pub(super) fn subregister_index(&mut self, name: Span) -> Option<SubRegIndex> {
        let subtarget = self.subtarget;
        let index = subtarget.sub_reg_index(&self.text[name]).filter(|index| !index.is_none());
        if index.is_none() {
            let known = subtarget.sub_reg_indices().map(|index| subtarget.sub_reg_index_name(index));
            self.report_unknown(&UNKNOWN_SUBREGISTER, "subregister index", name, known);
        }
        index
    }

    fn register_mask(&mut self, reference: Reference) -> Option<Referent> {
        let (subtarget, name) = (self.subtarget, &self.text[reference.name]);
        let mask = subtarget.register_mask(name);
        if mask.is_none() && subtarget.register(name).is_some() {
            let diagnostic =
                Diagnostic::new(&UNKNOWN_NAME, reference.span, format!("a register is written `${name}`"));
            self.diagnostics.push(diagnostic.fix("Add `$`", TextEdit::insert(reference.span.start, "$")));
        } else if mask.is_none() {
            let known = subtarget.register_masks().map(|mask| subtarget.register_mask_name(mask));
            self.report_unknown(&UNKNOWN_NAME, "register mask or other operand", reference.name, known);
        }
        mask.map(Referent::RegisterMask)
    }

    fn intrinsic(&mut self, reference: Reference) -> Option<Referent> {
        let (release, name) = (self.context.release, &self.text[reference.name]);
        let intrinsic = release.intrinsic(name);
        if intrinsic.is_none() {
            let known = release.intrinsics().map(|intrinsic| release.intrinsic_name(intrinsic));
            let diagnostic =
                Diagnostic::new(&UNKNOWN_NAME, reference.span, format!("LLVM has no intrinsic `{name}`"));
            let may_search = self.may_search(reference.name);
            self.diagnostics.push(diagnostic.suggest(reference.name, name, known.take_while(|_| may_search)));
        }
        intrinsic.map(Referent::Intrinsic)
    }

    fn target_value(
        &mut self,
        reference: Reference,
        what: &str,
        some: &[NamedValue],
        more: &[NamedValue],
    ) -> Option<Referent> {
        let known = some.iter().chain(more);
        let found = known.clone().find(|known| known.name == self.text[reference.name]);
        if found.is_none() {
            self.report_unknown(&UNKNOWN_NAME, what, reference.name, known.map(|known| known.name.as_str()));
        }
        found.map(|known| Referent::TargetValue(known.value))
    }

    fn listed_register(&mut self, reference: Reference) -> Option<Referent> {
        let register = self.physical_register(reference.name)?;
        if reference.kind == ReferenceKind::CfiRegister && !self.subtarget.has_dwarf_number(register) {
            let message =
                format!("`{}` has no DWARF number, so CFI cannot name it", &self.text[reference.span]);
            self.diagnostics.push(Diagnostic::new(&UNKNOWN_REGISTER, reference.span, message));
        }
        Some(Referent::Register(Register::Physical(register)))
    }
}
