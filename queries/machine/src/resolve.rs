//! From a document's text to a [`Function`].

mod amdgpu;
mod instructions;
mod properties;
mod references;
mod registers;
mod tables;

use std::sync::{Arc, OnceLock};

use index_vec::IndexVec;
use mir_syntax::body::{self, Body, ReferenceKind};
use mir_syntax::ir::Global;
use mir_syntax::yaml::Fields;
use mir_syntax::{Code, Diagnostic, Span, schema};
use mir_target::{Family, Subtarget};
use rustc_hash::FxHashMap;

use self::registers::Virtuals;
use crate::{Cfg, Context, Function, Grouped, Properties, ReferenceId, Referent, Tables};

impl Function {
    /// Reads and resolves one function document.
    pub fn new(text: Arc<str>, context: &Context) -> Function {
        let (fields, mut diagnostics) = Fields::parse(&text);
        let root = fields.root(&text);
        let name = root.get("name").map(|name| name.as_str().into_owned()).unwrap_or_default();
        let ir = context.module.as_ref().and_then(|module| module.function(&name));
        let subtarget = context.subtarget(ir);
        let back_end = (!subtarget.is_generic()).then(|| subtarget.name());
        diagnostics.extend(schema::validate(root, back_end, context.release.major()));
        let body =
            fields.body().map_or_else(Body::default, |span| body::parse(&text, span, &mut diagnostics));

        let mut resolver = Resolver {
            text: &text,
            name: &name,
            context,
            ir,
            subtarget,
            body: &body,
            tables: Tables::default(),
            virtuals: Virtuals::default(),
            numbered: FxHashMap::default(),
            undefined: FxHashMap::default(),
            has_unnumbered_block: body.blocks.iter().any(|block| block.number.is_none()),
            diagnostics,
        };
        resolver.check_function_name(root);
        resolver.number_blocks();
        resolver.read_tables(root);
        resolver.declare_virtuals(root);
        let live_ins = resolver.live_ins(root);
        let callee_saved = resolver.callee_saved(root);
        let referents = resolver.references();
        let (opcodes, operands) = resolver.instructions(&referents);
        let virtuals = resolver.finish_virtuals();
        let Resolver { tables, diagnostics, .. } = resolver;

        let mentions = operands
            .iter_enumerated()
            .filter_map(|(id, operand)| Some((operand.register?.as_virtual()?, id)));
        let mut function = Function {
            mentions: Grouped::new(virtuals.len(), mentions),
            context: context.clone(),
            properties: Properties::empty(),
            cfg: Cfg::default(),
            dominators: OnceLock::new(),
            reaching: OnceLock::new(),
            readers: OnceLock::new(),
            text,
            name,
            subtarget,
            fields,
            body,
            tables,
            virtuals,
            referents,
            live_ins,
            callee_saved,
            diagnostics,
            opcodes,
            operands,
        };
        function.cfg = Cfg::new(&function);
        instructions::check_implicit_operands(&mut function);
        properties::derive(&mut function);
        if subtarget.family() == Family::Amdgpu {
            amdgpu::narrow_implicit_vcc(&mut function);
        }
        function
    }
}

/// A function for another back end has thousands of unknown names, and a suggestion reads a whole table.
const MOST_SEARCHES: usize = 20;

struct Resolver<'a> {
    text: &'a str,
    name: &'a str,
    context: &'a Context,
    ir: Option<Global<'a>>,
    subtarget: Subtarget,
    body: &'a Body,
    tables: Tables,
    virtuals: Virtuals<'a>,
    /// Blocks, stack objects, constants and jump tables.
    numbered: FxHashMap<(ReferenceKind, u32), Referent>,
    /// The diagnostic of each name that is not defined, which its further uses join.
    undefined: FxHashMap<&'a str, usize>,
    has_unnumbered_block: bool,
    diagnostics: Vec<Diagnostic>,
}

type Referents = IndexVec<ReferenceId, Referent>;

impl Resolver<'_> {
    /// Reports a name that the back end lacks. Without a back end, any name may be right.
    #[cold]
    fn report_unknown<'k>(
        &mut self,
        code: &'static Code,
        what: &str,
        name: Span,
        known: impl IntoIterator<Item = &'k str>,
    ) {
        if self.subtarget.is_generic() {
            return;
        }
        let written = &self.text[name];
        let diagnostic =
            Diagnostic::new(code, name, format!("{} has no {what} `{written}`", self.subtarget.name()));
        let is_worth_a_search = self.diagnostics.len() < MOST_SEARCHES;
        self.diagnostics.push(if is_worth_a_search {
            diagnostic.suggest(name, written, known)
        } else {
            diagnostic
        });
    }
}
