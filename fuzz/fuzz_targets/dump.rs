//! Any text that is taken for a pass dump. Seed it with the output of `llc -print-after-all`.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|text: &str| -> Corpus {
    if !mir_syntax::dump::is_dump(text) {
        return Corpus::Reject;
    }
    mir_fuzz::open_in_editor(text);
    Corpus::Keep
});
