//! The lenses, actions and commands of a pass dump, and histories as lists of places.

use anyhow::Result;
use mir_ide::dump::{Dump, Section};
use mir_ide::llc::ChangedFunction;
use mir_syntax::Span;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::*;

use super::Server;
use super::commands::{DUMP_DIFF, DUMP_EXTRACT};
use super::convert::File;

pub const ACTION_KIND: CodeActionKind = CodeActionKind::REFACTOR_EXTRACT;

#[derive(Deserialize)]
pub struct OfSection {
    uri: Url,
    line: u32,
    show: Option<bool>,
}

/// None unless the file is a dump.
pub fn lenses(file: &File) -> Option<Vec<CodeLens>> {
    let dump = file.text().dump()?;
    let has_diff = |(_, it): &(_, &Section)| it.is_whole && it.is_changed && it.previous.is_some();
    let lenses = dump.sections.iter().enumerate().filter(has_diff).map(|(position, section)| {
        let range = file.range(Span::at(section.span.start));
        let title = format!("Show what {} changed", dump.cause(position, ""));
        CodeLens { range, command: Some(command(file, title, DUMP_DIFF, range)), data: None }
    });
    Some(lenses.collect())
}

pub fn actions(
    file: &File,
    range: Range,
    is_wanted: impl Fn(&CodeActionKind) -> bool,
) -> Option<CodeActionResponse> {
    section_at(file, range.start.line).ok().filter(|_| is_wanted(&ACTION_KIND))?;
    let title = "Extract this section as a .mir test".to_owned();
    let command = Some(command(file, title.clone(), DUMP_EXTRACT, range));
    Some(vec![CodeAction { title, kind: Some(ACTION_KIND), command, ..Default::default() }.into()])
}

pub fn history(file: &File, position: Position) -> Option<GotoDefinitionResponse> {
    let events = file.history(file.offset(position)?)?;
    Some(events.into_iter().map(|event| file.location(event.span)).collect::<Vec<_>>().into())
}

impl Server {
    pub(super) async fn dump_diff(&self, OfSection { uri, line, show }: OfSection) -> Result<Value> {
        let question = move |file: &File| {
            let (dump, position) = section_at(file, line)?;
            let Section { function, previous, is_changed, .. } = &dump.sections[position];
            let previous = previous.ok_or("this is the function's first section")?;
            let (name, before, after) = (function.to_string(), dump.code(previous), dump.code(position));
            Ok((
                dump.cause(position, ""),
                Vec::from_iter(is_changed.then_some(ChangedFunction { name, before, after })),
            ))
        };
        let (pass, functions) = self.ask(&uri, question).await?;
        self.diff(&pass, &functions, "", show != Some(false)).await
    }

    pub(super) async fn dump_extract(&self, OfSection { uri, line, show }: OfSection) -> Result<Value> {
        let question = move |file: &File| {
            let (dump, position) = section_at(file, line)?;
            dump.extract(position, file.settings())
        };
        let extract = self.ask(&uri, question).await?;
        if show != Some(false) {
            self.show(".mir", &extract.text).await?;
        }
        Ok(json!({"text": extract.text, "messages": extract.notes.join("\n")}))
    }
}

fn section_at<'a>(file: &'a File, line: u32) -> Result<(&'a Dump, usize), String> {
    let dump = file.text().dump().ok_or("this file is not a pass dump")?;
    let position = file.offset(Position::new(line, 0)).and_then(|offset| dump.section_at(offset));
    let position = position.ok_or("this line is in no section of machine code")?;
    if dump.sections[position].is_whole {
        Ok((dump, position))
    } else {
        Err("the section breaks off before its end".into())
    }
}

fn command(file: &File, title: String, name: &str, range: Range) -> Command {
    Command::new(title, name.into(), Some(vec![json!({"uri": file.uri, "line": range.start.line})]))
}
