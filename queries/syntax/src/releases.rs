//! How LLVM's releases differ in what they read and accept. Code elsewhere asks this table and never compares
//! release numbers. Fields carry their releases in [`crate::schema`], and back ends differ through their packs.
//!
//! The reader takes the syntax of every release, and notes in [`Body::forms`] what it met.

use std::ops::RangeInclusive;

use crate::body::Body;
use crate::ir::Module;
use crate::{Diagnostic, Span, TextEdit, codes};

const OPEN: u32 = u32::MAX;

macro_rules! differences {
    ($($(#[$doc:meta])* $set:ident { $($name:ident $releases:expr, $what:literal;)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $set { $(#[doc = $what] $name,)* }

        impl $set {
            pub fn is_in(self, release: u32) -> bool {
                self.releases().contains(&release)
            }

            fn releases(self) -> RangeInclusive<u32> {
                match self { $($set::$name => $releases,)* }
            }

            pub fn description(self) -> &'static str {
                match self { $($set::$name => $what,)* }
            }
        }
    )*};
}

differences! {
    /// Syntax that only some releases read.
    Form {
        BlankAfterComment 20..=OPEN, "a blank after `*/`";
        NegateSignStateWithPc 20..=OPEN, "`negate_ra_sign_state_with_pc`";
        Captures 20..=OPEN, "the attribute `captures`";
        PoisonAddress 20..=OPEN, "`poison` as the address of a memory operand";
        SameSign 20..=OPEN, "`samesign`";
        AtomGroup 21..=OPEN, "`atomGroup` and `atomRank`";
        DeadOnReturn 21..=OPEN, "the attribute `dead_on_return`";
        NoUnsignedSignedWrap 21..=OPEN, "`nusw`";
        EmptyFeature 0..=21, "an empty entry in `target-features`";
        OneElementShuffle 0..=21, "a shuffle mask of one element";
        DeactivationSymbol 22..=OPEN, "`deactivation-symbol`";
        InBounds 22..=OPEN, "`inbounds`";
        LaneMask 22..=OPEN, "`lanemask(...)`";
        NoAliasAddressSpace 22..=OPEN, "`!noalias.addrspace`";
        ScopeEntry 22..=OPEN, "`ehscope-entry`";
        LongSubregToReg 0..=22, "SUBREG_TO_REG with an immediate before its source";
        ShortSubregToReg 23..=OPEN, "SUBREG_TO_REG without an immediate before its source";
        FloatBits 23..=OPEN, "a float written as `f0x...`";
        IntegerAndFloatTypes 23..=OPEN, "types such as `i32` and `f32`";
        QuotedBlockName 23..=OPEN, "a block name in quotes";
        SymbolicInlineAsm 23..=OPEN, "words such as `attdialect` and `regdef` as operands of inline assembly";
        VectorCfi 23..=OPEN, "call frame directives for register pairs and vector registers";
    }

    /// Behaviour that only some releases have.
    Rule {
        FrameIndexIsLiteral 0..=19, "AMDGPU counts a stack object as a literal";
        PropertyFields 20..=OPEN, "fields such as `isSSA` can overrule what the body shows";
        ScalarShuffle 0..=21, "G_SHUFFLE_VECTOR takes and gives scalars too";
        AlignedSources 22..=OPEN, "AMDGPU wants even registers in sources that could hold a 64-bit literal";
    }
}

/// Keys of a function's fields that took another name, with the release that has the new one.
const RENAMED_KEYS: [(&str, &str, u32); 2] =
    [("hasEHCatchret", "hasEHContTarget", 21), ("stackSizeSVE", "stackSizeZPR", 22)];

/// What `release` calls an earlier release's key.
pub fn renamed_key(name: &str, release: u32) -> Option<&'static str> {
    RENAMED_KEYS.iter().find(|&&(old, _, since)| old == name && since <= release).map(|&(_, new, _)| new)
}

/// The forms of `body` that `release` does not read, each at its first use.
pub fn check(body: &Body, release: u32) -> impl Iterator<Item = Diagnostic> {
    unread(body.forms.iter().copied(), release)
}

