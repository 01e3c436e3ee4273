//! The functions that every table has.

use mir_syntax::body::InstructionFlags;
use mir_target::{BooleanContents, Standard};
use smallvec::SmallVec;

use super::Fault;
use super::flags::allowed_classes;
use super::interpreter::{Interpreter, Value};
use crate::domain::{
    Binary, Comparison, Denormals, FloatMode, FloatOp, FpClasses, Outcomes, Promises, Unary,
};
use crate::graph::{Graph, Node};

#[derive(Clone, Copy)]
pub enum Builtin {
    Unary(Unary),
    Binary(Binary),
    Float(FloatOp),
    Resize(fn(&mut Graph, Node, u32) -> Node),
    Width,
    Concat,
    Replicate,
    Element,
    Unknown,
    Within,
    Another,
    Present,
    Load,
    VScale,
    Boolean { of_floats: bool },
    IntegerCompare,
    FloatCompare,
    IsClass,
    LaneMask,
    ThisLane,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        use FloatOp::*;
        Some(match name {
            "abs" => Self::Unary(Unary::Abs),
            "ctpop" => Self::Unary(Unary::CountOnes),
            "ctlz" => Self::Unary(Unary::LeadingZeros),
            "cttz" => Self::Unary(Unary::TrailingZeros),
            "bswap" => Self::Unary(Unary::SwapBytes),
            "bitreverse" => Self::Unary(Unary::ReverseBits),
            "umin" => Self::Binary(Binary::UMin),
            "umax" => Self::Binary(Binary::UMax),
            "smin" => Self::Binary(Binary::SMin),
            "smax" => Self::Binary(Binary::SMax),
            "umulh" => Self::Binary(Binary::UMulHigh),
            "smulh" => Self::Binary(Binary::SMulHigh),
            "zext" | "trunc" => Self::Resize(Graph::zero_extend),
            "sext" => Self::Resize(Graph::sign_extend),
            "anyext" => Self::Resize(Graph::any_extend),
            "width" => Self::Width,
            "concat" => Self::Concat,
            "replicate" => Self::Replicate,
            "element" => Self::Element,
            "unknown" => Self::Unknown,
            "within" => Self::Within,
            "another" => Self::Another,
            "present" => Self::Present,
            "load" => Self::Load,
            "vscale" => Self::VScale,
            "boolean" => Self::Boolean { of_floats: false },
            "float_boolean" => Self::Boolean { of_floats: true },
            "icmp" => Self::IntegerCompare,
            "fcmp" => Self::FloatCompare,
            "is_class" => Self::IsClass,
            "lane_mask" => Self::LaneMask,
            "this_lane" => Self::ThisLane,
            _ => Self::Float(match name {
                "fneg" => Negate,
                "fabs" => Abs,
                "copysign" => CopySign,
                "fadd" => Add,
                "fsub" => Sub,
                "fmul" => Mul,
                "fdiv" => Div,
                "frem" => Rem,
                "fma" => MulAdd,
                "sqrt" => Sqrt,
                "floor" => Floor,
                "ceil" => Ceil,
                "ftrunc" => Trunc,
                "round" => Round,
                "roundeven" => RoundEven,
                "canonicalize" => Canonicalize,
                "fpconvert" => Convert,
                "sitofp" => FromSigned,
                "uitofp" => FromUnsigned,
                "fptosi" => ToSigned,
                "fptoui" => ToUnsigned,
                "minimum" => Minimum,
                "maximum" => Maximum,
                "minnum" => MinNum,
                "maxnum" => MaxNum,
                "minimumnum" => MinimumNum,
                "maximumnum" => MaximumNum,
                "exp" | "exp2" | "exp10" | "cosh" => Exp,
                "log" | "log2" | "log10" => Log,
                "sin" | "cos" => SinCos,
                "pow" => Pow,
                "ldexp" => Scale,
                "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "tanh" => Other,
                _ => return None,
            }),
        })
    }

    pub fn makes_a_new_value(self) -> bool {
        matches!(self, Self::Unknown | Self::Within | Self::Load | Self::VScale)
    }

    /// Whether its first argument stays whole inside `each`.
    pub fn takes_whole(self) -> bool {
        matches!(self, Self::Element)
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Value]) -> Result<Value, Fault> {
        let node = match (builtin, arguments) {
            (Builtin::Unary(operation), &[value]) => {
                let node = self.bits(value)?;
                self.graph.unary(operation, node)
            }
            (Builtin::Binary(operation), &[a, b]) => return self.binary(operation, Promises::empty(), a, b),
            (Builtin::Float(operation), [_, ..]) if arguments.len() <= 3 => {
                self.float(operation, arguments)?
            }
            (Builtin::Resize(resize), &[value, ref width @ ..]) => {
                let width = self.width_argument(width)?;
                let Value::Bits(node) = value else { return self.sized(value, width).map(Value::Bits) };
                if self.is_comparison(node) {
                    self.note_test(value);
                }
                resize(self.graph, node, width)
            }
            (Builtin::Width, &[Value::Bits(node)]) => {
                return Ok(Value::Number(self.graph.width(node).into()));
            }
            (Builtin::Concat, [_, ..]) => {
                let part = |value: &Value| match *value {
                    Value::Bits(node) => Ok(node),
                    Value::Number(_) => Err(Fault::Entry("a number has no width")),
                    _ => Err(Fault::Operand),
                };
                self.graph.concat(&arguments.iter().rev().map(part).collect::<Result<SmallVec<_, 8>, _>>()?)
            }
            (Builtin::Replicate, &[Value::Bits(node), ref width @ ..]) => {
                let copies = self.width_argument(width)?.div_ceil(self.graph.width(node));
                self.graph.concat(&vec![node; copies as usize])
            }
            (Builtin::Element, &[vector, size, index]) => {
                let size = self.count(size)?;
                return self.slice(
                    vector,
                    self.count(index)?.checked_mul(size).filter(|&it| it <= 1 << 20).ok_or(Fault::Operand)?,
                    size,
                );
            }
            (Builtin::Unknown, width) => self.graph.unknown(self.width_argument(width)?),
            (Builtin::Within, &[min, max]) => {
                let (min, max) = (self.sized(min, self.width)?, self.sized(max, self.width)?);
                self.graph.any_within(&[(min, max)])
            }
            (Builtin::Another, &[value]) => {
                let node = self.bits(value)?;
                self.graph.another(node)
            }
            (Builtin::Present, &[value]) => {
                return Ok(Value::Number((!matches!(value, Value::Absent)).into()));
            }
            (Builtin::Load, []) => self.semantics.loaded(self.graph, self.instruction, None)?,
            (Builtin::Load, &[width]) => {
                self.semantics.loaded(self.graph, self.instruction, Some(self.count(width)?))?
            }
            (Builtin::VScale, []) => self.semantics.vscale(self.graph, self.width_argument(&[])?),
            (Builtin::Boolean { of_floats }, &[condition]) => self.boolean(condition, of_floats)?,
            (Builtin::IntegerCompare, &[predicate, a, b]) => {
                return self.compare(integer_predicate(self.number(predicate)?).ok_or(Fault::Operand)?, a, b);
            }
            (Builtin::FloatCompare, &[predicate, a, b]) => {
                let outcomes = u8::try_from(self.number(predicate)?).ok().and_then(Outcomes::from_bits);
                let (a, b) = self.alike(a, b)?;
                let [a, b] =
                    [a, b].map(|operand| self.graph.of_classes(operand, allowed_classes(self.instruction)));
                self.graph.float_compare(outcomes.ok_or(Fault::Operand)?, self.denormals(a), a, b)
            }
            (Builtin::IsClass, &[value, classes]) => {
                let classes = u16::try_from(self.number(classes)?).ok().and_then(FpClasses::from_bits);
                let node = self.bits(value)?;
                self.graph.is_class(node, classes.ok_or(Fault::Operand)?)
            }
            (Builtin::LaneMask, &[bit, Value::Bits(active)]) => {
                self.note_test(bit);
                let (bit, active) = (self.condition(bit)?, self.of_wave(active));
                let width = self.width_argument(&[])?;
                let mask = self.graph.lane_mask(bit, active, width.min(self.graph.width(active)));
                self.graph.any_extend(mask, width)
            }
            (Builtin::ThisLane, &[mask, Value::Bits(active)]) => {
                let mask = if let Value::Bits(mask) = mask {
                    mask
                } else {
                    self.sized(mask, self.graph.width(active))?
                };
                let (mask, active) = (self.of_wave(mask), self.of_wave(active));
                self.graph.lane(mask, active)
            }
            _ => return Err(Fault::Entry("a built-in function has the wrong arguments")),
        };
        Ok(Value::Bits(node))
    }

    /// The bits of a mask that stand for threads. A narrow wave still names the whole of `$exec` and `$vcc`.
    fn of_wave(&mut self, mask: Node) -> Node {
        let threads = self.semantics.function.subtarget.wave_size();
        self.graph.extract(mask, 0, threads.min(self.graph.width(mask)))
    }

    fn float(&mut self, operation: FloatOp, arguments: &[Value]) -> Result<Node, Fault> {
        use {InstructionFlags as Flags, Standard::*};
        let operands: SmallVec<Node, 3> =
            arguments.iter().map(|&it| self.bits(it)).collect::<Result<_, _>>()?;
        let flags = self.instruction.flags();
        let rounds_otherwise = self.instruction.name().starts_with("G_STRICT_")
            || matches!(
                self.instruction.standard(),
                Some(G_INTRINSIC_FPTRUNC_ROUND | G_VECREDUCE_FADD | G_VECREDUCE_FMUL)
            )
            || self.semantics.is_strict;
        let (own, result) =
            (self.denormals(operands[0]), self.semantics.denormals[usize::from(self.width != 32)]);
        let mode = FloatMode {
            denormals: if own == result && self.instruction.standard() != Some(G_FMAD) {
                own
            } else {
                Denormals::Dynamic
            },
            inexact: rounds_otherwise
                || flags.intersects(Flags::ARCP | Flags::CONTRACT | Flags::AFN | Flags::REASSOC),
            no_signed_zeros: flags.contains(Flags::NSZ),
        };
        Ok(self.graph.float(operation, mode, &operands, self.width_argument(&[])?))
    }

    fn denormals(&self, node: Node) -> Denormals {
        self.semantics.denormals[usize::from(self.graph.width(node) != 32)]
    }

    /// A condition as wide as the result, with the bits that the back end gives true.
    fn boolean(&mut self, condition: Value, of_floats: bool) -> Result<Node, Fault> {
        if self.instruction.operand(1).is_some_and(|second| !second.is_def()) {
            self.note_test(condition);
        }
        let (condition, booleans) =
            (self.condition(condition)?, self.semantics.function.subtarget.booleans());
        let is_vector = self.instruction.operand(0).and_then(|def| def.ty()).is_some_and(|ty| ty.is_vector());
        let extend = match if is_vector {
            booleans.vector
        } else if of_floats {
            booleans.float
        } else {
            booleans.scalar
        } {
            BooleanContents::Undefined => Graph::any_extend,
            BooleanContents::ZeroOrOne => Graph::zero_extend,
            BooleanContents::ZeroOrNegativeOne => Graph::sign_extend,
        };
        let width = self.width_argument(&[])?;
        Ok(extend(self.graph, condition, width))
    }

    /// A last argument that gives a width, which by default is that of what is being computed.
    fn width_argument(&self, arguments: &[Value]) -> Result<u32, Fault> {
        let width = match *arguments {
            [] => self.width,
            [width] => self.count(width)?,
            _ => return Err(Fault::Entry("a built-in function has too many arguments")),
        };
        if width == 0 { Err(Fault::Operand) } else { Ok(width) }
    }
}

/// By LLVM's numbers, which start at 32 with `eq`.
fn integer_predicate(number: i128) -> Option<Comparison> {
    let orders = [Outcomes::GREATER, Outcomes::AT_LEAST, Outcomes::LESS, Outcomes::AT_MOST];
    match number {
        32 => Some(Comparison::EQUAL),
        33 => Some(Comparison::UNEQUAL),
        34..=41 => Some(Comparison { outcomes: orders[(number - 34) as usize % 4], signed: number >= 38 }),
        _ => None,
    }
}
