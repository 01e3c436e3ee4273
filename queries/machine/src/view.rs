//! Cursors over a function's blocks, instructions and operands, which join the syntax with what it resolves to.

mod block;
mod instruction;
mod operand;

use std::fmt;

use mir_syntax::{Span, body};

use crate::{BlockId, Function, InstructionId, OperandId};

macro_rules! cursor {
    ($name:ident, $id:ident, $array:ident) => {
        #[derive(Clone, Copy)]
        pub struct $name<'f> {
            pub function: &'f Function,
            pub id: $id,
        }

        impl<'f> $name<'f> {
            #[inline]
            pub fn syntax(self) -> &'f body::$name {
                &self.function.body.$array[self.id]
            }

            pub fn span(self) -> Span {
                self.syntax().span
            }

            pub fn text(self) -> &'f str {
                &self.function.text[self.span()]
            }
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl Eq for $name<'_> {}

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.text())
            }
        }
    };
}

cursor!(Block, BlockId, blocks);
cursor!(Instruction, InstructionId, instructions);
cursor!(Operand, OperandId, operands);
