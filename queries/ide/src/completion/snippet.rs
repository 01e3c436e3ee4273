//! Text with places to fill in.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snippet {
    /// Each with whether it is a placeholder.
    pieces: Vec<(String, bool)>,
}

impl Snippet {
    /// `template` has its placeholders between `«` and `»`.
    pub(super) fn of(template: &str) -> Snippet {
        let pieces = template.split(['«', '»']).enumerate();
        Snippet { pieces: pieces.map(|(position, piece)| (piece.into(), position % 2 == 1)).collect() }
    }

    /// For an editor without snippets.
    pub fn plain(&self) -> String {
        self.pieces.iter().map(|(text, _)| text.as_str()).collect()
    }

    /// In the syntax that editors share: `${1:placeholder}`.
    pub fn with_stops(&self) -> String {
        let mut stops = 1..;
        let write = |(text, is_placeholder): &(String, bool)| {
            let text = text.replace('\\', r"\\").replace('$', r"\$");
            match is_placeholder.then(|| stops.next()).flatten() {
                Some(stop) => format!("${{{stop}:{}}}", text.replace('}', r"\}")),
                None => text,
            }
        };
        self.pieces.iter().map(write).collect()
    }
}
