//! Renames virtual registers, blocks, stack objects, functions and other names of the IR.
//!
//! A block or a stack object has a number of its own and a name that belongs to the IR; either can change.

use mir_machine::{Function, Role, Symbol, VirtualId};
use mir_rewrite::cleanup::{inline_class, remove_nodes};
use mir_syntax::body::ReferenceKind;
use mir_syntax::ir::{self, Name};
use mir_syntax::{Span, TextEdit};

use crate::navigation::{Subject, ir_name};
use crate::{Located, Snapshot};

const SIGILS: [&str; 11] = [
    "%bb.",
    "bb.",
    "%stack.",
    "%fixed-stack.",
    "%const.",
    "%jump-table.",
    "%ir-block.",
    "%ir.",
    "%",
    "@",
    "!",
];

/// The edits, or the reason for refusing.
type Renaming = Result<Vec<TextEdit>, String>;

impl Snapshot {
    /// The part of the name at the cursor that a renaming replaces.
    pub fn renamable(&self, offset: u32) -> Result<Span, String> {
        Ok(self.without_sigil(self.subject_to_rename(offset)?.occurrence.span))
    }

    /// `new` may be written with its sigil.
    pub fn rename(&self, offset: u32, new: &str) -> Renaming {
        let subject = self.subject_to_rename(offset)?;
        let new = strip_sigil(new.trim());
        let mut edits = match (subject.occurrence.symbol, &subject.function) {
            (Symbol::Virtual(id), Some(at)) => self.rename_register(&subject, at, id, new)?,
            (Symbol::Block(_) | Symbol::Entry(..), Some(at)) => self.rename_numbered(&subject, at, new)?,
            _ => self.rename_ir(&subject, new)?,
        };
        edits.retain(|edit| self.text().lines().slice(edit.span) != edit.text);
        edits.sort_by_key(|edit| edit.span);
        Ok(edits)
    }

