//! Machine operands.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Operand, OperandKind, ReferenceKind, RegisterFlags, RegisterOperand};
use crate::codes::SYNTAX;
use crate::releases::Form;
use crate::{Diagnostic, Ids, Span, TextEdit};

/// Declares an enumeration together with its spellings.
macro_rules! keywords {
    ($name:ident { $($variant:ident $keyword:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const KEYWORDS: &[&str] = &[$($keyword),*];

            pub fn keyword(self) -> &'static str {
                Self::KEYWORDS[self as usize]
            }

            fn of_keyword(word: &str) -> Option<$name> {
                match word {
                    $($keyword => Some($name::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

keywords!(IntegerPredicate {
    Eq "eq", Ne "ne", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Sgt "sgt", Sge "sge", Slt "slt", Sle "sle",
});

// In LLVM's order, where the bits of the position stand for equal, greater, less and unordered.
keywords!(FloatPredicate {
    False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
    Uno "uno", Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", True "true",
});

keywords!(FloatFormat {
    Half "half", BFloat "bfloat", Float "float", Double "double",
    X86Fp80 "x86_fp80", Fp128 "fp128", PpcFp128 "ppc_fp128",
});

impl FloatFormat {
    pub fn bits(self) -> u32 {
        match self {
            FloatFormat::Half | FloatFormat::BFloat => 16,
            FloatFormat::Float => 32,
            FloatFormat::Double => 64,
            FloatFormat::X86Fp80 => 80,
            FloatFormat::Fp128 | FloatFormat::PpcFp128 => 128,
        }
    }
}

impl RegisterOperand {
    /// Where its `:class` starts, or would.
    pub fn class_start(&self) -> u32 {
        self.name.end.max(self.subregister.end)
    }

    pub(super) fn bare(name: Span, flags: RegisterFlags) -> RegisterOperand {
        let nothing = Span::at(name.end);
        RegisterOperand { name, subregister: nothing, class: nothing, ty: None, flags, tied_def: None }
    }
}

/// The widest integer type of LLVM IR.
const MOST_INTEGER_BITS: u32 = 1 << 23;

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Parsed {
        if self.is_dump() && self.dump_operand()? {
            return Ok(());
        } else if self.at_register_operand() {
            return self.register_operand(RegisterFlags::empty());
        }
        let start = self.token.span.start;
        if self.eat_word("target-flags") {
            self.parenthesized(|parser| {
                parser.list(|parser| {
                    parser.expect_reference(Kind::Word, ReferenceKind::TargetFlag, "a target flag").map(drop)
                })
            })?;
            if self.at_register_operand() {
                return self.fail(self.since(start), "a register cannot have target flags");
            }
        }
        let kind = self.other_operand()?;
        self.body.operands.push(Operand { span: self.since(start), kind });
        Ok(())
    }

    pub(super) fn at_register_operand(&self) -> bool {
        self.at_register() || self.token.register_flag.is_some()
    }

    fn at_register(&self) -> bool {
        matches!(self.token.kind, Kind::VirtualRegister | Kind::PhysicalRegister) || self.word() == "_"
    }

    pub(super) fn register_operand(&mut self, mut flags: RegisterFlags) -> Parsed {
        let start = self.token.span.start;
        let (mut killed, mut dead) = (None, None);
        while let Some(flag) = self.token.register_flag {
            let keyword = self.bump();
            match flag {
                _ if flags.contains(flag) => self.misplaced_flag(keyword, "is already given"),
                RegisterFlags::KILLED => killed = Some(keyword),
                RegisterFlags::DEAD => dead = Some(keyword),
                _ => {}
            }
            flags |= flag;
        }
        if !self.at_register() {
            return self.expected("a register");
        }
        let is_def = flags.contains(RegisterFlags::DEF);
        match (is_def, killed, dead) {
            (true, Some(killed), _) => {
                self.misplaced_flag(killed, "is for a use; a definition can be `dead`")
            }
            (false, _, Some(dead)) => self.misplaced_flag(dead, "is for a definition; a use can be `killed`"),
            _ => {}
        }
        flags.remove(if is_def { RegisterFlags::KILLED } else { RegisterFlags::DEAD });
        let is_virtual = self.token.kind == Kind::VirtualRegister;
        let mut register = RegisterOperand::bare(self.bump(), flags);
        let suffixes = self.register_suffixes(&mut register, is_virtual);
        let kind = OperandKind::Register(register);
        self.body.operands.push(Operand { span: self.since(start), kind });
        suffixes
    }

    #[cold]
    pub(super) fn misplaced_flag(&mut self, keyword: Span, fault: &str) {
        let flag = &self.text[keyword];
        let blanks =
            self.text[keyword.end as usize..].bytes().take_while(|byte| b" \t".contains(byte)).count();
        let removal = TextEdit::delete(Span { end: keyword.end + blanks as u32, ..keyword });
        self.note(
            Diagnostic::new(&SYNTAX, keyword, format!("`{flag}` {fault}"))
                .fix(format!("Remove `{flag}`"), removal),
        );
    }

    /// `.sub0`, `:class`, and `(s32)` or `(tied-def 0)`.
    fn register_suffixes(&mut self, register: &mut RegisterOperand, is_virtual: bool) -> Parsed {
        let only_virtual = |parser: &mut Self, span: Span, what: &str| match is_virtual {
            true => Ok(span),
            false => parser.fail(span, format!("only a virtual register can have {what}")),
        };
        if self.eat(b'.') {
            let index = self.expect_kind(Kind::Word, "a subregister index")?;
            register.subregister = only_virtual(self, index, "a subregister index")?;
        }
        if self.eat(b':') {
            let class = self.expect_kind(Kind::Word, "a register class, a bank or `_`")?;
            register.class = only_virtual(self, class, "a class")?;
        }
        if !self.eat(b'(') {
            return Ok(());
        }
        if !register.flags.contains(RegisterFlags::DEF) && self.eat_word("tied-def") {
            register.tied_def = Some(self.integer("an operand's position")?);
        } else {
            let start = self.token.span.start;
            let ty = self.ty()?;
            only_virtual(self, self.since(start), "a type")?;
            register.ty = Some(ty);
        }
        self.expect(b')')
    }

    fn other_operand(&mut self) -> Parsed<OperandKind> {
        use ReferenceKind as Of;
        let reference = |id| OperandKind::Reference { id, offset: 0 };
        match self.token.kind {
            Kind::Integer => {
                let span = self.bump();
                let digits = &self.text[span];
                match digits.parse().or_else(|_| digits.parse::<u64>().map(u64::cast_signed)) {
                    Ok(value) => Ok(OperandKind::Immediate(value)),
                    Err(_) => self.out_of_range(span, "a 64-bit immediate"),
                }
            }
            Kind::Reference(kind @ (Of::Global | Of::Constant)) => {
                Ok(OperandKind::Reference { id: self.reference(kind)?, offset: self.offset()? })
            }
            Kind::Reference(
                kind @ (Of::Block | Of::Stack | Of::FixedStack | Of::JumpTable | Of::SubregisterIndex),
            ) => self.reference(kind).map(reference),
            Kind::Reference(Of::Metadata) => self.metadata_node().map(reference),
            Kind::MetadataKeyword if self.spelling() == "!DIExpression" => self.metadata().map(reference),
            kind @ (Kind::ExternalSymbol | Kind::McSymbol) => {
                self.bump();
                self.offset()?;
                Ok(if kind == Kind::McSymbol { OperandKind::McSymbol } else { OperandKind::ExternalSymbol })
            }
            Kind::Punctuation(b'.') => {
                let dot = self.bump();
                if !matches!(self.token.kind, Kind::Word | Kind::Integer) {
                    return self.fail(dot, "expected an operand, found `.`");
                }
                while matches!(self.token.kind, Kind::Word | Kind::Integer) {
                    self.bump();
                }
                Ok(OperandKind::Mnemonic)
            }
            Kind::Hex => self.hex_immediate(),
            Kind::Word => self.keyword_operand(),
            _ => self.expected("an operand"),
        }
    }

    #[cold]
    fn hex_immediate(&mut self) -> Parsed<OperandKind> {
        let span = self.token.span;
        let value = self.unsigned::<u64>("a 64-bit immediate")?.cast_signed();
        let diagnostic = Diagnostic::new(&SYNTAX, span, "llc reads immediates in decimal only");
        self.note(diagnostic.fix(format!("Change to {value}"), TextEdit::replace(span, value.to_string())));
        Ok(OperandKind::Immediate(value))
    }

    fn keyword_operand(&mut self) -> Parsed<OperandKind> {
        let word = self.word();
        let arguments: fn(&mut Self) -> Parsed<OperandKind> = match word {
            "intpred" => |parser| {
                parser
                    .keyword(IntegerPredicate::of_keyword, IntegerPredicate::KEYWORDS)
                    .map(OperandKind::IntegerPredicate)
            },
            "floatpred" => |parser| {
                parser
                    .keyword(FloatPredicate::of_keyword, FloatPredicate::KEYWORDS)
                    .map(OperandKind::FloatPredicate)
            },
            "intrinsic" => |parser| {
                let global = Kind::Reference(ReferenceKind::Global);
                let id = parser.expect_reference(
                    global,
                    ReferenceKind::Intrinsic,
                    "a name such as `@llvm.trap`",
                )?;
                Ok(OperandKind::Reference { id, offset: 0 })
            },
            "target-index" => |parser| {
                let id = parser.expect_reference(Kind::Word, ReferenceKind::TargetIndex, "a target index")?;
                Ok(OperandKind::Reference { id, offset: 0 })
            },
            "blockaddress" => Self::block_address,
            "shufflemask" => Self::shuffle_mask,
            "CustomRegMask" => |parser| parser.registers().map(OperandKind::CustomRegisterMask),
            "liveout" => |parser| parser.registers().map(|_| OperandKind::LiveOut),
            "lanemask" => |parser| {
                parser.meet(Form::LaneMask, parser.token.span);
                parser.unsigned("a lane mask").map(OperandKind::LaneMask)
            },
            "dbg-instr-ref" => |parser| {
                let instruction = parser.integer("an instruction number")?;
                parser.expect(b',')?;
                Ok(OperandKind::DebugInstructionReference {
                    instruction,
                    operand: parser.integer("an operand's position")?,
                })
            },
            _ => return self.plain_word_operand(word),
        };
        self.bump();
        let operand = self.parenthesized(arguments)?;
        if matches!(word, "target-index" | "blockaddress") {
            self.offset()?;
        }
        Ok(operand)
    }

    fn plain_word_operand(&mut self, word: &str) -> Parsed<OperandKind> {
        if let Some(width) = word.strip_prefix('i').and_then(|digits| digits.parse().ok()) {
            self.typed_immediate(width)
        } else if let Some(format) = FloatFormat::of_keyword(word) {
            self.float_immediate(format)
        } else if let Some(parsed) = self.cfi() {
            parsed.map(|()| OperandKind::Cfi)
        } else {
            let span = self.token.span;
            let id = self.reference(ReferenceKind::RegisterMask)?;
            if self.at_register_operand() {
                let flags =
                    RegisterFlags::KEYWORDS.iter().map(|(_, keyword)| *keyword).chain(["implicit-def"]);
                self.body.references.pop();
                let diagnostic = Diagnostic::new(&SYNTAX, span, format!("`{word}` is not a register flag"));
                return self.report(diagnostic.suggest(span, word, flags));
            }
            Ok(OperandKind::Reference { id, offset: 0 })
        }
    }

    fn keyword<T>(&mut self, of_keyword: fn(&str) -> Option<T>, keywords: &[&str]) -> Parsed<T> {
        let Some(value) = of_keyword(self.word()) else {
            return self
                .expected_keyword(&format!("one of {}", keywords.join(", ")), keywords.iter().copied());
        };
        self.bump();
        Ok(value)
    }

    fn typed_immediate(&mut self, width: u32) -> Parsed<OperandKind> {
        let ty = self.bump();
        if !(1..=MOST_INTEGER_BITS).contains(&width) {
            return self.out_of_range(ty, "an integer type");
        }
        if self.token.kind != Kind::Integer && !(width == 1 && matches!(self.word(), "true" | "false")) {
            return self.expected("a decimal number");
        }
        Ok(OperandKind::TypedImmediate { width, value: self.bump() })
    }

    fn float_immediate(&mut self, format: FloatFormat) -> Parsed<OperandKind> {
        self.bump();
        if self.word().starts_with("f0x") {
            self.meet(Form::FloatBits, self.token.span);
        } else if !matches!(self.token.kind, Kind::Float | Kind::Hex) {
            return self.expected("a floating-point number such as `1.0`");
        }
        let value = self.bump();
        let spelling = &self.text[value];
        let double = match spelling.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok().map(f64::from_bits),
            None => spelling.parse().ok(),
        };
        if let (FloatFormat::Float, Some(double)) = (format, double.filter(|double| !double.is_nan())) {
            let rounded = f64::from(double as f32);
            if rounded != double {
                let exact = format!("0x{:016X}", rounded.to_bits());
                let diagnostic =
                    Diagnostic::new(&SYNTAX, value, format!("a `float` cannot hold {spelling} exactly"));
                return self.report(
                    diagnostic.possible_fix(format!("Round to {exact}"), TextEdit::replace(value, exact)),
                );
            }
        }
        Ok(OperandKind::FloatImmediate { format, value })
    }

    fn block_address(&mut self) -> Parsed<OperandKind> {
        let (global, block) = (ReferenceKind::Global, Kind::Reference(ReferenceKind::IrBlock));
        self.expect_reference(Kind::Reference(global), global, "a function such as `@f`")?;
        self.expect(b',')?;
        self.expect_reference(block, ReferenceKind::AddressedIrBlock, "an `%ir-block.` reference")?;
        Ok(OperandKind::BlockAddress)
    }

    fn shuffle_mask(&mut self) -> Parsed<OperandKind> {
        let start = self.token.span.start;
        self.list(|parser| match parser.eat_word("undef") {
            true => Ok(()),
            false => parser.expect_kind(Kind::Integer, "an element's position or `undef`").map(drop),
        })?;
        let elements = self.since(start);
        if self.at(b')') && !self.text[elements].contains(',') {
            self.meet(Form::OneElementShuffle, elements);
        }
        Ok(OperandKind::ShuffleMask(elements))
    }

    /// The physical registers up to a `)`.
    fn registers(&mut self) -> Parsed<Ids<super::ReferenceId>> {
        let start = self.body.references.next_idx();
        self.list(|parser| match parser.at(b')') {
            true => Ok(()),
            false => parser.physical_register(ReferenceKind::PhysicalRegister).map(drop),
        })?;
        Ok(Ids::new(start, self.body.references.next_idx()))
    }

    /// Reads a call frame directive, if the current word starts one.
    fn cfi(&mut self) -> Option<Parsed> {
        let register: fn(&mut Self) -> Parsed =
            |parser| parser.physical_register(ReferenceKind::CfiRegister).map(drop);
        let offset: fn(&mut Self) -> Parsed = |parser| parser.integer::<i32>("a 32-bit offset").map(drop);
        let arguments: &[fn(&mut Self) -> Parsed] = match self.word() {
            "same_value" | "def_cfa_register" | "restore" | "undefined" => &[register],
            "offset" | "rel_offset" | "def_cfa" => &[register, offset],
            "def_cfa_offset" | "adjust_cfa_offset" => &[offset],
            "register" => &[register, register],
            "llvm_def_aspace_cfa" => {
                &[register, offset, |parser| parser.integer::<u32>("an address space").map(drop)]
            }
            "escape" => &[|parser| parser.list(Self::escape_byte)],
            "remember_state" | "restore_state" | "window_save" => &[],
            "negate_ra_sign_state" => &[],
            "negate_ra_sign_state_with_pc" => {
                self.meet(Form::NegateSignStateWithPc, self.token.span);
                &[]
            }
            "llvm_register_pair"
            | "llvm_vector_registers"
            | "llvm_vector_offset"
            | "llvm_vector_register_mask" => {
                self.meet(Form::VectorCfi, self.token.span);
                &[register, |parser| parser.list(Self::register_or_number)]
            }
            _ => return None,
        };
        self.bump();
        if self.is_dump() && self.token.kind == Kind::McSymbol {
            self.bump();
        }
        Some(arguments.iter().enumerate().try_for_each(|(position, argument)| {
            if position > 0 {
                self.expect(b',')?;
            }
            argument(self)
        }))
    }

    fn register_or_number(&mut self) -> Parsed {
        match self.token.kind {
            Kind::PhysicalRegister => self.reference(ReferenceKind::CfiRegister).map(drop),
            _ => self.integer::<i64>("a register or a number").map(drop),
        }
    }

    fn escape_byte(&mut self) -> Parsed {
        const WHAT: &str = "a byte such as `0x0f`";
        if self.token.kind == Kind::Hex { self.unsigned::<u8>(WHAT).map(drop) } else { self.expected(WHAT) }
    }
}
