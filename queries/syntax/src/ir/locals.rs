//! A function's arguments, blocks and values.
//!
//! Unnamed ones get a number even where none is written: an argument with no name, a block with no
//! label, an instruction whose result is not assigned. So each instruction's start has to be found.

use super::lexer::{Lexer, Token, is_word_byte, unescape};
use super::{Local, LocalKind, Name, Names};
use crate::Span;
use crate::body::FloatFormat;

#[derive(Clone, Debug, Default)]
pub(super) struct Locals {
    pub(super) all: Vec<Local>,
    pub(super) names: Names,
}

pub(super) fn read(text: &str, parameters: Span, body: Span) -> Locals {
    let mut locals = Locals::default();
    if !body.is_empty() {
        locals.read_parameters(Lexer::new(text, parameters));
        locals.read_body(Lexer::new(text, body));
    }
    locals
}

/// The plain, named labels that start a line of `body`, sorted by name. Most functions ask for nothing else, and
/// these are found ten times faster than all locals.
pub(super) fn labels(text: &str, body: Span) -> Vec<Span> {
    let bytes = &text.as_bytes()[..body.end as usize];
    let label = |colon: usize| {
        let start = colon - bytes[..colon].iter().rev().take_while(|&&byte| is_word_byte(byte)).count();
        let before = bytes[..start].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'))?;
        let is_plain =
            !bytes[start].is_ascii_digit() && start < colon && !bytes[start..colon].contains(&b'\\');
        (is_plain && matches!(before, b'\n' | b'\r')).then_some(Span::new(start, colon))
    };
    let colons = memchr::memchr_iter(b':', &bytes[body.range()]).map(|colon| body.start as usize + colon);
    let mut labels: Vec<_> = colons.filter_map(label).collect();
    labels.sort_unstable_by_key(|label| &bytes[label.range()]);
    labels
}

impl Locals {
    fn read_parameters(&mut self, mut lexer: Lexer) {
        while lexer.token != Token::End && lexer.word() != "..." {
            let never_pointer = at_scalar_type(&lexer);
            let mut span = lexer.skip_tree();
            let mut name = "";
            while lexer.token != Token::End && !lexer.at(b',') {
                if lexer.token == Token::Name(b'%') {
                    (name, span) = (&lexer.written()[1..], lexer.span);
                }
                lexer.skip_tree();
            }
            lexer.advance();
            self.add(name, Local { kind: LocalKind::Argument, span, never_pointer });
        }
    }

    fn read_body(&mut self, mut lexer: Lexer) {
        let block = |span| Local { kind: LocalKind::Block, span, never_pointer: true };
        let mut in_block = false;
        let mut result = None;
        while lexer.token != Token::End {
            let (token, written) = (lexer.token, lexer.written());
            let is_result = token == Token::Name(b'%') && lexer.is_followed_by(b'=');
            let span = lexer.skip_tree();
            if token == Token::Label {
                self.add(written, block(span));
                in_block = true;
            } else if is_result {
                result = Some((&written[1..], span));
            } else if token == Token::Word
                && let Some(opcode) = opcode(written).filter(|_| !at_constant_operands(&lexer))
            {
                if !in_block {
                    self.add("", block(result.map_or(span, |(_, span)| span)));
                }
                in_block = !opcode.ends_block;
                let has_result = match opcode.result {
                    Yield::None => false,
                    Yield::OfCallee => result.is_some() || !returns_void(lexer.clone()),
                    _ => true,
                };
                let (name, span) = result.take().unwrap_or(("", span));
                if has_result {
                    let kind = if written == "alloca" { LocalKind::Alloca } else { LocalKind::Instruction };
                    let never_pointer = opcode.result == Yield::Number
                        || (opcode.result == Yield::OfFirstType && at_scalar_type(&lexer));
                    self.add(name, Local { kind, span, never_pointer });
                }
                if written == "atomicrmw" {
                    // Its operation may be spelt like an opcode.
                    while lexer.word() == "volatile" || opcode_at(&lexer) {
                        lexer.advance();
                    }
                }
            }
        }
    }

    fn add(&mut self, written: &str, local: Local) {
        let name = unescape(written);
        let is_named = !name.is_empty() && !written.bytes().all(|byte| byte.is_ascii_digit());
        let name =
            if is_named { Name::Named(&name) } else { Name::Numbered(self.names.numbered.len() as u32) };
        self.names.insert(name, self.all.len());
        self.all.push(local);
    }
}

struct Opcode {
    result: Yield,
    ends_block: bool,
}

#[derive(PartialEq, Eq)]
enum Yield {
    None,
    Number,
    OfFirstType,
    OfCallee,
    Other,
}

fn opcode(word: &str) -> Option<Opcode> {
    let (result, ends_block) = match word {
        "ret" | "br" | "switch" | "indirectbr" | "resume" | "unreachable" | "cleanupret" | "catchret" => {
            (Yield::None, true)
        }
        "invoke" | "callbr" => (Yield::OfCallee, true),
        "catchswitch" => (Yield::Other, true),
        "store" | "fence" => (Yield::None, false),
        "call" => (Yield::OfCallee, false),
        "load" | "phi" | "freeze" => (Yield::OfFirstType, false),
        "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr" | "and"
        | "or" | "xor" | "fneg" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "icmp" | "fcmp" | "trunc"
        | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp" | "ptrtoint"
        | "ptrtoaddr" => (Yield::Number, false),
        "alloca" | "getelementptr" | "inttoptr" | "bitcast" | "addrspacecast" | "select" | "va_arg"
        | "cmpxchg" | "atomicrmw" | "extractelement" | "insertelement" | "shufflevector" | "extractvalue"
        | "insertvalue" | "landingpad" | "catchpad" | "cleanuppad" => (Yield::Other, false),
        _ => return None,
    };
    Some(Opcode { result, ends_block })
}

fn opcode_at(lexer: &Lexer) -> bool {
    opcode(lexer.word()).is_some()
}

/// Whether the opcode before the cursor starts a constant expression, whose operands are in parentheses.
fn at_constant_operands(lexer: &Lexer) -> bool {
    let mut lexer = lexer.clone();
    while matches!(lexer.word(), "inbounds" | "inrange" | "nuw" | "nsw" | "nusw" | "exact") {
        lexer.advance();
    }
    lexer.at(b'(')
}

fn returns_void(mut lexer: Lexer) -> bool {
    while !matches!(lexer.token, Token::End | Token::Name(b'@' | b'%')) && !opcode_at(&lexer) {
        if lexer.word() == "void" {
            return true;
        }
        lexer.skip_tree();
    }
    false
}

/// Whether the cursor is on an integer or floating-point type that no `*` makes a pointer.
fn at_scalar_type(lexer: &Lexer) -> bool {
    let word = lexer.word();
    let is_integer = word.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok());
    if !is_integer && !FloatFormat::KEYWORDS.contains(&word) {
        return false;
    }
    let mut lexer = lexer.clone();
    lexer.advance();
    !lexer.at(b'*') && !lexer.at(b'(') && lexer.word() != "addrspace"
}
