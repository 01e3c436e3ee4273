//! The lines of a body: labels, `successors:`, `liveins:` and bundle braces.

use super::lexer::{Fault, Kind};
use super::parser::{Parsed, Parser};
use super::{Block, BlockFlags, LiveIn, Reference, ReferenceKind, Successor};
use crate::codes::SYNTAX;
use crate::releases::Form;
use crate::{Diagnostic, Ids, Span, TextEdit};

impl Parser<'_> {
    pub(super) fn lines(&mut self) {
        loop {
            let start = self.token.span.start;
            match self.token.kind {
                Kind::End => return,
                Kind::Newline => {
                    self.bump();
                    continue;
                }
                Kind::Label | Kind::Bad(Fault::BlockNumber) if self.spelling().starts_with('b') => {
                    self.open_block(self.token.span);
                    self.header(Self::label);
                    self.block().header_end = self.previous_end;
                }
                Kind::Bad(Fault::Character) if self.spelling() == "#" => {
                    self.note(self.unexpected("an instruction"));
                    self.skip_line();
                    continue;
                }
                _ => self.line_in_block(),
            }
            let line = self.since(start);
            self.block().span.end = line.end;
        }
    }

    fn line_in_block(&mut self) {
        if self.body.blocks.is_empty() {
            let first = self.token.span;
            self.note(Diagnostic::new(&SYNTAX, first, "a body starts with a block label such as `bb.0:`"));
            self.open_block(Span::at(first.start));
            self.block().broken = true;
        }
        match self.word() {
            "successors" => self.header(Self::successors),
            "liveins" => self.header(Self::live_ins),
            _ if self.at(b'}') => {
                let brace = self.bump();
                if self.open_bundle.take().is_none() {
                    self.note(Diagnostic::new(&SYNTAX, brace, "this `}` closes no bundle"));
                }
            }
            _ if self.is_before_instructions() && self.misspelt_list() => {}
            _ => self.instruction(),
        }
    }

    pub(super) fn is_before_instructions(&mut self) -> bool {
        self.body.instructions.next_idx() == self.block().instructions.start
    }

    /// Reports and skips a line such as `livein: $r0`.
    fn misspelt_list(&mut self) -> bool {
        let (span, word) = (self.token.span, self.word());
        if word.is_empty() || !self.text[span.end as usize..].starts_with(':') {
            return false;
        }
        let found = Diagnostic::new(&SYNTAX, span, format!("a block has no list `{word}`"));
        let found = found.suggest(span, word, ["successors", "liveins"]);
        let is_misspelt = !found.fixes.is_empty();
        if is_misspelt {
            self.note(found);
            self.block().broken = true;
            self.skip_line();
        }
        is_misspelt
    }

    fn header(&mut self, rule: fn(&mut Self) -> Parsed) {
        if rule(self).is_err() {
            self.block().broken = true;
            self.skip_line();
        }
    }

    pub(super) fn block(&mut self) -> &mut Block {
        self.body.blocks.last_mut().expect("a block is opened before its first line")
    }

    pub(super) fn open_block(&mut self, label: Span) {
        self.close_block();
        self.body.blocks.push(Block {
            span: label,
            label,
            header_end: label.end,
            number: None,
            ir_block: None,
            flags: BlockFlags::empty(),
            call_frame_size: 0,
            successor_list: None,
            successors: Vec::new(),
            live_in_list: None,
            live_ins: Vec::new(),
            instructions: Ids::empty_at(self.body.instructions.next_idx()),
            broken: false,
        });
    }

    pub(super) fn close_block(&mut self) {
        if let Some(brace) = self.open_bundle.take() {
            self.note(Diagnostic::new(&SYNTAX, brace, "this bundle has no closing `}`"));
            self.block().broken = true;
        }
        if let Some(block) = self.body.blocks.last_mut() {
            block.instructions.end = self.body.instructions.next_idx();
        }
    }

    fn label(&mut self) -> Parsed {
        self.block().number = self.token_number()?;
        let (name, digits) = (self.token.name, self.token.number);
        self.expect_kind(Kind::Label, "a label")?;
        if let Some(diagnostic) = self.unreadable_block_name(digits) {
            return self.report(diagnostic);
        }
        if !name.is_empty() {
            let reference = Reference { kind: ReferenceKind::IrBlock, span: name, number: None, name };
            self.block().ir_block = Some(self.body.references.push(reference));
        }
        if self.at(b'(') {
            self.parenthesized(|parser| parser.list(Self::block_attribute))?;
        }
        self.expect(b':')
    }

    /// llc prints an IR block's name into the label as it is, but reads back only plain names.
    fn unreadable_block_name(&self, digits: Span) -> Option<Diagnostic> {
        let rest = self.text[digits.end as usize..].strip_prefix('.')?;
        if self.at(b':') || self.at_line_end() {
            return None;
        }
        let (name, _) = rest[..rest.find(['\n', '\r', ';']).unwrap_or(rest.len())].rsplit_once(':')?;
        if self.at(b'(') {
            let inside = rest[(self.token.span.end - digits.end) as usize - 1..].trim_start();
            if block_attributes().chain(["%ir-block."]).any(|keyword| inside.starts_with(keyword)) {
                return None;
            }
        }
        let span = Span::new(digits.end as usize, digits.end as usize + 1 + name.len());
        let message =
            format!("llc cannot read the block name `{name}`, though it prints it; the name is optional");
        let title = format!("Use a bare `bb.{}`", &self.text[digits]);
        Some(Diagnostic::new(&SYNTAX, span, message).possible_fix(title, TextEdit::delete(span)))
    }

    fn block_attribute(&mut self) -> Parsed {
        const IR_BLOCK: Kind = Kind::Reference(ReferenceKind::IrBlock);
        if self.token.kind == IR_BLOCK {
            self.block().ir_block = Some(self.reference(ReferenceKind::IrBlock)?);
        } else if let Some(flag) = BlockFlags::of_keyword(self.word()) {
            let keyword = self.bump();
            if flag == BlockFlags::SCOPE_ENTRY {
                self.meet(Form::ScopeEntry, keyword);
            }
            self.block().flags |= flag;
            if flag == BlockFlags::IR_ADDRESS_TAKEN {
                self.expect_reference(IR_BLOCK, ReferenceKind::IrBlock, "an `%ir-block.` reference")?;
            }
        } else if self.eat_word("align") {
            self.alignment()?;
        } else if self.eat_word("bbsections") {
            if !self.eat_word("Exception") && !self.eat_word("Cold") {
                self.integer::<u32>("a section number, `Exception` or `Cold`")?;
            }
        } else if self.eat_word("bb_id") {
            self.integer::<u32>("a block id")?;
            if self.token.kind == Kind::Integer {
                self.integer::<u32>("a clone id")?;
            }
        } else if self.eat_word("call-frame-size") {
            self.block().call_frame_size = self.integer::<u32>("a size in bytes")?.into();
        } else if !self.at(b')') {
            return self.expected_keyword("a block attribute", block_attributes());
        }
        Ok(())
    }

    fn successors(&mut self) -> Parsed {
        let list = self.block_list(|parser| {
            let start = parser.token.span.start;
            let kind = ReferenceKind::Block;
            let block = parser.expect_reference(Kind::Reference(kind), kind, "a block such as `%bb.1`")?;
            let mut probability = None;
            if parser.at(b'(') {
                probability = Some(parser.parenthesized(|parser| parser.unsigned("a probability"))?);
            }
            let span = parser.since(start);
            parser.block().successors.push(Successor { span, block, probability });
            Ok(())
        })?;
        self.block().successor_list = Some(list);
        Ok(())
    }

    fn live_ins(&mut self) -> Parsed {
        let list = self.block_list(|parser| {
            let register = parser.physical_register(ReferenceKind::PhysicalRegister)?;
            let lanes = if parser.eat(b':') { Some(parser.unsigned("a lane mask")?) } else { None };
            parser.block().live_ins.push(LiveIn { register, lanes });
            Ok(())
        })?;
        self.block().live_in_list = Some(list);
        Ok(())
    }

    /// `keyword: item, ...` up to the end of the line.
    fn block_list(&mut self, item: fn(&mut Self) -> Parsed) -> Parsed<Span> {
        let keyword = self.bump();
        if !self.is_before_instructions() {
            let message =
                format!("`{}:` belongs before the first instruction of its block", &self.text[keyword]);
            return self.fail(keyword, message);
        }
        self.expect(b':')?;
        if !self.at_line_end() {
            self.list(item)?;
        }
        if self.at_line_end() {
            Ok(self.since(keyword.start))
        } else {
            self.expected("`,` or the end of the line")
        }
    }
}

fn block_attributes() -> impl Iterator<Item = &'static str> {
    BlockFlags::KEYWORDS.iter().map(|(_, keyword)| *keyword).chain([
        "align",
        "bbsections",
        "bb_id",
        "call-frame-size",
    ])
}
