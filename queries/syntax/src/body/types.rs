//! GlobalISel's low-level types.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::Span;
use crate::releases::Form;

/// `s32`, `p0`, `<4 x s32>` or `<vscale x 2 x p0>`. LLVM 23's `i32` and `f32` count as equal to `s32`.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Type {
    /// The width of a scalar element, or the address space of a pointer.
    parameter: u32,
    /// 0 unless it is a vector.
    count: u16,
    prefix: Prefix,
    scalable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Prefix {
    Scalar,
    Pointer,
    Integer,
    Float,
    BFloat,
}

/// In the order of `Prefix`.
const PREFIXES: [&str; 5] = ["s", "p", "i", "f", "bf"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Scalar { bits: u32 },
    Pointer { address_space: u32 },
}

impl Type {
    pub const fn scalar(bits: u32) -> Type {
        Type { parameter: bits, count: 0, prefix: Prefix::Scalar, scalable: false }
    }

    pub const fn element(self) -> Element {
        if self.has_pointers() {
            Element::Pointer { address_space: self.parameter }
        } else {
            Element::Scalar { bits: self.parameter }
        }
    }

    /// The type of one element; the type itself unless it is a vector.
    pub const fn element_type(self) -> Type {
        Type { count: 0, scalable: false, ..self }
    }

    /// 1 unless it is a vector; the least count of a scalable vector.
    pub const fn element_count(self) -> u32 {
        if self.count == 0 { 1 } else { self.count as u32 }
    }

    pub const fn is_scalar(self) -> bool {
        self.count == 0 && !self.has_pointers()
    }

    pub const fn is_pointer(self) -> bool {
        self.count == 0 && self.has_pointers()
    }

    pub const fn is_vector(self) -> bool {
        self.count != 0
    }

    pub const fn is_scalable(self) -> bool {
        self.scalable
    }

    /// Whether it is a pointer or a vector of them.
    pub const fn has_pointers(self) -> bool {
        matches!(self.prefix, Prefix::Pointer)
    }

    pub fn has_bfloats(self) -> bool {
        self.prefix == Prefix::BFloat
    }

    /// Stricter than `==`: this tells `s32`, `i32` and `f32` apart.
    pub fn is_spelled_like(self, other: Type) -> bool {
        self == other && self.prefix == other.prefix
    }

    fn shape(self) -> (u32, u16, bool, bool) {
        (self.parameter, self.count, self.has_pointers(), self.scalable)
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        self.shape() == other.shape()
    }
}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.shape().hash(state);
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            0 => write!(f, "{}{}", PREFIXES[self.prefix as usize], self.parameter),
            count => write!(
                f,
                "<{}{count} x {}>",
                if self.scalable { "vscale x " } else { "" },
                self.element_type()
            ),
        }
    }
}

const MOST_BITS: u32 = u16::MAX as u32;
const LAST_ADDRESS_SPACE: u32 = (1 << 24) - 1;

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        if !self.eat(b'<') {
            // `s0` is the type of a convergence token.
            return self.element(0, "a type such as `s32`, `p0` or `<4 x s32>`");
        }
        let scalable = self.eat_word("vscale");
        if scalable {
            self.times()?;
        }
        let span = self.token.span;
        let count = self.integer("a number of elements")?;
        if count == 0 {
            return self.fail(span, "a vector has at least one element");
        }
        self.times()?;
        let element = self.element(1, "an element type such as `s32` or `p0`")?;
        self.expect(b'>')?;
        Ok(Type { count, scalable, ..element })
    }

    fn times(&mut self) -> Parsed {
        if self.eat_word("x") { Ok(()) } else { self.expected("`x`") }
    }

    fn element(&mut self, fewest_bits: u32, what: &str) -> Parsed<Type> {
        let (prefix, digits) = match self.word().as_bytes() {
            [b's', digits @ ..] => (Prefix::Scalar, digits),
            [b'p', digits @ ..] => (Prefix::Pointer, digits),
            [b'i', digits @ ..] => (Prefix::Integer, digits),
            [b'f', digits @ ..] => (Prefix::Float, digits),
            [b'b', b'f', digits @ ..] => (Prefix::BFloat, digits),
            _ => return self.expected(what),
        };
        if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
            return self.expected(what);
        }
        let digits = Span { start: self.token.span.end - digits.len() as u32, ..self.token.span };
        if !matches!(prefix, Prefix::Scalar | Prefix::Pointer) {
            self.meet(Form::IntegerAndFloatTypes, self.token.span);
        }
        self.expect_kind(Kind::Word, what)?;
        let (range, what) = if prefix == Prefix::Pointer {
            (0..=LAST_ADDRESS_SPACE, "an address space")
        } else {
            (fewest_bits..=MOST_BITS, "a width")
        };
        match self.text[digits].parse() {
            Ok(parameter) if range.contains(&parameter) => {
                Ok(Type { parameter, count: 0, prefix, scalable: false })
            }
            _ => self.out_of_range(digits, what),
        }
    }
}
