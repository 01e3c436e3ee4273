//! The passes that turn a reproducer into a test. Each works on a whole file.

mod drop_defaults;
mod renumber;
mod strip_ir;
mod yaml_edits;

use mir_machine::{Function, Target};
use mir_syntax::TextEdit;
use mir_syntax::ir::Module;
use mir_syntax::yaml::Node;

pub use self::drop_defaults::inline_class;
pub use self::yaml_edits::remove_nodes;

pub struct Cleanup {
    pub name: &'static str,
    /// An imperative phrase, fit for a menu.
    pub title: &'static str,
    /// Whether there is anything to do for this function.
    pub applies_to: fn(&Function) -> bool,
    /// The edits, counted from the start of the file, or why there can be none.
    run: fn(&File) -> Result<Vec<TextEdit>, String>,
}

pub static CLEANUPS: [Cleanup; 3] = [
    Cleanup {
        name: "renumber",
        title: "Renumber registers and blocks in order of appearance",
        applies_to: |function| !renumber::edits(function).is_empty(),
        run: |file| Ok(file.edit_each(renumber::edits)),
    },
    Cleanup {
        name: "drop-defaults",
        title: "Drop fields at their default and move register classes inline",
        applies_to: |function| !drop_defaults::edits(function).is_empty(),
        run: |file| Ok(file.edit_each(drop_defaults::edits)),
    },
    Cleanup {
        name: "strip-ir",
        title: "Strip the IR module and debug information",
        applies_to: strip_ir::applies_to,
        run: strip_ir::edits,
    },
];

/// The parts of a file, each with the offset at which it starts.
pub struct File<'a> {
    pub module: Option<(u32, &'a Module)>,
    pub functions: Vec<(u32, &'a Function)>,
    /// What each llc command would read the file as if it had no module.
    pub targets: Vec<Target>,
}

impl Cleanup {
    pub fn named(name: &str) -> Option<&'static Cleanup> {
        CLEANUPS.iter().find(|cleanup| cleanup.name == name)
    }

    /// Refuses a file with a function that cannot be read, where a name might be missed.
    pub fn edits(&self, file: &File) -> Result<Vec<TextEdit>, String> {
        let fault = file.functions.iter().find_map(|(_, function)| {
            if function.fields.body().is_none() && function.root().get("body").is_some_and(Node::is_scalar) {
                return Some(format!("the body of `{}` is in quotes; write it after `|`", function.name));
            }
            let error = function.first_error()?;
            Some(format!("`{}` has an error to mend first: {}", function.name, error.message))
        });
        fault.map_or_else(|| (self.run)(file), Err)
    }
}

impl File<'_> {
    fn edit_each(&self, mut edits: impl FnMut(&Function) -> Vec<TextEdit>) -> Vec<TextEdit> {
        let each = self
            .functions
            .iter()
            .flat_map(|&(start, function)| edits(function).into_iter().map(move |edit| edit.shifted(start)));
        each.collect()
    }
}
