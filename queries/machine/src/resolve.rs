//! From a document's text to a [`Function`].

mod amdgpu;
mod calls;
mod dump;
mod fields;
mod instructions;
mod missing_classes;
mod properties;
mod recent;
mod references;
mod registers;
mod releases;
mod tables;
mod unknown_names;

use std::mem::take;
use std::sync::{Arc, OnceLock};

use index_vec::IndexVec;
use mir_syntax::body::{self, Body, ReferenceKind};
use mir_syntax::dump::Listing;
use mir_syntax::ir::Global;
use mir_syntax::yaml::{Fields, Node};
use mir_syntax::{Diagnostic, schema};
use mir_target::{Family, PhysReg, Subtarget};
use rustc_hash::{FxHashMap, FxHashSet};

use self::recent::RecentRegisters;
use self::registers::Virtuals;
use crate::{Cfg, Context, Function, Grouped, Properties, ReferenceId, Referent, Tables, VirtualId};

impl Function {
    /// Reads and resolves one function document.
    pub fn new(text: Arc<str>, context: &Context) -> Function {
        let (fields, mut diagnostics) = Fields::parse(&text);
        let name = fields.root(&text).get("name").map(|name| name.as_str().into_owned()).unwrap_or_default();
        let body =
            fields.body().map_or_else(Body::default, |span| body::parse(&text, span, &mut diagnostics));
        Function::resolve(Parsed { text, name, fields, listing: None, body, diagnostics }, context)
    }

    /// Reads and resolves one section of a pass dump. Its text has spaces for all that is not the function.
    pub fn of_dump(section: &str, context: &Context) -> Function {
        let mut diagnostics = Vec::new();
        let mut listing = Listing::parse(section, &mut diagnostics);
        let (text, body): (Arc<str>, _) = (take(&mut listing.text).into(), take(&mut listing.body));
        let (name, fields) = (text[listing.name].to_owned(), Fields::parse("").0);
        Function::resolve(Parsed { text, name, fields, listing: Some(listing), body, diagnostics }, context)
    }

    fn resolve(parsed: Parsed, context: &Context) -> Function {
        let Parsed { text, name, fields, listing, body, diagnostics } = parsed;
        let root = fields.root(&text);
        let ir = context.module.as_ref().and_then(|module| module.function(&name));
        let subtarget = context.subtarget(ir);
        let is_dump = listing.is_some();
        let mut resolver = Resolver {
            text: &text,
            name: &name,
            context,
            ir,
            is_dump,
            subtarget,
            body: &body,
            tables: Tables::default(),
            virtuals: Virtuals::new(body.instructions.len()),
            recent_registers: RecentRegisters::new(),
            numbered: FxHashMap::with_capacity_and_hasher(body.blocks.len(), Default::default()),
            undefined: FxHashMap::default(),
            searched: FxHashSet::default(),
            has_unnumbered_block: body.blocks.iter().any(|block| block.number.is_none()),
            diagnostics,
        };
        let mut resolve = || {
            resolver.number_blocks();
            let live_ins = match &listing {
                Some(listing) => resolver.read_listing(listing),
                None => resolver.read_fields(root),
            };
            let (callee_saved, referents) = (resolver.callee_saved(root), resolver.references());
            (live_ins, callee_saved, resolver.instructions(&referents), referents)
        };
        let validate = || if is_dump { Vec::new() } else { validate(root, subtarget, context) };
        let ((live_ins, callee_saved, (opcodes, operands), referents), faults) =
            if text.len() < LEAST_SHARED { (resolve(), validate()) } else { rayon::join(resolve, validate) };
        let virtuals = resolver.finish_virtuals();
        let Resolver { tables, mut diagnostics, .. } = resolver;
        diagnostics.splice(..0, faults);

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
            is_dump,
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
        releases::mark_bfloats(&mut function);
        if let Some(listing) = &listing {
            function.properties = dump::properties(&function.text, listing);
            dump::distrust_if_damaged(&mut function);
            return function;
        }
        missing_classes::offer_fixes(&mut function);
        instructions::check_implicit_operands(&mut function);
        releases::check(&mut function);
        function.diagnostics.extend(calls::check(&function));
        properties::derive(&mut function);
        if subtarget.family() == Family::Amdgpu {
            amdgpu::narrow_implicit_vcc(&mut function);
        }
        function
    }
}

fn validate(root: Node, subtarget: Subtarget, context: &Context) -> Vec<Diagnostic> {
    let back_end = (!subtarget.is_generic()).then(|| subtarget.name());
    let mut faults = schema::validate(root, back_end, context.release.major());
    faults.retain(|fault| !releases::is_imported_key(fault, root.get("machineFunctionInfo"), subtarget));
    faults
}

/// A document or a section, before any name is looked up.
struct Parsed {
    text: Arc<str>,
    name: String,
    fields: Fields,
    listing: Option<Listing>,
    body: Body,
    diagnostics: Vec<Diagnostic>,
}

/// In bytes. A shorter function is not worth waking a thread for.
const LEAST_SHARED: usize = 128 << 10;

/// A function for another back end has thousands of unknown names, and a suggestion reads a whole table.
const MOST_SEARCHES: usize = 20;

struct Resolver<'a> {
    text: &'a str,
    name: &'a str,
    context: &'a Context,
    ir: Option<Global<'a>>,
    is_dump: bool,
    subtarget: Subtarget,
    body: &'a Body,
    tables: Tables,
    virtuals: Virtuals<'a>,
    recent_registers: RecentRegisters,
    /// Blocks, stack objects, constants and jump tables.
    numbered: FxHashMap<(ReferenceKind, u32), Referent>,
    /// The diagnostic of each name that is not defined, which its further uses join.
    undefined: FxHashMap<&'a str, usize>,
    /// The unknown names for which the nearest known ones were looked for.
    searched: FxHashSet<&'a str>,
    has_unnumbered_block: bool,
    diagnostics: Vec<Diagnostic>,
}

type Referents = IndexVec<ReferenceId, Referent>;

impl Resolver<'_> {
    /// Returns the function's live-ins.
    fn read_fields(&mut self, root: Node) -> Vec<(PhysReg, Option<VirtualId>)> {
        self.check_function_name(root);
        self.read_tables(root);
        self.check_fields(root);
        self.declare_virtuals(root);
        self.live_ins(root)
    }
}
