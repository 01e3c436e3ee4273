//! Checks a function's fields against the schema.

use super::{FUNCTION, Key, UNSET, Value, function_info};
use crate::yaml::{Kind, Node};
use crate::{Diagnostic, Span, TextEdit, codes};

/// Without a known `back_end`, the keys of `machineFunctionInfo` are not checked.
pub fn validate(root: Node, back_end: Option<&str>, release: u32) -> Vec<Diagnostic> {
    let mut validator = Validator { back_end, release, diagnostics: Vec::new() };
    validator.map(root, FUNCTION);
    validator.diagnostics
}

struct Validator<'a> {
    back_end: Option<&'a str>,
    release: u32,
    diagnostics: Vec<Diagnostic>,
}

impl Validator<'_> {
    fn map(&mut self, map: Node, keys: &[Key]) {
        let mut seen = 0u64;
        let mut next = 0;
        let mut complete = !map.is_broken();
        for entry in map.entries() {
            let name = entry.key();
            // Keys mostly come in the table's order.
            let is_it = |&index: &usize| keys[index].name == name && keys[index].is_in(self.release);
            let Some(index) = (next..keys.len()).chain(0..next).find(is_it) else {
                complete = false;
                if !entry.is_broken() {
                    self.unknown_key(entry, keys);
                }
                continue;
            };
            next = index + 1;
            let key = &keys[index];
            if seen & 1 << index != 0 {
                let first = map.get(name).unwrap_or(entry).key_span();
                let message = format!("`{name}` is given twice");
                let found = Diagnostic::new(&codes::DUPLICATE_KEY, entry.key_span(), message);
                self.diagnostics.push(found.related(first, "first given here"));
            } else if let Some((other, value)) = excluded_by(map, key) {
                let reason = if value.is_empty() { other.to_owned() } else { format!("{other}: {value}") };
                let message = format!("`{name}` cannot be given together with `{reason}`");
                self.diagnostics.push(Diagnostic::new(&codes::UNKNOWN_KEY, entry.key_span(), message));
            } else if key.required
                || key.default.is_some()
                || key.value == Value::Body
                || entry.as_str() != UNSET
            {
                self.value(entry, key.value, name);
            }
            seen |= 1 << index;
        }
        let is_missing = |&(index, key): &(usize, &Key)| {
            key.required && seen & 1 << index == 0 && excluded_by(map, key).is_none()
        };
        let missing = keys.iter().enumerate().filter(is_missing);
        if complete && missing.clone().next().is_some() {
            let missing: Vec<_> = missing.map(|(_, key)| describe(key)).collect();
            let message = format!("missing the required key {}", missing.join(" and "));
            let span = map.entries().next().map_or(place(map), Node::key_span);
            self.diagnostics.push(Diagnostic::new(&codes::MISSING_KEY, span, message));
        }
    }

    fn unknown_key(&mut self, entry: Node, keys: &[Key]) {
        let (name, span, release) = (entry.key(), entry.key_span(), self.release);
        let error = |message: String| Diagnostic::new(&codes::UNKNOWN_KEY, span, message);
        self.diagnostics.push(match keys.iter().find(|key| key.name == name) {
            Some(key) if release < key.releases.0 => {
                error(format!("LLVM {release} has no key `{name}`; it came with LLVM {}", key.releases.0))
            }
            Some(key) => {
                error(format!("LLVM {release} has no key `{name}`; LLVM {} was the last", key.releases.1))
            }
            None => {
                let known = keys.iter().filter(|key| key.is_in(release)).map(|key| key.name);
                error(format!("unknown key `{name}`")).suggest(span, name, known)
            }
        });
    }

    fn value(&mut self, node: Node, value: Value, name: &str) {
        match (value, node.kind()) {
            (Value::Map(keys), Kind::Map | Kind::Empty) => self.map(node, keys),
            (Value::FunctionInfo, Kind::Map) => {
                if let Some(keys) = self.back_end.and_then(function_info) {
                    self.map(node, keys);
                }
            }
            (Value::List(item), Kind::List) => node.items().for_each(|node| self.value(node, *item, name)),
            _ if node.is_broken() || fits(node, value) => {}
            _ => {
                let message = format!("`{name}` expects {}", expectation(value));
                let found = Diagnostic::new(&codes::INVALID_VALUE, place(node), message);
                let (span, written) = (node.value_span(), node.as_str());
                self.diagnostics.push(match value {
                    Value::Choice(choices) if node.is_scalar() => {
                        found.suggest(span, &written, choices.iter().copied())
                    }
                    Value::Bool if node.is_scalar() => found.suggest(span, &written, ["true", "false"]),
                    Value::List(_) if node.kind() == Kind::Quoted && written.is_empty() => {
                        found.fix("Change to `[]`", TextEdit::replace(node.span(), "[]"))
                    }
                    _ => found,
                });
            }
        }
    }
}

fn excluded_by(map: Node, key: &Key) -> Option<(&'static str, &'static str)> {
    key.unless.filter(|(other, value)| {
        map.get(other).is_some_and(|node| value.is_empty() || node.as_str() == *value)
    })
}

fn describe(key: &Key) -> String {
    match key.unless {
        Some((other, "")) => format!("`{other}` or `{}`", key.name),
        _ => format!("`{}`", key.name),
    }
}

/// Where to report a node: a map in lines or a missing value is best shown by its key.
fn place(node: Node) -> Span {
    if node.is_scalar() || node.key_span().is_empty() { node.span() } else { node.key_span() }
}

