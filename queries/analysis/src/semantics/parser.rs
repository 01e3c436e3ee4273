//! The language of the tables. They are part of the program, and a test parses all of them, so a mistake panics.

use mir_syntax::body::InstructionFlags;

use super::backends::Native;
use super::builtins::Builtin;
use super::table::Table;
use crate::domain::{Binary, Comparison, Outcomes};

/// A place for a value: the operands in order, then the names that statements bring in.
pub type Slot = usize;

#[derive(Default)]
pub struct Program {
    pub operands: Vec<Parameter>,
    /// Whether more operands may follow.
    pub variadic: bool,
    /// Each with its text.
    pub statements: Vec<(&'static str, Statement)>,
    pub reads_old: bool,
    /// Whether it combines the elements of a vector, rather than working on each.
    pub reduces: bool,
}

pub struct Parameter {
    pub name: &'static str,
    pub width: Option<u32>,
}

pub struct Macro {
    pub parameters: usize,
    pub body: Expr,
}

pub enum Statement {
    Define(Slot, Expr),
    /// Gives the next slot a value.
    Let(Expr),
    DefineImplicit(&'static str, Expr),
    Goto(Slot, Option<Expr>),
    /// The condition, the operands that it names, and the flag that asks for it.
    Given(Expr, Vec<Slot>, InstructionFlags),
}

pub enum Expr {
    Number(i128),
    Slot(Slot),
    Implicit(&'static str),
    /// The number of the element, inside `each`.
    Index,
    Not(Box<Expr>),
    Invert(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    Choose(Box<[Expr; 3]>),
    Bit(Box<[Expr; 2]>),
    Slice(Box<[Expr; 3]>),
    Call(Callee, Vec<Expr>),
    Width(Slot),
    /// The width of an element of an operand that has a type.
    Size(Slot),
    Old(Slot),
    Each(Box<[Expr; 2]>),
    Reduce(Callee, Vec<Expr>),
}

#[derive(Clone, Copy)]
pub enum Callee {
    Builtin(Builtin),
    Macro(&'static Macro),
    Native(Native),
}

#[derive(Clone, Copy)]
enum Infix {
    Binary(Binary),
    Compare(Comparison),
}

/// Each operator with how tightly it binds, as in Rust. One that starts another comes after it.
const OPERATORS: [(&str, u8, Infix); 23] = {
    use {Binary::*, Infix::Binary as B, Infix::Compare as C};
    [
        ("<<", 5, B(Shl)),
        (">>u", 5, B(LShr)),
        (">>s", 5, B(AShr)),
        ("==", 1, C(Comparison::EQUAL)),
        ("!=", 1, C(Comparison::UNEQUAL)),
        ("<=u", 1, C(Comparison::unsigned(Outcomes::AT_MOST))),
        ("<=s", 1, C(Comparison::signed(Outcomes::AT_MOST))),
        (">=u", 1, C(Comparison::unsigned(Outcomes::AT_LEAST))),
        (">=s", 1, C(Comparison::signed(Outcomes::AT_LEAST))),
        ("<u", 1, C(Comparison::unsigned(Outcomes::LESS))),
        ("<s", 1, C(Comparison::signed(Outcomes::LESS))),
        (">u", 1, C(Comparison::unsigned(Outcomes::GREATER))),
        (">s", 1, C(Comparison::signed(Outcomes::GREATER))),
        ("|", 2, B(Or)),
        ("^", 3, B(Xor)),
        ("&", 4, B(And)),
        ("+", 6, B(Add)),
        ("-", 6, B(Sub)),
        ("*", 7, B(Mul)),
        ("/u", 7, B(UDiv)),
        ("/s", 7, B(SDiv)),
        ("%u", 7, B(URem)),
        ("%s", 7, B(SRem)),
    ]
};

impl Binary {
    /// How the tables write it between its operands.
    pub fn symbol(self) -> Option<&'static str> {
        let mut operators = OPERATORS.iter();
        operators.find(|(.., infix)| matches!(infix, Infix::Binary(it) if *it == self)).map(|it| it.0)
    }
}

/// Parses `d, a, b => d = a + b`.
pub fn program(text: &'static str, table: &'static Table) -> Program {
    let (operands, statements) = text.split_once("=>").unwrap_or((text, ""));
    let mut parser = Parser::new(text, table);
    for operand in operands.split(',').map(str::trim).filter(|operand| !operand.is_empty()) {
        let (name, width) =
            operand.split_once(':').map_or((operand, None), |(name, width)| (name, Some(width)));
        parser.program.variadic = name == "...";
        if !parser.program.variadic {
            let width = width.map(|width| width.parse().unwrap_or_else(|_| parser.fail("a width")));
            parser.program.operands.push(Parameter { name, width });
            parser.names.push(name);
        }
    }
    for statement in statements.split(';').map(str::trim).filter(|statement| !statement.is_empty()) {
        parser.rest = statement;
        let parsed = parser.statement();
        parser.end();
        parser.program.statements.push((statement, parsed));
    }
    parser.program
}

/// Parses `(a, b) = a + b`.
pub fn function(text: &'static str, table: &'static Table) -> Macro {
    let mut parser = Parser::new(text, table);
    parser.expect("(");
    parser.names = parser.list(Parser::name);
    parser.expect("=");
    let body = parser.expression();
    parser.end();
    Macro { parameters: parser.names.len(), body }
}

impl Expr {
    pub fn children(&self) -> &[Expr] {
        match self {
            Expr::Not(inner) | Expr::Invert(inner) | Expr::Negate(inner) => std::slice::from_ref(inner),
            Expr::Binary(_, parts) | Expr::Compare(_, parts) | Expr::Bit(parts) | Expr::Each(parts) => {
                &parts[..]
            }
            Expr::Choose(parts) | Expr::Slice(parts) => &parts[..],
            Expr::Call(_, arguments) | Expr::Reduce(_, arguments) => arguments,
            _ => &[],
        }
    }
}

impl Program {
    pub fn takes(&self, operands: usize) -> bool {
        operands == self.operands.len() || self.variadic && operands > self.operands.len()
    }
}

struct Parser {
    whole: &'static str,
    rest: &'static str,
    table: &'static Table,
    names: Vec<&'static str>,
    /// The slots whose values have been read.
    read: Vec<Slot>,
    program: Program,
}

impl Parser {
    fn new(text: &'static str, table: &'static Table) -> Self {
        Self {
            whole: text,
            rest: text,
            table,
            names: Vec::new(),
            read: Vec::new(),
            program: Program::default(),
        }
    }

    fn statement(&mut self) -> Statement {
        if self.eat("goto ") {
            let target = self.slot();
            return Statement::Goto(target, self.eat("if ").then(|| self.expression()));
        }
        if self.eat("given ") || self.eat("only if ") {
            self.read.clear();
            let condition = self.expression();
            let flag = self.eat("if ").then(|| {
                let name = self.name();
                let found = InstructionFlags::KEYWORDS.iter().find(|(_, keyword)| *keyword == name);
                found.map_or_else(|| self.fail("a flag"), |&(flag, _)| flag)
            });
            self.read.sort_unstable();
            self.read.dedup();
            return Statement::Given(condition, self.read.clone(), flag.unwrap_or_default());
        }
        let (implicit, name) = (self.eat("$"), self.name());
        self.expect("=");
        let value = self.expression();
        match self.program.operands.iter().position(|operand| operand.name == name) {
            _ if implicit => Statement::DefineImplicit(name, value),
            Some(slot) => Statement::Define(slot, value),
            None => {
                self.names.push(name);
                Statement::Let(value)
            }
        }
    }

    fn expression(&mut self) -> Expr {
        let condition = self.infix(1);
        if !self.eat("?") {
            return condition;
        }
        let yes = self.expression();
        self.expect(":");
        Expr::Choose(Box::new([condition, yes, self.expression()]))
    }

    fn infix(&mut self, loosest: u8) -> Expr {
        let mut left = self.prefix();
        loop {
            let next = OPERATORS.iter().find(|(spelling, ..)| self.rest.trim_start().starts_with(spelling));
            let Some(&(spelling, binding, operator)) = next.filter(|(_, binding, _)| *binding >= loosest)
            else {
                return left;
            };
            self.expect(spelling);
            let operands = Box::new([left, self.infix(binding + 1)]);
            left = match operator {
                Infix::Binary(operation) => Expr::Binary(operation, operands),
                Infix::Compare(comparison) => Expr::Compare(comparison, operands),
            };
        }
    }

    fn prefix(&mut self) -> Expr {
        for (spelling, make) in [("!", Expr::Not as fn(_) -> _), ("~", Expr::Invert), ("-", Expr::Negate)] {
            if self.eat(spelling) {
                return make(Box::new(self.prefix()));
            }
        }
        let mut value = self.primary();
        while self.eat("[") {
            let high = self.infix(1);
            value = match self.eat(":") {
                true => Expr::Slice(Box::new([value, high, self.infix(1)])),
                false => Expr::Bit(Box::new([value, high])),
            };
            self.expect("]");
        }
        value
    }

    fn primary(&mut self) -> Expr {
        if self.eat("(") {
            let inner = self.expression();
            self.expect(")");
            return inner;
        }
        if self.eat("$") {
            return Expr::Implicit(self.name());
        }
        let name = self.name();
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            let (digits, radix) = name.strip_prefix("0x").map_or((name, 10), |digits| (digits, 16));
            return Expr::Number(
                i128::from_str_radix(digits, radix).unwrap_or_else(|_| self.fail("a number")),
            );
        }
        if self.eat("(") {
            return self.call(name);
        }
        match self.names.iter().rposition(|&known| known == name) {
            Some(slot) => {
                self.read.push(slot);
                Expr::Slot(slot)
            }
            None if name == "index" => Expr::Index,
            None => self.fail("a name that is defined"),
        }
    }

    fn call(&mut self, name: &str) -> Expr {
        if name == "reduce" {
            let function = self.name();
            self.expect(",");
            let arguments = self.list(Self::expression);
            self.program.reduces = true;
            return Expr::Reduce(self.callee(function, 2), arguments);
        }
        let arguments = self.list(Self::expression);
        match (name, &arguments[..]) {
            ("width", &[Expr::Slot(slot)]) => {
                self.read.pop();
                Expr::Width(slot)
            }
            ("size", &[Expr::Slot(slot)]) => {
                self.read.pop();
                Expr::Size(slot)
            }
            ("old", &[Expr::Slot(slot)]) => {
                self.program.reads_old = true;
                Expr::Old(slot)
            }
            ("each", _) => {
                Expr::Each(arguments.try_into().unwrap_or_else(|_| self.fail("a size and a value")))
            }
            _ => Expr::Call(self.callee(name, arguments.len()), arguments),
        }
    }

    fn callee(&self, name: &str, arguments: usize) -> Callee {
        match self.table.function(name) {
            Some(function) if function.parameters == arguments => Callee::Macro(function),
            Some(_) => self.fail("as many arguments as the function takes"),
            None => (self.table.native(name).map(Callee::Native))
                .or(Builtin::named(name).map(Callee::Builtin))
                .unwrap_or_else(|| self.fail("a function that is defined")),
        }
    }

    /// The items up to a `)`.
    fn list<T>(&mut self, item: fn(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",");
            }
            items.push(item(self));
        }
        items
    }

    fn slot(&mut self) -> Slot {
        let name = self.name();
        self.names.iter().position(|&known| known == name).unwrap_or_else(|| self.fail("an operand"))
    }

    fn name(&mut self) -> &'static str {
        let text = self.rest.trim_start();
        let end = text.find(|character: char| !character.is_ascii_alphanumeric() && character != '_');
        let name;
        (name, self.rest) = text.split_at(end.unwrap_or(text.len()));
        if name.is_empty() { self.fail("a name") } else { name }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) {
        if !self.eat(token) {
            self.fail(token)
        }
    }

    fn end(&self) {
        if !self.rest.trim().is_empty() {
            self.fail("the end")
        }
    }

    fn fail(&self, expected: &str) -> ! {
        panic!("in the semantics `{}`: expected {expected} before `{}`", self.whole, self.rest)
    }
}
