//! Seeded LLVM IR whose results are defined for all inputs, with many values that are partly known.

use std::fmt::Write;

/// The arguments that each function is run with.
pub const INPUTS: [(i64, i64); 8] = [
    (0, 0),
    (-1, 1),
    (1, -1),
    (255, 128),
    (i64::MIN, i64::MAX),
    (0x8000_0000, 0x7fff),
    (0x0123_4567_89ab_cdef, -0x5a5a_1234_0f0f_7777),
    (-77, 0x3_0000_0006),
];

/// Functions `@f0`, `@f1` ... of two `i64`.
pub struct Program {
    pub text: String,
    pub function_count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Scalar,
    /// Some values go through vector registers.
    Vector,
    /// AMDGPU pixel shaders, which store their result.
    Shader,
}

impl Program {
    pub fn new(seed: u64, function_count: usize, style: Style) -> Program {
        let mut writer = Writer { state: seed, style, text: String::new(), names: 0, block: String::new() };
        (0..function_count).for_each(|number| writer.function(number));
        Program { text: writer.text, function_count }
    }
}

struct Writer {
    state: u64,
    style: Style,
    text: String,
    names: usize,
    block: String,
}

impl Writer {
    fn function(&mut self, number: usize) {
        let (result, uniform) =
            if self.style == Style::Shader { ("amdgpu_ps void", "inreg ") } else { ("i64", "") };
        writeln!(self.text, "define {result} @f{number}(i64 %a, i64 {uniform}%b) nounwind {{\nentry:")
            .unwrap();
        self.block = "entry".into();
        let mut scope = vec!["%a".into(), "%b".into()];
        self.steps(&mut scope, 8, 2);
        let result = scope
            .into_iter()
            .rev()
            .take(3)
            .reduce(|all, more| self.emit(format!("add i64 {all}, {more}")))
            .unwrap();
        self.text += &match self.style {
            Style::Shader => {
                format!("  store volatile i64 {result}, ptr addrspace(1) null\n  ret void\n}}\n")
            }
            _ => format!("  ret i64 {result}\n}}\n"),
        };
    }

    fn steps(&mut self, scope: &mut Vec<String>, count: usize, depth: usize) {
        for _ in 0..count {
            let value = match self.below(if depth == 0 { 10 } else { 13 }) {
                0..=5 => self.arithmetic(scope),
                6 | 7 => self.conversion(scope),
                8 => {
                    let (condition, yes, no) =
                        (self.condition(scope), self.operand(scope), self.operand(scope));
                    self.emit(format!("select i1 {condition}, i64 {yes}, i64 {no}"))
                }
                9 => self.narrow_arithmetic(scope),
                10 | 11 => self.diamond(scope, depth - 1),
                _ => self.repetition(scope, depth - 1),
            };
            scope.push(value);
        }
    }

    fn arithmetic(&mut self, scope: &[String]) -> String {
        let operation =
            self.pick(&["and", "and", "and", "or", "xor", "add", "sub", "mul", "shl", "lshr", "ashr"]);
        let left = self.value(scope);
        let right = if operation.contains("sh") {
            self.pick(&[1, 4, 8, 31, 32, 56, 63]).to_string()
        } else {
            self.operand(scope)
        };
        self.emit(format!("{operation} i64 {left}, {right}"))
    }

    fn narrow_arithmetic(&mut self, scope: &[String]) -> String {
        let [left, right] =
            [self.value(scope), self.operand(scope)].map(|it| self.emit(format!("trunc i64 {it} to i32")));
        let (operation, extension) = (self.pick(&["and", "or", "add", "mul"]), self.pick(&["zext", "sext"]));
        let result = self.emit(format!("{operation} i32 {left}, {right}"));
        self.emit(format!("{extension} i32 {result} to i64"))
    }

