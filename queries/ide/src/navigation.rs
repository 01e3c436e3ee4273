//! Definitions, references and highlights.

mod physical;

use std::borrow::Cow;

use mir_machine::{Function, Occurrence, Role, Source, Symbol};
use mir_syntax::Span;
use mir_syntax::ir::{self, Global, Mention, Module, Name};
use mir_syntax::lines::{line_end, line_start};
use mir_syntax::stream::DocumentKind;

use crate::{Located, Snapshot};

/// A place in the file that names something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub span: Span,
    pub role: Role,
}

/// What a cursor is on.
pub(crate) struct Subject<'a> {
    /// Its span counts from the start of the file.
    pub occurrence: Occurrence,
    /// `None` in the IR module.
    pub function: Option<Located<'a>>,
}

/// Something that the IR module defines.
pub(crate) struct IrName<'m> {
    pub sigil: u8,
    pub name: Cow<'m, str>,
    /// Its name where it is defined.
    pub definition: Span,
    /// The function that it is local to.
    pub scope: Option<Global<'m>>,
}

impl Snapshot {
    /// For a register, the definitions that reach the cursor.
    pub fn definitions(&self, offset: u32) -> Vec<Span> {
        let Some(Subject { occurrence, function }) = self.subject(offset) else { return Vec::new() };
        let mut spans = match (occurrence.symbol, function) {
            (Symbol::Ir(definition), _) => Vec::from_iter(self.ir_definition(definition, occurrence)),
            (Symbol::Function(position), _) => {
                Vec::from_iter(self.function_names().nth(position).map(|it| it.1))
            }
            (_, Some(at)) => local_definitions(&at.function, occurrence)
                .into_iter()
                .map(|span| span.shifted(at.start))
                .collect(),
            (_, None) => Vec::new(),
        };
        spans.sort_unstable();
        spans.dedup();
        spans
    }

    /// The `.td` file and the line, from 1, that define the opcode at the cursor, if the target was imported
    /// with its sources.
    pub fn opcode_source(&self, offset: u32) -> Option<(&'static str, u32)> {
        let at = self.function_at(offset)?;
        let offset = offset - at.start;
        at.function
            .instruction_at(offset)
            .filter(|it| it.syntax().opcode.touches(offset))?
            .desc()?
            .definition()
    }

    /// In the order of the text. For a physical register, those that share the value at the cursor.
    pub fn references(&self, offset: u32) -> Vec<Usage> {
        self.subject(offset).map_or_else(Vec::new, |subject| self.usages(&subject, true))
    }

    /// The references that lie in the cursor's own function or module.
    pub fn highlights(&self, offset: u32) -> Vec<Usage> {
        self.subject(offset).map_or_else(Vec::new, |subject| self.usages(&subject, false))
    }

    pub(crate) fn subject(&self, offset: u32) -> Option<Subject<'_>> {
        if let Some(at) = self.function_at(offset) {
            let found = at.function.occurrence_at(offset - at.start)?;
            let occurrence = Occurrence { span: found.span.shifted(at.start), ..found };
            return Some(Subject { occurrence, function: Some(at) });
        }
        let (start, module) = self.module()?;
        let (text, offset) = (module.text(), offset.checked_sub(start)?);
        text.get(offset as usize..)?;
        let line = Span::new(line_start(text, offset as usize), line_end(text, offset as usize));
        let mention = ir::mentions(text, line).find(|mention| mention.span.touches(offset))?;
        let definition = resolve(module, &mention)?;
        let role = if definition == mention.span.start { Role::Declaration } else { Role::Read };
        let (symbol, span) = (Symbol::Ir(definition), mention.span.shifted(start));
        Some(Subject { occurrence: Occurrence { symbol, role, span, operand: None }, function: None })
    }

    pub(crate) fn usages(&self, subject: &Subject, is_file_wide: bool) -> Vec<Usage> {
        let symbol = subject.occurrence.symbol;
        let mut usages = Vec::new();
        let mut search = |at: &Located| {
            let found = local_occurrences(&at.function, subject.occurrence).into_iter();
            usages.extend(found.map(|it| Usage { span: it.span.shifted(at.start), role: it.role }));
        };
        match self.spelling_elsewhere(symbol).filter(|_| is_file_wide) {
            Some(spelling) => self.functions_holding(&spelling).for_each(|at| search(&at)),
            None => subject.function.iter().for_each(search),
        }
        if let (Symbol::Ir(definition), true) = (symbol, is_file_wide || subject.function.is_none()) {
            usages.extend(self.module_usages(definition).into_iter().flatten());
        }
        usages.sort_by_key(|usage| usage.span);
        usages.dedup_by_key(|usage| usage.span);
        usages
    }

    /// The IR module and the offset of its document.
    pub(crate) fn module(&self) -> Option<(u32, &Module)> {
        let document =
            self.text().documents().iter().find(|document| document.kind != DocumentKind::Comments)?;
        Some((document.start, self.summary().module.as_deref()?))
    }

    /// Each machine function's name, and where it is written.
    pub fn function_names(&self) -> impl Iterator<Item = (&str, Span)> {
        crate::findings::function_names(self.parts().into_iter())
    }

    /// From an IR function's own name, this leads on to its machine function.
    fn ir_definition(&self, definition: u32, from: Occurrence) -> Option<Span> {
        let (start, module) = self.module()?;
        let name = ir_name(module, definition)?;
        let span = name.definition.shifted(start);
        let is_named = |(other, _): &(&str, Span)| name.sigil == b'@' && *other == name.name;
        let machine = (span == from.span).then(|| self.function_names().find(is_named)).flatten();
        Some(machine.map_or(span, |(_, span)| span))
    }

    /// Text that every function holds which names `symbol`; `None` if only one function can name it.
    fn spelling_elsewhere(&self, symbol: Symbol) -> Option<String> {
        let name = match symbol {
            Symbol::Function(position) => self.function_names().nth(position)?.0.into(),
            Symbol::Ir(definition) => {
                let name = ir_name(self.module()?.1, definition)?;
                name.scope.map_or(name.name, Global::name)
            }
            _ => return None,
        };
        // The rest of a name may be written with escapes.
        Some(
            name.chars()
                .take_while(|letter| letter.is_ascii_alphanumeric() || "_.".contains(*letter))
                .collect(),
        )
    }

    fn functions_holding<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Located<'a>> {
        let finder = memchr::memmem::Finder::new(text);
        let documents = self.text().documents().iter();
        let holders = documents.filter(move |document| finder.find(document.text.as_bytes()).is_some());
        holders.filter_map(|document| self.function_at(document.start))
    }

    fn module_usages(&self, definition: u32) -> Option<impl Iterator<Item = Usage>> {
        let (start, module) = self.module()?;
        let name = ir_name(module, definition)?;
        let scope = name.scope.map_or(Span::new(0, module.text().len()), Global::full_span);
        let mentions = ir::mentions(module.text(), scope)
            .filter(move |it| it.sigil == name.sigil && it.name == name.name);
        Some(mentions.map(move |mention| {
            let role = if mention.span.start == definition { Role::Declaration } else { Role::Read };
            Usage { span: mention.span.shifted(start), role }
        }))
    }
}

