//! Every field of a machine function: its type, its default and what it means.

mod function;
mod function_info;
mod validate;

pub use function::{FUNCTION, STACK_IDS};
pub use function_info::function_info;
pub use validate::validate;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub name: &'static str,
    pub value: Value,
    /// The value, as llc prints it, that means the same as leaving the key out; none if no value does.
    pub default: Option<&'static str>,
    pub required: bool,
    /// The key does not exist beside this other key with this value (with any value, if it is empty).
    pub unless: Option<(&'static str, &'static str)>,
    /// The first and last LLVM release that has it.
    pub releases: (u32, u32),
    pub description: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Bool,
    /// Of this many bits.
    Unsigned(u32),
    Signed(u32),
    /// A power of two in decimal.
    Alignment,
    /// The same, or 0 for none.
    MaybeAlignment,
    Choice(&'static [&'static str]),
    Text,
    /// A physical register: `'$name'`.
    Register,
    /// A register class, a register bank or `_`.
    Class,
    /// `'%bb.0'`
    Block,
    /// `'%stack.0'`
    StackObject,
    /// `'%stack.0'` or `'%fixed-stack.0'`, by position and not by `id`.
    FrameIndex,
    /// `'!0'`, or a node written in place.
    Metadata,
    Body,
    List(&'static Value),
    Map(&'static [Key]),
    /// A map with keys of the user's choice.
    OpenMap,
    /// The map that [`function_info`] gives for the back end.
    FunctionInfo,
}

/// The value that leaves a field without a default unset.
pub const UNSET: &str = "<none>";

impl Key {
    pub fn is_in(&self, release: u32) -> bool {
        (self.releases.0..=self.releases.1).contains(&release)
    }

    const fn since(self, release: u32) -> Key {
        Key { releases: (release, self.releases.1), ..self }
    }

    const fn until(self, release: u32) -> Key {
        Key { releases: (self.releases.0, release), ..self }
    }

    const fn unless(self, key: &'static str, value: &'static str) -> Key {
        Key { unless: Some((key, value)), ..self }
    }
}

/// A key whose absence means something of its own, such as "work it out".
const fn optional(name: &'static str, value: Value, description: &'static str) -> Key {
    Key { name, value, default: None, required: false, unless: None, releases: (0, u32::MAX), description }
}

const fn required(name: &'static str, value: Value, description: &'static str) -> Key {
    Key { required: true, ..optional(name, value, description) }
}

const fn key(name: &'static str, value: Value, default: &'static str, description: &'static str) -> Key {
    Key { default: Some(default), ..optional(name, value, description) }
}

const fn flag(name: &'static str, description: &'static str) -> Key {
    key(name, Value::Bool, "false", description)
}

const fn count(name: &'static str, description: &'static str) -> Key {
    key(name, Value::Unsigned(32), "0", description)
}

const fn list(name: &'static str, item: &'static Value, description: &'static str) -> Key {
    key(name, Value::List(item), "[]", description)
}