    fn conversion(&mut self, scope: &[String]) -> String {
        let value = self.value(scope);
        if self.style == Style::Vector {
            let bytes = self.emit(format!("bitcast i64 {value} to <8 x i8>"));
            let counts = self.emit(format!("call <8 x i8> @llvm.ctpop.v8i8(<8 x i8> {bytes})"));
            return self.emit(format!("bitcast <8 x i8> {counts} to i64"));
        }
        let (narrow, extension) = (self.pick(&["i8", "i16", "i32"]), self.pick(&["zext", "sext"]));
        let low = self.emit(format!("trunc i64 {value} to {narrow}"));
        self.emit(format!("{extension} {narrow} {low} to i64"))
    }

    fn diamond(&mut self, scope: &[String], depth: usize) -> String {
        let condition = self.condition(scope);
        let name = format!("if{}", self.names);
        let mut jump = format!("br i1 {condition}, label %{name}.yes, label %{name}.no");
        let inputs = ["yes", "no"].map(|arm| {
            self.start(&std::mem::replace(&mut jump, format!("br label %{name}")), format!("{name}.{arm}"));
            if self.style == Style::Shader {
                // An arm without an effect would become a select.
                let space = if arm == "yes" { 1 } else { 3 };
                writeln!(self.text, "  store volatile i32 0, ptr addrspace({space}) null").unwrap();
            }
            let (mut inner, count) = (scope.to_vec(), self.below(3));
            self.steps(&mut inner, count, depth);
            format!("[{}, %{}]", self.operand(&inner), self.block)
        });
        self.start(&jump, name);
        self.emit(format!("phi i64 {}", inputs.join(", ")))
    }

    fn repetition(&mut self, scope: &[String], depth: usize) -> String {
        let (first, trips, before) =
            (self.operand(scope), self.emit("and i64 %b, 3".into()), self.block.clone());
        let name = format!("loop{}", self.names);
        self.start(&format!("br label %{name}"), name.clone());
        let count = self.emit(format!("phi i64 [0, %{before}], [%{name}.count, %{name}.end]"));
        let mut inner = scope.to_vec();
        inner.push(self.emit(format!("phi i64 [{first}, %{before}], [%{name}.value, %{name}.end]")));
        self.steps(&mut inner, 2, depth);
        self.start(&format!("br label %{name}.end"), format!("{name}.end"));
        writeln!(
            self.text,
            "  %{name}.count = add i64 {count}, 1\n  %{name}.value = or i64 {}, 0",
            inner[inner.len() - 1]
        )
        .unwrap();
        let again = self.emit(format!("icmp ult i64 {count}, {trips}"));
        self.start(&format!("br i1 {again}, label %{name}, label %{name}.exit"), format!("{name}.exit"));
        format!("%{name}.value")
    }

    fn condition(&mut self, scope: &[String]) -> String {
        let (predicate, left, right) =
            (self.pick(&["eq", "ne", "ult", "ugt", "slt", "sge"]), self.value(scope), self.operand(scope));
        self.emit(format!("icmp {predicate} i64 {left}, {right}"))
    }

    fn operand(&mut self, scope: &[String]) -> String {
        let constants = [0, 1, -1, 3, 15, 16, 0xf0, 255, -256, 0xffff, 0xffff_ffff, 1 << 31, i64::MIN];
        if self.below(5) < 3 { self.pick(&constants).to_string() } else { self.value(scope) }
    }

    fn value(&mut self, scope: &[String]) -> String {
        let back = self.below(scope.len()).min(self.below(scope.len())).min(self.below(4));
        scope[scope.len() - 1 - back].clone()
    }

    fn start(&mut self, jump: &str, block: String) {
        writeln!(self.text, "  {jump}\n{block}:").unwrap();
        self.block = block;
    }

    fn emit(&mut self, instruction: String) -> String {
        self.names += 1;
        writeln!(self.text, "  %v{} = {instruction}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// A linear congruential generator, of which only the high bits are good.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % bound
    }
}
