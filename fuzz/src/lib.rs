//! What the fuzz targets share.

use std::sync::Arc;

use mir_ide::{ActionKind, Cancellation, OpenFile};

/// Asks what an editor would. libFuzzer stops at any panic, even one that mir-lsp would contain.
pub fn open_in_editor(text: &str) {
    let file = OpenFile::new(text, Arc::default()).unwrap();
    file.query(&Cancellation::default(), |snapshot| {
        for finding in snapshot.findings() {
            let edits = finding.diagnostic.fixes.iter().flat_map(|fix| &fix.edits);
            for span in edits.map(|edit| edit.span).chain([finding.diagnostic.span]) {
                assert!(text.get(span.range()).is_some(), "{finding:?} is not in the text");
            }
        }
        for (offset, _) in text.rmatch_indices(['%', '$']).step_by(7).take(8) {
            snapshot.hover(offset as u32);
        }
        snapshot.actions(ActionKind::Rewrite, snapshot.text().lines().span());
    });
}