fn local_definitions(function: &Function, occurrence: Occurrence) -> Vec<Span> {
    let operand = occurrence.operand.map(|id| function.operand(id));
    let declarations = || function.field_occurrences().into_iter().filter(|it| it.role == Role::Declaration);
    let declared = || declarations().filter(|it| it.symbol == occurrence.symbol).map(|it| it.span).collect();
    match (occurrence.symbol, operand) {
        (_, Some(operand)) if operand.is_def() => vec![operand.name_span()],
        (Symbol::Physical(_), Some(operand)) => physical::definitions(operand),
        (Symbol::Physical(_), None) => Vec::new(),
        (Symbol::Virtual(id), _) if function.virtuals[id].definition_count == 0 => declared(),
        (Symbol::Virtual(id), _) => {
            let is_ambiguous = function.virtuals[id].definition_count > 1;
            let origins = operand.filter(|_| is_ambiguous).map(|it| function.reaching().origins(it.id));
            let reaching = origins.into_iter().flatten().filter_map(|source| match source {
                Source::Definition(id) => Some(function.operand(id).name_span()),
                _ => None,
            });
            let reaching: Vec<_> = reaching.collect();
            if reaching.is_empty() {
                function.definitions(id).map(|it| it.name_span()).collect()
            } else {
                reaching
            }
        }
        (Symbol::Block(id), _) => vec![function.body.blocks[id].label],
        _ => declared(),
    }
}

fn local_occurrences(function: &Function, of: Occurrence) -> Vec<Occurrence> {
    let is_same = |occurrence: &Occurrence| occurrence.symbol == of.symbol;
    match of.symbol {
        Symbol::Physical(register) => physical::occurrences(function, register, of.operand),
        Symbol::Virtual(id) => {
            let in_body = function.mentions(id).filter_map(|operand| operand.occurrence());
            function.field_occurrences().into_iter().filter(is_same).chain(in_body).collect()
        }
        _ => function.occurrences().filter(is_same).collect(),
    }
}

/// The offset of the definition of what the module mentions.
fn resolve(module: &Module, mention: &Mention) -> Option<u32> {
    let number = mention.name.parse().ok();
    let name = Name::new(number, &mention.name);
    Some(match mention.sigil {
        b'@' => module.global(name)?.name_span().start,
        b'!' => module.metadata(number?)?.span.start,
        _ => function_around(module, mention.span.start)?.local(name)?.span.start,
    })
}

/// What is defined at an offset of the module.
pub(crate) fn ir_name(module: &Module, definition: u32) -> Option<IrName<'_>> {
    let text = module.text();
    let line = Span::new(definition as usize, line_end(text, definition as usize));
    let scope = || function_around(module, definition);
    Some(match ir::mentions(text, line).next().filter(|mention| mention.span.start == definition) {
        Some(Mention { sigil, name, span }) => {
            IrName { sigil, name, definition: span, scope: if sigil == b'%' { scope() } else { None } }
        }
        // An entry block need not have a label.
        None => IrName { sigil: b'%', name: "".into(), definition: Span::at(definition), scope: scope() },
    })
}

fn function_around(module: &Module, offset: u32) -> Option<Global<'_>> {
    module.globals().find(|global| global.is_function() && global.full_span().touches(offset))
}
