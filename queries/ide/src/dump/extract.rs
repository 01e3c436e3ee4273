//! Turns a section into a `.mir` test for the pass that ran next.

mod amdgpu;
mod body;
mod fields;
mod module;

use std::collections::BTreeSet;

use mir_machine::codes::MISSING_IMPLICIT_OPERAND;
use mir_syntax::dump::{Banner, Listing};
use mir_syntax::{Severity, apply_edits};

use super::Dump;
use crate::{Origin, Settings, Summary, batch};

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
        let run = self.run_line(section, &summary, &mut notes);
        let mut text = module::write(&function, &mut notes);
        text += "---\n";
        text += &fields::write(&function, &listing, &mut notes);
        text += &body::write(&function, &mut notes);
        text += "...\n";

        let settings = Settings { llvm: settings.llvm.clone(), ..Settings::default() };
        let errors = |text: &str| {
            let findings = batch::check(text, &settings).into_iter();
            findings.filter(|finding| finding.severity == Severity::Error).map(|finding| finding.diagnostic)
        };
        // Passes may drop or narrow an implicit operand that llc insists on when it reads a file.
        let text = run + &text;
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

    fn run_line(&self, section: usize, summary: &Summary, notes: &mut Notes) -> String {
        let choice = &summary.targets[0];
        if choice.origin == Origin::Inferred {
            notes.insert("the triple is inferred from the opcodes, and the CPU is not known".into());
        }
        let known = summary
            .release
            .backend_for(&choice.target.triple)
            .into_iter()
            .flat_map(|backend| backend.passes());
        let mut known = known.chain(summary.release.passes());
        let next = self.next_pass(section);
        let pass = next.and_then(|next| {
            next.id.as_deref().or_else(|| Some(&known.find(|pass| *pass.title == *next.title)?.name))
        });
        if pass.is_none() {
            let what = next
                .map_or("the next pass".into(), |next| format!("the `-run-pass` name of `{}`", next.title));
            notes.insert(format!("the dump does not show {what}"));
        }
        let target = &choice.target;
        let options = [
            ("mtriple", &*target.triple),
            ("mcpu", &target.cpu),
            ("mattr", &target.features),
            ("run-pass", pass.unwrap_or("none")),
        ];
        // These come from the dump's text, and lit hands the line to a shell.
        let is_plain = |character: &char| character.is_ascii_alphanumeric() || "-_.,+".contains(*character);
        let options = options.iter().filter(|(_, value)| !value.is_empty());
        let options = options
            .map(|(name, value)| format!(" -{name}={}", value.chars().filter(is_plain).collect::<String>()));
        format!("# RUN: llc{} -o - %s\n", options.collect::<String>())
    }

    fn next_pass(&self, section: usize) -> Option<&Banner> {
        let own = &self.sections[section];
        let next = || self.sections[section + 1..].iter().find(|later| later.function == own.function);
        Some(&if own.banner.is_before { own } else { next()? }.banner)
            .filter(|banner| !banner.title.is_empty())
    }
}
