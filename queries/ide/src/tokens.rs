//! Semantic tokens: what each name in a body is.

use mir_machine::{Function, Instruction, Operand};
use mir_syntax::Span;
use mir_syntax::body::{OperandKind, Reference, ReferenceKind};

use crate::Snapshot;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub span: Span,
    pub kind: TokenKind,
    pub is_definition: bool,
    pub is_dead: bool,
    pub is_undef: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    VirtualRegister,
    PhysicalRegister,
    Opcode,
    /// Or a bank.
    Class,
    Block,
    /// A flag of an instruction or a register.
    Keyword,
    Number,
    /// A subregister index, a register mask or another of the target's own names.
    TargetName,
    /// Something in the IR module or in one of the function's tables.
    Object,
}

impl Snapshot {
    /// Those of the instructions and labels that `span` touches, in order. None spans lines or overlaps another.
    pub fn tokens(&self, span: Span) -> Vec<Token> {
        let mut tokens = Vec::new();
        for at in self.functions_in(span) {
            self.poll();
            let first = tokens.len();
            let within = span.relative_to(at.start);
            function_tokens(&at.function, within, &mut tokens);
            tokens[first..].iter_mut().for_each(|token| token.span = token.span.shifted(at.start));
        }
        tokens.retain(|token| !token.span.is_empty());
        tokens.sort_by_key(|token| token.span.start);
        tokens.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        tokens
    }
}

/// The run of `items`, which are in the order of the text, that `span` touches.
pub(crate) fn touched<T>(items: &[T], span: Span, span_of: impl Fn(&T) -> Span) -> std::ops::Range<usize> {
    let end = items.partition_point(|item| span_of(item).start <= span.end);
    items[..end].partition_point(|item| span_of(item).end < span.start)..end
}

fn function_tokens(function: &Function, span: Span, tokens: &mut Vec<Token>) {
    let body = &function.body;
    let blocks = &body.blocks.raw[touched(&body.blocks.raw, span, |block| block.label)];
    tokens.extend(
        blocks.iter().map(|block| Token { is_definition: true, ..Token::new(block.label, TokenKind::Block) }),
    );
    for id in touched(&body.instructions.raw, span, |instruction| instruction.span) {
        instruction_tokens(function.instruction(id.into()), tokens);
    }
    let references =
        &body.references.raw[touched(&body.references.raw, span, |reference| Span::at(reference.span.start))];
    tokens.extend(references.iter().filter_map(reference_token));
}

fn instruction_tokens(instruction: Instruction, tokens: &mut Vec<Token>) {
    let (text, opcode) = (&*instruction.function.text, instruction.syntax().opcode);
    if !instruction.flags().is_empty() && !opcode.is_empty() {
        let before = &text[Span { end: opcode.start, ..instruction.span() }];
        let start = instruction.span().start + before.rfind('=').map_or(0, |equals| equals as u32 + 1);
        keywords(text, Span { start, end: opcode.start }, tokens);
    }
    tokens.push(Token::new(opcode, TokenKind::Opcode));
    instruction.operands().for_each(|operand| operand_tokens(operand, tokens));
}

fn operand_tokens(operand: Operand, tokens: &mut Vec<Token>) {
    match operand.kind() {
        OperandKind::Register(register) => {
            keywords(&operand.function.text, Span { end: register.name.start, ..operand.span() }, tokens);
            let kind = if operand.name().starts_with('%') {
                TokenKind::VirtualRegister
            } else {
                TokenKind::PhysicalRegister
            };
            let (is_definition, is_dead, is_undef) =
                (operand.is_def(), operand.is_dead(), operand.is_undef());
            tokens.push(Token { span: register.name, kind, is_definition, is_dead, is_undef });
            tokens.push(Token::new(register.subregister, TokenKind::TargetName));
            tokens.push(Token::new(register.class, TokenKind::Class));
        }
        OperandKind::Immediate(_) if !operand.has_target_flags() => {
            tokens.push(Token::new(operand.span(), TokenKind::Number));
        }
        OperandKind::TypedImmediate { value, .. } | OperandKind::FloatImmediate { value, .. } => {
            tokens.push(Token::new(*value, TokenKind::Number));
        }
        _ => {}
    }
}

/// The words of `span`, unless a comment is among them.
fn keywords(text: &str, span: Span, tokens: &mut Vec<Token>) {
    let mut start = span.start;
    for word in text[span].split([' ', '\t']).filter(|_| !text[span].contains('/')) {
        tokens.push(Token::new(Span::new(0, word.len()).shifted(start), TokenKind::Keyword));
        start += word.len() as u32 + 1;
    }
}

fn reference_token(reference: &Reference) -> Option<Token> {
    use ReferenceKind::*;
    Some(match reference.kind {
        Block => Token::new(reference.span, TokenKind::Block),
        PhysicalRegister | CfiRegister => Token::new(reference.span, TokenKind::PhysicalRegister),
        SubregisterIndex => Token::new(reference.span, TokenKind::TargetName),
        RegisterMask | Intrinsic | TargetIndex | TargetFlag => {
            Token::new(reference.name, TokenKind::TargetName)
        }
        Stack | FixedStack | Constant | JumpTable | Global | IrValue | IrBlock | AddressedIrBlock
        | Metadata => Token::new(reference.span, TokenKind::Object),
        IrConstant | InlineExpression | InlineLocation | MemoryFlag | VirtualRegister => return None,
    })
}

impl Token {
    fn new(span: Span, kind: TokenKind) -> Token {
        Token { span, kind, is_definition: false, is_dead: false, is_undef: false }
    }
}
