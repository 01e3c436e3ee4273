/// The parts of an LLVM data layout that machine code depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DataLayout {
    text: String,
    big_endian: bool,
    pointers: Vec<Pointer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Pointer {
    address_space: u32,
    size: u32,
    index_size: u32,
}

impl DataLayout {
    /// Reads a string such as `e-p:32:32-i64:64`, skipping the parts that it does not understand.
    pub fn parse(text: &str) -> Self {
        let mut layout = Self { text: text.into(), ..Self::default() };
        for part in text.split('-') {
            if part == "E" {
                layout.big_endian = true;
            } else if let Some(pointer) = part.strip_prefix('p').and_then(Pointer::parse) {
                layout.pointers.push(pointer);
            }
        }
        layout
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// In bits.
    pub fn pointer_size(&self, address_space: u32) -> u32 {
        self.pointer(address_space).map_or(64, |pointer| pointer.size)
    }

    /// The bits of an offset that is added to such a pointer.
    pub fn index_size(&self, address_space: u32) -> u32 {
        self.pointer(address_space).map_or(64, |pointer| pointer.index_size)
    }

    /// An address space that the layout does not mention is like space 0.
    fn pointer(&self, address_space: u32) -> Option<&Pointer> {
        let find = |space| self.pointers.iter().rfind(|pointer| pointer.address_space == space);
        find(address_space).or_else(|| find(0))
    }
}

impl Pointer {
    fn parse(text: &str) -> Option<Self> {
        let mut fields = text.split(':');
        let space = fields.next()?.trim_start_matches(char::is_alphabetic);
        let address_space = if space.is_empty() { 0 } else { space.parse().ok()? };
        let size = fields.next()?.parse().ok()?;
        let index_size = fields.nth(2).map_or(Some(size), |field| field.parse().ok())?;
        Some(Self { address_space, size, index_size })
    }
}
