//! What the passes would do to the instruction under the cursor, or why they would not.

use mir_machine::Instruction;
use mir_rewrite::{Input, Pass, Refusal, weaker_hexagon_cell};
use mir_syntax::{Span, TextEdit, apply_edits, lines};

use crate::{Analysis, Located, Markdown};

const MOST_REWRITES: usize = 4;
const MOST_CHANGED_PLACES: usize = 6;

pub(super) fn proposals(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let function = &at.function;
    let name = function.root().get("name").map(|name| name.span()).filter(|name| name.touches(offset));
    let label = || function.body.blocks.iter().map(|block| block.label).find(|label| label.touches(offset));
    let place = name.or(function.instruction_at(offset).map(Instruction::span)).or_else(label)?;
    let mut has_said = false;
    for (pass, outcome) in at.proposals(place) {
        if let Some(obstacle) = outcome.obstacle.filter(|_| name.is_some()) {
            out.paragraph().strong(pass.name).message(&format!(" does not run: {obstacle}."));
            has_said = true;
        }
        for rewrite in
            outcome.offered().filter(|rewrite| rewrite.involves(function, place)).take(MOST_REWRITES)
        {
            out.paragraph()
                .strong(pass.name)
                .message(&format!(" would {}: {}.", rewrite.title, rewrite.reason));
            out.block("diff", before_and_after(&function.text, &rewrite.edits(function), offset));
            has_said = true;
        }
        for refusal in outcome.refusals.iter().filter(|refusal| place.touches(refusal.place.start)) {
            explain(at, pass, refusal, out);
            has_said = true;
        }
    }
    has_said.then(|| function.operand_at(offset).map_or(place, |operand| operand.span()))
}

pub(super) fn hexagon_cell(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let operand = at
        .function
        .operand_at(offset)
        .filter(|operand| operand.name_span().touches(offset) && at.is_valid())?;
    let cell = weaker_hexagon_cell(
        &Input::new(&at.function, &|| Analysis::values(at, &|| at.snapshot.poll())),
        operand,
    )?;
    out.strong("hexagon-constp").message(&format!(" knows less: its cell is {cell}."));
    Some(operand.name_span())
}

fn explain(at: &Located, pass: &Pass, refusal: &Refusal, out: &mut Markdown) {
    out.paragraph().strong(pass.name).message(&refusal.message());
    if let Some(cause) = refusal.cause {
        out.text(" on ").line_link(at.line(cause.start));
    }
    out.text(".");
}

/// The lines that `edits` change; of many, those nearest to `offset`.
fn before_and_after(text: &str, edits: &[TextEdit], offset: u32) -> String {
    let whole_lines = |Span { start, end }: Span| {
        let last =
            if end > start && lines::line_start(text, end as usize) == end as usize { end - 1 } else { end };
        Span::new(lines::line_start(text, start as usize), lines::next_line(text, last as usize))
    };
    let places: Vec<_> =
        edits.chunk_by(|first, second| second.span.start <= whole_lines(first.span).end).collect();
    let nearest = places.partition_point(|edits| edits[0].span.start < offset);
    let skipped =
        nearest.saturating_sub(MOST_CHANGED_PLACES / 2).min(places.len().saturating_sub(MOST_CHANGED_PLACES));
    let mut rows = Vec::new();
    for edits in places.iter().skip(skipped).take(MOST_CHANGED_PLACES) {
        let span = whole_lines(edits[0].span).cover(whole_lines(edits[edits.len() - 1].span));
        let moved = |edit: &TextEdit| {
            TextEdit::replace(
                Span { start: edit.span.start - span.start, end: edit.span.end - span.start },
                &*edit.text,
            )
        };
        let after = apply_edits(&text[span], &edits.iter().map(moved).collect::<Vec<_>>());
        let [old, new] = [&text[span], &after]
            .map(|text| text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()));
        let mut changed = |sign: char, lines: &mut dyn Iterator<Item = &str>| {
            rows.extend((&mut *lines).take(2 * MOST_CHANGED_PLACES).map(|line| format!("{sign} {line}")));
            rows.extend(lines.next().map(|_| format!("{sign} …")));
        };
        changed(
            '-',
            &mut old
                .clone()
                .filter(|line| new.clone().take(4 * MOST_CHANGED_PLACES).all(|other| other != *line)),
        );
        changed(
            '+',
            &mut new
                .clone()
                .filter(|line| old.clone().take(4 * MOST_CHANGED_PLACES).all(|other| other != *line)),
        );
    }
    rows.extend(
        (places.len() > MOST_CHANGED_PLACES)
            .then(|| format!("  and {} more places", places.len() - MOST_CHANGED_PLACES)),
    );
    rows.join("\n")
}