    fn subject_to_rename(&self, offset: u32) -> Result<Subject<'_>, String> {
        if self.text().dump().is_some() {
            return Err("nothing is renamed in a pass dump".into());
        }
        let subject = self.subject(offset).ok_or("there is nothing to rename here")?;
        let written = self.text().lines().slice(subject.occurrence.span);
        match subject.occurrence.symbol {
            Symbol::Physical(_) => Err(format!("`{written}` is a physical register, which the target names")),
            Symbol::Ir(_) | Symbol::MachineMetadata(_) if is_number(strip_sigil(&written)) => {
                Err(format!("`{written}` has no name; the IR numbers it"))
            }
            _ => Ok(subject),
        }
    }

    fn rename_register(&self, subject: &Subject, at: &Located, id: VirtualId, new: &str) -> Renaming {
        let function = &at.function;
        let number = is_number(new).then(|| parse_number(new)).transpose()?;
        if number.is_none() && !is_register_name(new) {
            return Err(format!(
                "`%{new}` is no register name: use a number, or a letter and then letters, digits, `_` and `-`"
            ));
        }
        let is_taken = |other: VirtualId| match number {
            Some(_) => function.virtuals[other].number == number,
            None => function.text[function.virtuals[other].name].strip_prefix('%') == Some(new),
        };
        if function.virtuals.indices().any(|other| other != id && is_taken(other)) {
            return Err(format!("`{}` already has a `%{new}`", function.name));
        }
        let usages = self.usages(subject, false).into_iter();
        let usages = usages.filter(|usage| number.is_some() || usage.role != Role::Declaration);
        let mut edits: Vec<_> =
            usages.map(|usage| TextEdit::replace(self.without_sigil(usage.span), new)).collect();
        if number.is_none() {
            let moved = leave_fields(function, id)?.into_iter();
            edits.extend(moved.map(|edit| edit.shifted(at.start)));
        }
        Ok(edits)
    }

    /// `new` is `3`, `loop` or `3.loop`.
    fn rename_numbered(&self, subject: &Subject, at: &Located, new: &str) -> Renaming {
        let (function, symbol) = (&at.function, subject.occurrence.symbol);
        let (number, name) = match new.split_once('.').unwrap_or((new, "")) {
            (number, name) if is_number(number) => (Some(parse_number(number)?), name),
            _ => (None, new),
        };
        let mut edits = Vec::new();
        if let Some(number) = number {
            if holder_of_number(function, symbol, number).is_some_and(|holder| holder != symbol) {
                return Err(format!("in `{}`, the number {number} is taken", function.name));
            }
            let occurrences = function.occurrences().filter(|occurrence| occurrence.symbol == symbol);
            let digits = occurrences.map(|occurrence| occurrence.digits(&function.text).shifted(at.start));
            edits.extend(digits.map(|digits| TextEdit::replace(digits, number.to_string())));
        }
        if number.is_none() || !name.is_empty() {
            let place = ir_name_span(function, symbol).map(|span| span.start + at.start + 1);
            let named = place.and_then(|place| self.ir_subject(at, place));
            let lack =
                "only a block or stack object that is named in the IR module can have a name; give a number";
            edits.extend(self.rename_ir(&named.ok_or(lack)?, name)?);
        }
        Ok(edits)
    }

    /// The name of the IR at `offset`, even within a label.
    fn ir_subject(&self, at: &Located, offset: u32) -> Option<Subject<'_>> {
        let is_here = |it: &mir_machine::Occurrence| {
            matches!(it.symbol, Symbol::Ir(_)) && it.span.touches(offset - at.start)
        };
        let occurrence = at.function.occurrences().find(is_here)?;
        Some(Subject { occurrence, function: self.function_at(offset) })
    }

    fn rename_ir(&self, subject: &Subject, new: &str) -> Renaming {
        if !is_ir_name(new) {
            return Err(format!(
                "`{new}` is no plain name: use a letter and then letters, digits, `_`, `.` and `-`"
            ));
        }
        let old = match subject.occurrence.symbol {
            Symbol::Ir(definition) => self.check_ir_name(definition, new)?,
            Symbol::Function(position) => {
                self.function_names().nth(position).map(|(name, _)| name.to_owned())
            }
            _ => None,
        };
        if old.as_ref().is_some_and(|old| old != new) && self.function_names().any(|(name, _)| name == new) {
            return Err(format!("the file already has a function `{new}`"));
        }
        let usages = self.usages(subject, true);
        let mut spans: Vec<_> = usages.iter().map(|usage| self.without_sigil(usage.span)).collect();
        match old {
            Some(function) => spans.extend(self.check_labels(&function)),
            None => spans.extend(usages.iter().flat_map(|usage| self.repeated_names(usage.span))),
        }
        Ok(spans.into_iter().map(|span| TextEdit::replace(span, new)).collect())
    }

    /// Returns the old name if it is a global's.
    fn check_ir_name(&self, definition: u32, new: &str) -> Result<Option<String>, String> {
        let Some((module, old)) = self.module().and_then(|(_, it)| Some((it, ir_name(it, definition)?)))
        else {
            return Ok(None);
        };
        let text = module.text();
        let holder = match old.scope {
            Some(function) => function.local(Name::Named(new)).map(|local| local.span),
            None => module.global(Name::Named(new)).map(|global| global.name_span()),
        };
        if holder.is_some_and(|holder| holder.start != definition) {
            return Err(format!("the IR module already has a `{}{new}`", char::from(old.sigil)));
        }
        let Some(function) = old.scope else {
            let header = module.global(Name::Named(&old.name)).map_or("", |global| &text[global.span()]);
            if header.split([' ', ',']).any(|word| word == "comdat")
                || new.starts_with("llvm.")
                || old.name.starts_with("llvm.")
            {
                return Err(format!(
                    "the name of `@{}` has a meaning in the IR, as a comdat's or an intrinsic's",
                    old.name
                ));
            }
            return Ok(Some(old.name.into_owned()));
        };
        // In the IR's text, a type and another function's block are spelt like a local.
        let mentions = ir::mentions(text, Span::new(0, text.len()));
        let mut namesakes = mentions.filter(|mention| mention.sigil == b'%' && mention.name == old.name);
        let is_other = |span: Span| {
            let address = format!("blockaddress({},", &text[function.name_span()]);
            text[span.end as usize..].trim_start().starts_with("= type")
                || text[..span.start as usize].trim_end().ends_with(&address)
                    && !function.full_span().touches(span.start)
        };
        match namesakes.any(|mention| is_other(mention.span)) {
            true => {
                Err(format!("`%{}` is also used outside its function, as a type or an address", old.name))
            }
            false => Ok(None),
        }
    }

    /// Where `%bb.1.loop` and `%stack.0.x` repeat the name that a label or an entry has at `name`.
    fn repeated_names(&self, name: Span) -> Vec<Span> {
        let Some(at) = self.function_at(name.start) else { return Vec::new() };
        let function = &at.function;
        let blocks = function.body.blocks.indices().map(Symbol::Block);
        let objects = (0..function.tables.stack.len() as u32)
            .map(|position| Symbol::Entry(ReferenceKind::Stack, position));
        let is_owner =
            |&symbol: &Symbol| ir_name_span(function, symbol).is_some_and(|it| it.shifted(at.start) == name);
        let Some(owner) = blocks.chain(objects).find(is_owner) else { return Vec::new() };
        let reads = function.occurrences().filter(|it| it.symbol == owner && it.role == Role::Read);
        let names = reads.map(|it| Span { start: it.digits(&function.text).end + 1, end: it.span.end });
        names.filter(|name| name.start < name.end).map(|name| name.shifted(at.start)).collect()
    }

    /// The function's name in each `CHECK-LABEL: name: f`.
    fn check_labels(&self, function: &str) -> Vec<Span> {
        let mut spans = Vec::new();
        for document in self.text().documents() {
            for (found, keyword) in document.text.match_indices("-LABEL:") {
                let line =
                    &document.text[found + keyword.len()..mir_syntax::lines::line_end(&document.text, found)];
                let name = line.trim_start().strip_prefix("name:").unwrap_or(line).trim_start();
                let is_whole =
                    |rest: &str| rest.trim_start_matches(':').trim().is_empty() || rest.starts_with("{{");
                if name.strip_prefix(function).is_some_and(is_whole) {
                    let start = found + keyword.len() + line.len() - name.len();
                    spans.push(Span::new(start, start + function.len()).shifted(document.start));
                }
            }
        }
        spans
    }

    fn without_sigil(&self, span: Span) -> Span {
        let written = self.text().lines().slice(span);
        Span { start: span.end - strip_sigil(&written).len() as u32, ..span }
    }
}