/// Whether `node`, whose children need no check, is such a value.
fn fits(node: Node, value: Value) -> bool {
    let alignment = || node.as_str().parse::<u64>().ok().filter(|_| !node.as_str().starts_with('+'));
    match value {
        Value::Bool => node.as_bool().is_some(),
        Value::Unsigned(bits) => {
            node.as_wide_int().is_some_and(|number| number >> bits == 0) && !node.as_str().starts_with('-')
        }
        Value::Signed(bits) => {
            node.as_wide_int().is_some_and(|number| matches!(number >> (bits - 1), 0 | -1))
        }
        Value::Alignment => alignment().is_some_and(u64::is_power_of_two),
        Value::MaybeAlignment => alignment().is_some_and(|number| number == 0 || number.is_power_of_two()),
        Value::Choice(choices) => choices.contains(&&*node.as_str()),
        Value::FrameIndex => {
            let written = node.as_str();
            let number = written.strip_prefix("%stack.").or_else(|| written.strip_prefix("%fixed-stack."));
            number.is_some_and(|number| {
                number.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
            })
        }
        Value::List(_) => {
            node.kind() == Kind::Empty || matches!(&*node.as_str(), "~" | "null" | "Null" | "NULL")
        }
        Value::Map(_) | Value::OpenMap | Value::FunctionInfo => {
            matches!(node.kind(), Kind::Map | Kind::Empty)
        }
        Value::Text
        | Value::Register
        | Value::Class
        | Value::Block
        | Value::StackObject
        | Value::Metadata
        | Value::Body => node.is_scalar(),
    }
}

fn expectation(value: Value) -> String {
    let text = match value {
        Value::Unsigned(bits) => return format!("a number from 0 to {}", u64::MAX >> (64 - bits)),
        Value::Signed(bits) => return format!("a signed {bits}-bit number"),
        Value::Choice(choices) => return format!("one of `{}`", choices.join("`, `")),
        Value::Bool => "`true` or `false`",
        Value::Alignment => "a power of two, in decimal",
        Value::MaybeAlignment => "0 or a power of two, in decimal",
        Value::Text => "a text",
        Value::Register => "a register, such as `'$name'`",
        Value::Class => "a register class, a register bank or `_`",
        Value::Block => "a block, such as `'%bb.0'`",
        Value::StackObject => "a stack object, such as `'%stack.0'`",
        Value::FrameIndex => "`'%stack.N'` or `'%fixed-stack.N'`",
        Value::Metadata => "metadata, such as `'!0'`",
        Value::Body => "`|`, with the blocks on the lines below",
        Value::List(_) => "a list",
        Value::Map(_) | Value::OpenMap | Value::FunctionInfo => "`key: value` pairs",
    };
    text.to_owned()
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use crate::yaml::Fields;

    fn check(text: &str, release: u32, expected: Expect) {
        let (fields, errors) = Fields::parse(text);
        assert_eq!(errors, []);
        let found = super::validate(fields.root(text), Some("AMDGPU"), release);
        let lines = found.iter().map(|found| format!("{}: {}\n", &text[found.span], found.message));
        expected.assert_eq(&lines.collect::<String>());
    }

    #[test]
    fn checks_keys() {
        check(
            "name: f\ntracksRegLivenes: true\nname: g\nstack:\n- { id: 0 }\n- { id: 1, type: variable-sized, size: 4 }\n\
             - { id: 2, sise: 4 }\nmachineFunctionInfo:\n  hasRedZone: true\n  argumentInfo: { queuePtr: { mask: 1 } }\n",
            22,
            expect![[r#"
                tracksRegLivenes: unknown key `tracksRegLivenes`; did you mean `tracksRegLiveness`?
                name: `name` is given twice
                id: missing the required key `size`
                size: `size` cannot be given together with `type: variable-sized`
                sise: unknown key `sise`; did you mean `size`?
                hasRedZone: unknown key `hasRedZone`
                mask: missing the required key `reg` or `offset`
            "#]],
        );
    }

    #[test]
    fn checks_values() {
        check(
            "name: f\nalignment: 3\nlegalized: ture\nisSSA: <none>\nliveins: ~\nregisters: {}\nstack:\n\
             - { id: -1, size: 0x10, stack-id: noaloc }\nmachineFunctionInfo: { scavengeFI: '0' }\nbody:\n",
            22,
            expect![[r#"
                3: `alignment` expects 0 or a power of two, in decimal
                ture: `legalized` expects `true` or `false`; did you mean `true`?
                registers: `registers` expects a list
                -1: `id` expects a number from 0 to 4294967295
                noaloc: `stack-id` expects one of `default`, `sgpr-spill`, `scalable-vector`, `scalable-predicate-vector`, `wasm-local`, `noalloc`; did you mean `noalloc`?
                '0': `scavengeFI` expects `'%stack.N'` or `'%fixed-stack.N'`
                body: `body` expects `|`, with the blocks on the lines below
            "#]],
        );
    }

    #[test]
    fn knows_the_releases() {
        let text = "name: f\nisSSA: true\nhasEHCatchret: false\nframeInfo: { savePoint: '' }\n";
        check(
            text,
            19,
            expect![[r#"
            isSSA: LLVM 19 has no key `isSSA`; it came with LLVM 20
        "#]],
        );
        check(
            text,
            22,
            expect![[r#"
            hasEHCatchret: LLVM 22 has no key `hasEHCatchret`; LLVM 20 was the last
            '': `savePoint` expects a list
        "#]],
        );
    }
}
