use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use mir_syntax::Span;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use salsa::{Database, EventKind};

use super::{RUN, function};
use crate::database::Db;
use crate::{ActionKind, Cancellation, OpenFile, Settings, Snapshot, batch};

fn open(text: &str) -> OpenFile {
    OpenFile::new(text, Arc::default()).unwrap()
}

fn ask<T>(file: &OpenFile, question: impl FnOnce(&Snapshot) -> T) -> T {
    file.query(&Cancellation::default(), question).unwrap()
}

#[test]
fn an_edit_in_one_function_reruns_no_query_of_another() {
    let executed = Arc::new(Mutex::new(Vec::new()));
    let log = executed.clone();
    let storage = salsa::Storage::new(Some(Box::new(move |event: salsa::Event| {
        if let EventKind::WillExecute { database_key } = event.kind {
            log.lock().unwrap().push(database_key);
        }
    })));
    let text = [RUN, &function("f"), &function("g"), &function("h")].concat();
    let mut file = OpenFile::with_database(&text, Arc::default(), Db { storage }).unwrap();
    let ask_all = |file: &OpenFile| {
        ask(file, |snapshot| {
            snapshot.findings();
            assert!(
                text.match_indices("%0:gpr").all(|(offset, _)| snapshot.hover(offset as u32 + 1).is_some())
            );
            let keys = std::mem::take(&mut *executed.lock().unwrap());
            let name =
                |key: &salsa::DatabaseKeyIndex| snapshot.db.ingredient_debug_name(key.ingredient_index());
            keys.iter().map(|key| name(key).into_owned()).collect::<Vec<_>>()
        })
    };
    assert_eq!(ask_all(&file).iter().filter(|name| *name == "report").count(), 4);

    let (second, _) = text.match_indices("ADDI").nth(1).unwrap();
    file.edit(Span::new(second, second + 4), "SLTIU").unwrap();
    assert_eq!(ask_all(&file), ["report", "analysis"]);
    assert_eq!(ask_all(&file), [""; 0]);
}

#[test]
fn a_slow_question_delays_no_edit_and_no_other_file() {
    let mut file = open(&function("f"));
    for is_overtaken in [false, true] {
        let (old, cancellation, (started, has_started)) =
            (file.clone(), Cancellation::default(), mpsc::channel());
        std::thread::scope(|scope| {
            let endless = scope.spawn(|| {
                old.query(&cancellation, |snapshot| {
                    started.send(()).unwrap();
                    (0..u64::MAX).for_each(|_| snapshot.poll());
                })
            });
            has_started.recv().unwrap();
            file.edit(Span::default(), RUN).unwrap();
            assert_eq!(ask(&open(&[RUN, &function("g")].concat()), Snapshot::findings), []);
            if is_overtaken {
                assert_eq!(ask(&file, Snapshot::findings), [])
            } else {
                cancellation.cancel()
            }
            assert_eq!(endless.join().unwrap(), None);
        });
    }
}

#[test]
fn a_file_outlives_a_panic_in_any_one_query() {
    let module = "--- |\n  define void @f() { ret void }\n  define void @g() { ret void }\n...\n";
    let text = [RUN, module, &function("f"), &function("g").replace("ADDI", "ADDII")].concat();
    let mut failed = BTreeSet::new();
    for doomed in 0.. {
        let (started, victim) = (AtomicUsize::new(0), Arc::new(OnceLock::new()));
        let log = victim.clone();
        let storage = salsa::Storage::new(Some(Box::new(move |event: salsa::Event| {
            if let EventKind::WillExecute { database_key } = event.kind
                && started.fetch_add(1, Ordering::Relaxed) == doomed
            {
                log.get_or_init(|| database_key.ingredient_index());
                panic!("a fault of ours");
            }
        })));
        let mut file = OpenFile::with_database(&text, Arc::default(), Db { storage }).unwrap();
        let _ = catch_unwind(AssertUnwindSafe(|| file.query(&Cancellation::default(), answers)));
        let Some(&query) = victim.get() else { break };
        failed.insert(ask(&file, |snapshot| snapshot.db.ingredient_debug_name(query).into_owned()));
        let changed = text.replace("%0, 1", "%0, 2");
        file.edit(Span::new(0, text.len()), &changed).unwrap();
        assert_eq!(ask(&file, answers), ask(&open(&changed), answers));
    }
    assert!(["module", "summary", "analysis", "report"].iter().all(|&it| failed.contains(it)), "{failed:?}");
}

const PIECES: &[&str] = &[
    "",
    "\n",
    "\r\n",
    "\r",
    " ",
    "---",
    "---\n",
    "\n...\n",
    "--- |\n",
    "\n---\nname: g\n",
    "name: f\n",
    "body: |\n",
    "#",
    ";",
    "/*",
    "é😀",
    "\u{feff}",
    "%0",
    "%7",
    ", ",
    " = ",
    "$x11",
    "  bb.1:\n",
    "    PseudoBR %bb.0\n",
    "@f",
    "'",
    "{",
    "# RUN: not llc -mtriple=riscv32 %s\n",
    "# OLD-NEXT: x\n",
];

fn answers(snapshot: &Snapshot) -> impl PartialEq + std::fmt::Debug + use<> {
    let whole = snapshot.text().lines().span();
    let text = snapshot.text().lines().slice(whole);
    let hovers: Vec<_> =
        text.match_indices(['%', '$']).map(|(offset, _)| snapshot.hover(offset as u32)).collect();
    let actions = [ActionKind::QuickFix, ActionKind::Rewrite].map(|kind| snapshot.actions(kind, whole));
    (snapshot.text().documents().to_vec(), snapshot.findings(), hovers, actions)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn after_any_edits_every_answer_equals_a_fresh_one(
        has_module: bool,
        edits in prop::collection::vec((any::<Index>(), any::<bool>(), select(&[0, 0, 1, 4, 30, 300][..]), select(PIECES)), 1..12),
    ) {
        let module = "--- |\n  define void @f() { ret void }\n  define void @g() { ret void }\n...\n";
        let mut text = [RUN, if has_module { module } else { "" }, &function("f"), "# between\n", &function("g")].concat();
        let mut file = open(&text);
        for (place, at_line_start, length, piece) in edits {
            let mut start = text.floor_char_boundary(place.index(text.len() + 1));
            if at_line_start {
                start = text[..start].rfind('\n').map_or(0, |at| at + 1);
            }
            let end = text.floor_char_boundary(start + length);
            text.replace_range(start..end, piece);
            file.edit(Span::new(start, end), piece).unwrap();
            prop_assert_eq!(ask(&file, answers), ask(&open(&text), answers), "in {:?}", text);
            let findings = batch::check(&text, &Settings::default());
            prop_assert!(findings.iter().all(|it| it.diagnostic.code.name != "internal-error"), "in {:?}", text);
            prop_assert_eq!(ask(&file, Snapshot::findings), findings);
        }
    }
}
