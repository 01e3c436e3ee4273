//! The keywords that set a flag on a block, an instruction or an operand.

/// Declares a set of flags together with their spellings.
macro_rules! keyword_flags {
    ($(#[$meta:meta])* $set:ident: $bits:ty { $($flag:ident = $bit:literal $keyword:literal,)* }) => {
        bitflags::bitflags! {
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub struct $set: $bits { $(const $flag = 1 << $bit;)* }
        }

        impl $set {
            /// Each flag with its keyword, in the order that llc prints them.
            pub const KEYWORDS: &[($set, &str)] = &[$(($set::$flag, $keyword)),*];

            #[inline]
            pub(super) fn of_keyword(word: &str) -> Option<$set> {
                match word {
                    $($keyword => Some($set::$flag),)*
                    _ => None,
                }
            }
        }
    };
}

keyword_flags! {
    BlockFlags: u8 {
        MACHINE_ADDRESS_TAKEN = 0 "machine-block-address-taken",
        IR_ADDRESS_TAKEN = 1 "ir-block-address-taken",
        LANDING_PAD = 2 "landing-pad",
        INLINE_ASM_BRANCH_TARGET = 3 "inlineasm-br-indirect-target",
        FUNCLET_ENTRY = 4 "ehfunclet-entry",
        SCOPE_ENTRY = 5 "ehscope-entry",
    }
}

keyword_flags! {
    InstructionFlags: u32 {
        FRAME_SETUP = 0 "frame-setup",
        FRAME_DESTROY = 1 "frame-destroy",
        NNAN = 2 "nnan",
        NINF = 3 "ninf",
        NSZ = 4 "nsz",
        ARCP = 5 "arcp",
        CONTRACT = 6 "contract",
        AFN = 7 "afn",
        REASSOC = 8 "reassoc",
        NUW = 9 "nuw",
        NSW = 10 "nsw",
        EXACT = 11 "exact",
        NO_FP_EXCEPT = 12 "nofpexcept",
        UNPREDICTABLE = 13 "unpredictable",
        NO_CONVERGENT = 14 "noconvergent",
        NNEG = 15 "nneg",
        DISJOINT = 16 "disjoint",
        NUSW = 17 "nusw",
        SAME_SIGN = 18 "samesign",
        IN_BOUNDS = 19 "inbounds",
    }
}

keyword_flags! {
    /// `implicit-def` is `IMPLICIT` and `DEF` together.
    RegisterFlags: u16 {
        IMPLICIT = 0 "implicit",
        DEF = 1 "def",
        INTERNAL = 2 "internal",
        DEAD = 3 "dead",
        KILLED = 4 "killed",
        UNDEF = 5 "undef",
        EARLY_CLOBBER = 6 "early-clobber",
        RENAMABLE = 7 "renamable",
        DEBUG_USE = 8 "debug-use",
    }
}

keyword_flags! {
    MemoryFlags: u8 {
        VOLATILE = 0 "volatile",
        NON_TEMPORAL = 1 "non-temporal",
        DEREFERENCEABLE = 2 "dereferenceable",
        INVARIANT = 3 "invariant",
        LOAD = 4 "load",
        STORE = 5 "store",
    }
}
