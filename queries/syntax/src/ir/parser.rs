//! Finds the module's top-level declarations.

use std::sync::OnceLock;

use super::lexer::{Lexer, Token, unescape};
use super::{Attribute, GlobalData, GlobalKind, MetadataData, Module, Name};
use crate::{Diagnostic, Span, codes};

const KEYWORDS: [&str; 8] = [
    "define",
    "declare",
    "attributes",
    "target",
    "source_filename",
    "module",
    "uselistorder",
    "uselistorder_bb",
];

pub(super) fn parse(lexer: Lexer, module: &mut Module, diagnostics: &mut Vec<Diagnostic>) {
    let mut parser = Parser { lexer, module, diagnostics };
    while parser.lexer.token != Token::End {
        parser.declaration();
    }
    if let Some(span) = parser.lexer.unclosed {
        let message = format!("this `{}` is never closed", &parser.lexer.text[span]);
        diagnostics.push(Diagnostic::new(&codes::INVALID_IR, span, message));
    }
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    module: &'a mut Module,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Parser<'_> {
    fn declaration(&mut self) {
        if !self.at_declaration() {
            let (span, word) = (self.lexer.span, self.lexer.written());
            if self.lexer.unclosed.is_none() {
                let found = Diagnostic::new(
                    &codes::INVALID_IR,
                    span,
                    format!("no IR declaration starts with `{word}`"),
                );
                self.diagnostics.push(found.suggest(span, word, KEYWORDS));
            }
            return self.skip_declaration();
        }
        let (token, word) = (self.lexer.token, self.lexer.word());
        let first = self.lexer.advance();
        match (token, word) {
            (_, "define" | "declare") => return self.function(first, word == "define"),
            (Token::Name(b'@'), _) => return self.variable(first),
            (Token::Name(b'!'), _) => self.metadata(first),
            (_, "attributes") => self.attribute_group(),
            (_, "target") => return self.target(),
            _ => {}
        }
        self.skip_declaration();
    }

    /// Whether a declaration starts at the cursor, or the module ends.
    fn at_declaration(&self) -> bool {
        match self.lexer.token {
            Token::End => true,
            // `target("name")` is a type.
            Token::Word => KEYWORDS.contains(&self.lexer.word()) && !self.lexer.is_followed_by(b'('),
            Token::Name(sigil) => sigil != b'#' && self.lexer.is_followed_by(b'='),
            _ => false,
        }
    }

    fn skip_declaration(&mut self) {
        while !self.at_declaration() {
            self.lexer.skip_tree();
        }
    }

    fn target(&mut self) {
        let property = self.lexer.advance();
        self.lexer.advance();
        if self.lexer.token != Token::String {
            return self.skip_declaration();
        }
        let value = Some(self.string());
        match &self.lexer.text[property] {
            "triple" => self.module.triple = value,
            "datalayout" => self.module.datalayout = value,
            _ => {}
        }
    }

    fn variable(&mut self, name: Span) {
        let mut global = new_global(GlobalKind::Variable, name, true);
        // An `addrspace` after the keyword belongs to the type.
        let mut before_type = true;
        while !self.at_declaration() {
            let word = self.lexer.word();
            self.lexer.skip_tree();
            match word {
                "external" | "extern_weak" => global.is_definition = false,
                "addrspace" if before_type => global.address_space = self.address_space(),
                "global" | "constant" => before_type = false,
                "alias" | "ifunc" => (global.kind, before_type) = (GlobalKind::Alias, false),
                "align" => global.alignment = self.lexer.word().parse().ok(),
                _ => {}
            }
        }
        global.header.end = self.lexer.previous_end;
        self.add(global);
    }

    fn function(&mut self, keyword: Span, is_definition: bool) {
        while !self.at_declaration() && self.lexer.token != Token::Name(b'@') {
            self.lexer.skip_tree();
        }
        if self.at_declaration() || !self.lexer.is_followed_by(b'(') {
            let message = "expected the function's `@name` and its parameters";
            self.diagnostics.push(Diagnostic::new(&codes::INVALID_IR, keyword, message));
            return self.skip_declaration();
        }
        let mut global = new_global(GlobalKind::Function, self.lexer.advance(), is_definition);
        global.parameters = self.lexer.skip_brackets();
        global.header = keyword.cover(Span::at(self.lexer.previous_end));
        // Braces after these words may be data; the body is then the last pair.
        let mut has_data = false;
        let mut has_body = false;
        while !self.at_declaration() {
            match (self.lexer.token, self.lexer.word()) {
                (Token::Punctuation(b'{'), _) => {
                    global.body = self.lexer.skip_brackets();
                    has_body = true;
                    if has_data || self.lexer.unclosed.is_some() {
                        continue;
                    }
                    break;
                }
                (_, "prefix" | "prologue" | "personality") | (Token::Name(b'!'), _) => {
                    has_data = true;
                    self.lexer.advance();
                }
                _ if has_data => _ = self.lexer.skip_tree(),
                (Token::Name(b'#'), _) => global.groups.extend(self.number()),
                (_, "addrspace") => {
                    self.lexer.advance();
                    global.address_space = self.address_space();
                }
                _ => global.attributes.push(self.attribute()),
            }
            if !has_body {
                global.header.end = self.lexer.previous_end;
            }
        }
        if is_definition && !has_body && self.lexer.unclosed.is_none() {
            let message = "this function needs a body in `{ }`, or `declare` in place of `define`";
            self.diagnostics.push(Diagnostic::new(&codes::INVALID_IR, global.name, message));
        }
        let text = self.lexer.text;
        let alignment = global.attributes.iter().find(|attribute| &text[attribute.name] == "align");
        global.alignment = alignment.and_then(|attribute| text[attribute.value].parse().ok());
        self.add(global);
    }

    fn add(&mut self, global: GlobalData) {
        let written = &self.lexer.text[global.name];
        let unquoted = unescape(&written[1..]);
        let name = match written[1..].parse() {
            Ok(number) => Name::Numbered(number),
            Err(_) if unquoted.is_empty() => Name::Numbered(self.module.names.numbered.len() as u32),
            Err(_) => Name::Named(&unquoted),
        };
        if let Some(first) = self.module.names.insert(name, self.module.globals.len()) {
            self.redefinition(global.name, self.module.globals[first].name);
        }
        self.module.globals.push(global);
    }

    fn redefinition(&mut self, name: Span, first: Span) {
        let message = format!("`{}` is declared twice", &self.lexer.text[name]);
        self.diagnostics
            .push(Diagnostic::new(&codes::INVALID_IR, name, message).related(first, "first declared here"));
    }

    fn metadata(&mut self, name: Span) {
        let Ok(number) = self.lexer.text[name][1..].parse() else { return };
        self.lexer.advance();
        if self.lexer.word() == "distinct" {
            self.lexer.advance();
        }
        if self.lexer.token != Token::Name(b'!') {
            return;
        }
        let kind = self.lexer.advance();
        let operands =
            if self.lexer.at(b'(') || self.lexer.at(b'{') { self.lexer.skip_brackets() } else { return };
        let span = name.cover(Span::at(self.lexer.previous_end));
        let node = MetadataData { span, kind: Span { start: kind.start + 1, ..kind }, operands };
        if let Some(first) = self.module.metadata.insert(number, node) {
            self.redefinition(name, first.span);
        }
    }

    fn attribute_group(&mut self) {
        if self.lexer.token != Token::Name(b'#') {
            return;
        }
        let Some(number) = self.number() else { return };
        while self.lexer.at(b'=') || self.lexer.at(b'{') {
            self.lexer.advance();
        }
        while !self.lexer.at(b'}') && !self.at_declaration() {
            let attribute = self.attribute();
            self.module.attribute_groups.entry(number).or_default().push(attribute);
        }
    }

    fn attribute(&mut self) -> Attribute {
        let (start, word) = (self.lexer.span, self.lexer.word());
        let name = self.string();
        let value = if self.lexer.at(b'(') {
            self.lexer.skip_brackets()
        } else if self.lexer.at(b'=') {
            self.lexer.advance();
            self.string()
        } else if matches!(word, "align" | "section" | "partition" | "gc") {
            self.string()
        } else {
            Span::at(name.end)
        };
        Attribute { span: start.cover(Span::at(self.lexer.previous_end)), name, value }
    }

    /// Takes a token, without its quotes if it has them.
    fn string(&mut self) -> Span {
        let written = self.lexer.written();
        let quoted = u32::from(written.len() > 1 && written.starts_with('"') && written.ends_with('"'));
        let span = self.lexer.advance();
        Span { start: span.start + quoted, end: span.end - quoted }
    }

    /// Takes a name such as `#0`.
    fn number(&mut self) -> Option<u32> {
        self.lexer.text[self.lexer.advance()][1..].parse().ok()
    }

    fn address_space(&mut self) -> u32 {
        if !self.lexer.at(b'(') {
            return 0;
        }
        self.lexer.text[self.lexer.skip_brackets()].trim().parse().unwrap_or(0)
    }
}

fn new_global(kind: GlobalKind, name: Span, is_definition: bool) -> GlobalData {
    GlobalData {
        kind,
        name,
        header: name,
        is_definition,
        alignment: None,
        address_space: 0,
        attributes: Vec::new(),
        groups: Vec::new(),
        parameters: Span::default(),
        body: Span::default(),
        labels: OnceLock::new(),
        locals: OnceLock::new(),
    }
}