/// The same for the IR module, whose parameters are looked at only for a release that lacks an attribute.
pub fn check_module(module: &Module, release: u32) -> impl Iterator<Item = Diagnostic> {
    let attributes = [(Form::Captures, "captures"), (Form::DeadOnReturn, "dead_on_return")].into_iter();
    let lacking = attributes.filter(move |(form, _)| !form.is_in(release));
    let used = lacking.filter_map(|(form, name)| Some((form, module.first_parameter_attribute(name)?)));
    let gaps = unread(module.gappy_features().iter().map(|&list| (Form::EmptyFeature, list)), release);
    unread(used, release).chain(gaps.map(|gap| {
        let features: Vec<_> = module.text()[gap.span].split(',').filter(|it| !it.is_empty()).collect();
        let edit = TextEdit::replace(gap.span, features.join(","));
        gap.fix("Remove the empty entry", edit)
    }))
}

fn unread(forms: impl Iterator<Item = (Form, Span)>, release: u32) -> impl Iterator<Item = Diagnostic> {
    forms.filter(move |(form, _)| !form.is_in(release)).map(move |(form, span)| {
        let (first, last) = form.releases().into_inner();
        let history = if release < first {
            format!("that came with LLVM {first}")
        } else {
            format!("LLVM {last} was the last")
        };
        let message = format!("LLVM {release} does not read {}; {history}", form.description());
        Diagnostic::new(&codes::OTHER_RELEASE, span, message)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::body::{self, OperandKind};

    fn parse(line: &str) -> (String, Body) {
        let text = format!("bb.0:\n  {line}\n");
        let mut errors = Vec::new();
        let body = body::parse(&text, Span::new(0, text.len()), &mut errors);
        assert_eq!(errors, [], "{line}");
        (text, body)
    }

    fn immediates(line: &str) -> Vec<i64> {
        let value = |operand: &body::Operand| match operand.kind {
            OperandKind::Immediate(value) => Some(value),
            _ => None,
        };
        parse(line).1.operands.iter().filter_map(value).collect()
    }

    #[test]
    fn each_form_is_read_by_its_releases_only() {
        for (line, releases) in [
            ("%0 = COPY /* a */ %1", 20..=23),
            ("%0 = COPY %1 /* a */, %2", 19..=23),
            ("%0 = samesign G_ICMP intpred(eq), %1, %1", 20..=23),
            ("%0 = G_LOAD %1 :: (load (s32) from `ptr addrspace(1) poison`)", 20..=23),
            ("%0 = SUBREG_TO_REG %1, 0, %subreg.sub_32", 19..=23),
            ("%0 = nusw inbounds G_PTR_ADD %1, %2", 22..=23),
            ("%0 = G_SHUFFLE_VECTOR %1, %1, shufflemask(0)", 19..=21),
            ("%0 = SUBREG_TO_REG 0, %1, %subreg.sub_32", 19..=22),
            ("%0 = SUBREG_TO_REG %1, %subreg.sub_32", 23..=23),
            ("%0:_(<2 x bf16>) = G_LOAD %1 :: (load (i32))", 23..=23),
            ("%0 = G_FCONSTANT float f0x7F800000", 23..=23),
            ("G_BR %bb.1.\"a, b\"", 23..=23),
            ("INLINEASM &nop, sideeffect attdialect", 23..=23),
            ("CFI_INSTRUCTION llvm_register_pair $pc, $s0, 32, $s1, 32", 23..=23),
        ] {
            let body = parse(line).1;
            let reading: Vec<_> = (19..=23).filter(|&release| check(&body, release).count() == 0).collect();
            assert_eq!(reading, Vec::from_iter(releases), "{line}");
        }
    }

    #[test]
    fn the_error_names_the_release_that_changed() {
        let (text, body) = parse("%0:_(i32) = G_ADD %1(i32), %1");
        let found: Vec<_> =
            check(&body, 22).map(|found| (&text[found.span.range()], found.message)).collect();
        let message = "LLVM 22 does not read types such as `i32` and `f32`; that came with LLVM 23";
        assert_eq!(found, [("i32", message.into())]);
    }

    #[test]
    fn later_forms_give_the_operands_of_the_earlier_ones() {
        assert_eq!(immediates("%0 = SUBREG_TO_REG %1, 5"), [0, 5]);
        let words = "sideeffect mayload attdialect, regdef:GR32 foldable, def %0, def %1, \
                     reguse tiedto:$0, %2(tied-def 3), %3(tied-def 4), imm, 7, clobber, implicit-def $eax, !0";
        assert_eq!(immediates(&format!("INLINEASM &nop, {words}")), [9, 0x12, 0x8000_0011, 0xd, 7, 0xc]);
    }
}