/// Fields can refer to a register only by number, so a named one has to have its class in the body.
fn leave_fields(function: &Function, id: VirtualId) -> Renaming {
    let mut in_fields = function.field_occurrences().into_iter();
    if in_fields.any(|it| it.symbol == Symbol::Virtual(id) && it.role != Role::Declaration) {
        return Err("a field refers to this register, and fields take only numbers".into());
    }
    let entries =
        function.virtuals[id].entry.and_then(|at| function.root().list("registers").nth(at as usize));
    let Some(entry) = entries else { return Ok(Vec::new()) };
    let mut edits = inline_class(function, id, entry)
        .filter(|_| function.mentions(id).next().is_some())
        .ok_or("this register needs its entry in `registers:`, which takes only numbers")?;
    let is_entry = |node: mir_syntax::yaml::Node| node.key_span().is_empty() && node.span() == entry.span();
    edits.extend(remove_nodes(&function.text, function.root(), &is_entry));
    Ok(edits)
}

fn holder_of_number(function: &Function, like: Symbol, number: u32) -> Option<Symbol> {
    match like {
        Symbol::Entry(kind, _) => {
            let position = function.table(kind).iter().position(|entry| entry.id == number)?;
            Some(Symbol::Entry(kind, position as u32))
        }
        _ => function.body.blocks.position(|block| block.number == Some(number)).map(Symbol::Block),
    }
}

/// Where a label or an entry of `stack:` gives its name.
fn ir_name_span(function: &Function, symbol: Symbol) -> Option<Span> {
    let span = match symbol {
        Symbol::Block(id) => function.body.references[function.body.blocks[id].ir_block?].name,
        Symbol::Entry(ReferenceKind::Stack, position)
            if !function.tables.stack[position as usize].name.is_empty() =>
        {
            function.root().list("stack").nth(position as usize)?.get("name")?.value_span()
        }
        _ => return None,
    };
    (!span.is_empty()).then_some(span)
}

fn strip_sigil(name: &str) -> &str {
    SIGILS.iter().find_map(|sigil| name.strip_prefix(sigil)).unwrap_or(name)
}

fn is_number(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

/// llc keeps numbers in tables that set the highest ones aside.
fn parse_number(digits: &str) -> Result<u32, String> {
    digits.parse::<i32>().map(i32::cast_unsigned).map_err(|_| format!("{digits} is too large a number"))
}

/// With a subregister index after it, `%bb` would read as a block.
fn is_register_name(name: &str) -> bool {
    is_ir_name(name) && !name.contains('.') && name != "subreg" && !SIGILS.contains(&&*format!("%{name}."))
}

fn is_ir_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.-$".contains(letter))
}
