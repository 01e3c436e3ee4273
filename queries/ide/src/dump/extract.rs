//! Turns a section into a `.mir` test for the pass that ran next.

mod amdgpu;
mod body;
mod fields;
mod module;
mod run_line;

use std::collections::BTreeSet;

use mir_machine::Target;
use mir_machine::codes::MISSING_IMPLICIT_OPERAND;
use mir_syntax::dump::Listing;
use mir_syntax::{Severity, apply_edits};
use mir_target::Family;

use super::Dump;
use crate::{Origin, Settings, batch};

pub struct Extract {
    pub text: String,
    /// What could not be recovered, and what llc will say of the result. The text has them as comments.
    pub notes: Vec<String>,
}

/// A set, since most hold of many instructions.
type Notes = BTreeSet<String>;

impl Dump {
    /// Fails with the reason if the section is cut off or its target is not known.
    pub fn extract(&self, section: usize, settings: &Settings) -> Result<Extract, String> {
        let summary = self.summary(self.module_of(section), settings);
        if !self.sections[section].is_whole {
            return Err("the section breaks off before its end".into());
        }
        let function = self.analyse(section, &summary).function;
        if function.subtarget.is_generic() {
            return Err("the dump does not show its target; set the triple".into());
        }
        let listing = Listing::parse(&self.text(section), &mut Vec::new());
        let mut notes = Notes::new();
        let pass = self.next_pass(section, function.subtarget.backend(), &mut notes);
        let mut text = module::write(&function, &mut notes);
        text += "---\n";
        text += &fields::write(&function, &listing, &mut notes);
        text += &body::write(&function, &mut notes);
        text += "...\n";

        let settings = settings.release_only();
        let errors = |text: &str| {
            let findings = batch::check(text, &settings).into_iter();
            findings.filter(|finding| finding.severity == Severity::Error).map(|finding| finding.diagnostic)
        };
        let mut target = summary.targets[0].target.clone();
        if summary.targets[0].origin == Origin::Inferred {
            notes.insert("the triple is inferred from the opcodes".into());
        }
        if function.ir().is_none() && target.cpu.is_empty() {
            notes.insert("the dump does not show the CPU; set it if it matters to the pass".into());
            if function.subtarget.family() == Family::Amdgpu {
                let with = |cpu: &&str| Target { cpu: cpu.to_string(), ..target.clone() };
                let faults = |target: &Target| errors(&(run_line::write(target, pass) + &text)).count();
                target = amdgpu::GENERATIONS.iter().map(with).min_by_key(faults).unwrap_or(target);
            }
        }
        let text = run_line::write(&target, pass) + &text;
        // Passes may drop or narrow an implicit operand that llc insists on when it reads a file.
        let lacks: Vec<_> = errors(&text).filter(|error| error.code == &MISSING_IMPLICIT_OPERAND).collect();
        if !lacks.is_empty() {
            notes.insert("implicit operands are written as llc needs to read them".into());
        }
        let text = apply_edits(
            &text,
            lacks.iter().filter_map(|error| error.fixes.first()).flat_map(|fix| &fix.edits),
        );
        let refusal =
            errors(&text).next().map(|error| format!("llc will refuse this file: {}", error.message));
        let notes: Vec<_> = notes.into_iter().chain(refusal).collect();

        let comments: String =
            notes.iter().map(|note| format!("# Note: {}.\n", note.replace(char::is_control, " "))).collect();
        let (run, rest) = text.split_once('\n').unwrap_or_default();
        Ok(Extract { text: format!("{run}\n{comments}\n{rest}"), notes })
    }
}
